/* SPDX-License-Identifier: MIT */
/*
 * A mutex for very short sections; zeroed memory is an unlocked one. Shared by the backends and
 * the core.
 *
 * A loser stays away for microseconds before it looks again, so the winner does a run of
 * operations on cache lines that it owns. After a few looks it sleeps: the holder is preempted.
 * On one CPU it must be, so there the loser sleeps at once.
 */
#ifndef TIDE_LOCK_H
#define TIDE_LOCK_H

#include "sanitizer.h"
#include "sleep.h"

#define TIDE_LOCK_FIRST_PAUSE 500
#define TIDE_LOCK_LAST_PAUSE 8000

enum {
	TIDE_UNLOCKED,
	TIDE_LOCKED,
	TIDE_LOCKED_WITH_SLEEPERS
};

struct tide_lock {
	_Atomic uint32_t word;
};

static inline bool tide_trylock(struct tide_lock *lock)
{
	uint32_t unlocked = TIDE_UNLOCKED;

	if (!atomic_compare_exchange_strong_explicit(&lock->word, &unlocked, TIDE_LOCKED,
						     memory_order_acquire, memory_order_relaxed))
		return false;
	tide_note_locked(lock);
	return true;
}

/* False if it is time to sleep. */
static inline bool tide_lock_by_spinning(struct tide_lock *lock)
{
	for (int64_t pause = TIDE_LOCK_FIRST_PAUSE;
	     pause <= TIDE_LOCK_LAST_PAUSE && tide_give_way(pause); pause *= 2) {
		if (tide_trylock(lock))
			return true;
	}
	tide_race("lock: about to sleep");
	return false;
}

static TIDE_COLD void tide_lock_contended(struct tide_lock *lock)
{
	if (tide_lock_by_spinning(lock))
		return;
	while (atomic_exchange_explicit(&lock->word, TIDE_LOCKED_WITH_SLEEPERS,
					memory_order_acquire) != TIDE_UNLOCKED)
		tide_futex_wait(&lock->word, TIDE_LOCKED_WITH_SLEEPERS, INT64_MAX);
	tide_note_locked(lock);
}

static inline void tide_lock(struct tide_lock *lock)
{
	if (tide_unlikely(!tide_trylock(lock)))
		tide_lock_contended(lock);
	tide_sanitizer_acquire(lock);
}

static inline void tide_unlock(struct tide_lock *lock)
{
	uint32_t was;

	tide_sanitizer_release(lock);
	was = atomic_exchange_explicit(&lock->word, TIDE_UNLOCKED, memory_order_release);
	tide_note_unlocked(lock);
	if (tide_unlikely(was == TIDE_LOCKED_WITH_SLEEPERS))
		tide_futex_wake(&lock->word, 1);
}

#endif
