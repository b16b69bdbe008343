/* SPDX-License-Identifier: MIT */
#include "base/lock.h"

/*
 * A loser stays away for microseconds before it looks again, so that the winner does a run of
 * operations on cache lines that it owns. Set by many producers of empty tasks.
 */
#define FIRST_PAUSE 500
#define LAST_PAUSE 8000

#define FIRST_SLEEP (TIDE_NS_PER_SEC / 1000)
#define LONGEST_SLEEP TIDE_NS_PER_SEC

/* False if the holder seems to be preempted, as on one CPU it must be. */
static bool lock_by_spinning(struct tide_lock *lock)
{
	for (int64_t pause = FIRST_PAUSE; pause <= LAST_PAUSE && tide_give_way(pause); pause *= 2) {
		if (tide_trylock(lock))
			return true;
	}
	return false;
}

/*
 * The kernel lets a loser sleep only while its mark is in is_held, which every unlock wipes. So an
 * unlock misses it only if it sets the flag and falls asleep between that unlock's look and its store.
 * Any later unlock makes up for that. In case none comes, sleeps end by themselves too, after times
 * that double.
 */
void tide_lock_contended(struct tide_lock *lock)
{
	int64_t longest = FIRST_SLEEP;

	if (lock_by_spinning(lock))
		return;
	for (;;) {
		bool was_held = atomic_exchange(&lock->is_held, TIDE_HELD_AND_AWAITED);

		/* Even if we have the lock: an unlock wakes only one, and others may still sleep. */
		atomic_store(&lock->wake_wanted, true);
		if (!was_held)
			break;
		tide_race("lock: about to sleep");
		if (tide_futex_wait(&lock->is_held, TIDE_HELD_AND_AWAITED, tide_deadline(longest)))
			longest = tide_earlier(2 * longest, LONGEST_SLEEP);
	}
	tide_note_locked(lock);
}

void tide_unlock_and_wake(struct tide_lock *lock)
{
	atomic_store(&lock->wake_wanted, false);
	atomic_store(&lock->is_held, false);
	tide_futex_wake(&lock->is_held, 1);
}
