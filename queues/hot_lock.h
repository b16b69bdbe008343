/* SPDX-License-Identifier: MIT */
/*
 * As lock.h, for a lock that every push or pop takes: its unlock is a plain store, where that of
 * struct tide_lock is a swap. It is read after the unlock, so it must outlive that call.
 */
#ifndef TIDE_HOT_LOCK_H
#define TIDE_HOT_LOCK_H

#include "lock.h"

/* Far longer than a store takes to become visible. */
#define TIDE_HOT_LOCK_DOUBT (TIDE_NS_PER_SEC / 1000)

/* Zeroed memory is an unlocked one. */
struct tide_hot_lock {
	struct tide_lock word;	      /* never TIDE_LOCKED_WITH_SLEEPERS */
	_Atomic uint32_t wake_wanted; /* a futex: set before each sleep, and cleared by the waker */
};

static TIDE_COLD void tide_hot_lock_contended(struct tide_hot_lock *lock)
{
	bool in_doubt = true;

	if (tide_lock_by_spinning(&lock->word))
		return;
	for (;;) {
		/* Even if we get the lock: a waker wakes only one, and others may still sleep. */
		if (in_doubt)
			atomic_store(&lock->wake_wanted, 1);
		if (tide_trylock(&lock->word))
			return;
		/*
		 * With no barrier in the unlock, its thread may miss a new flag while we miss its
		 * store. So the first sleep is bounded. Whoever has the lock after that sees the flag.
		 */
		in_doubt =
			!tide_futex_wait(&lock->wake_wanted, 1,
					 in_doubt ? tide_deadline(TIDE_HOT_LOCK_DOUBT) : INT64_MAX);
	}
}

static inline void tide_hot_lock(struct tide_hot_lock *lock)
{
	if (tide_unlikely(!tide_trylock(&lock->word)))
		tide_hot_lock_contended(lock);
}

static inline void tide_hot_unlock(struct tide_hot_lock *lock)
{
	atomic_store_explicit(&lock->word.word, TIDE_UNLOCKED, memory_order_release);
	tide_note_unlocked(&lock->word);
	/* Keeps the compiler, at least, from reading first. */
	atomic_signal_fence(memory_order_seq_cst);
	if (tide_unlikely(atomic_load_explicit(&lock->wake_wanted, memory_order_relaxed)) &&
	    atomic_exchange(&lock->wake_wanted, 0))
		tide_futex_wake(&lock->wake_wanted, 1);
}

#endif
