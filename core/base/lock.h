/* SPDX-License-Identifier: MIT */
/*
 * The library's one kind of mutex, for very short sections. Zeroed memory is an unlocked one.
 *
 * It costs one atomic operation, since the unlock is a plain store. Nothing is touched after that
 * store, so the next holder may free the lock. It is not fair, and it is no full barrier.
 */
#ifndef TIDE_LOCK_H
#define TIDE_LOCK_H

#include "base/spin.h"

#define TIDE_HELD_AND_AWAITED 2

struct tide_lock {
	_Atomic uint32_t is_held;     /* a futex: false, true or TIDE_HELD_AND_AWAITED */
	_Atomic uint32_t wake_wanted; /* set before each sleep, and cleared by the waker */
};

void tide_lock_contended(struct tide_lock *lock);
void tide_unlock_and_wake(struct tide_lock *lock);

static inline bool tide_trylock(struct tide_lock *lock)
{
	uint32_t is_held = false;

	if (!atomic_compare_exchange_strong_explicit(&lock->is_held, &is_held, true,
						     memory_order_acquire, memory_order_relaxed))
		return false;
	tide_note_locked(lock);
	return true;
}

static inline void tide_lock(struct tide_lock *lock)
{
	if (tide_unlikely(!tide_trylock(lock)))
		tide_lock_contended(lock);
}

static inline void tide_unlock(struct tide_lock *lock)
{
	tide_note_unlocked(lock);
	/* A thread that falls asleep between these two is missed; see tide_lock_contended(). */
	if (tide_unlikely(atomic_load_explicit(&lock->wake_wanted, memory_order_relaxed)))
		tide_unlock_and_wake(lock);
	else
		atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
