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
 * An unlock misses a sleeper that sets the flag between its look and its store. That takes a very
 * narrow window, and any later unlock makes up for it. In case none comes, sleeps end by themselves
 * too, after times that double.
 */
void tide_lock_contended(struct tide_lock *lock)
{
	int64_t longest = FIRST_SLEEP;

	if (lock_by_spinning(lock))
		return;
	tide_race("lock: about to sleep");
	for (;;) {
		/* Even if we get the lock: an unlock wakes only one, and others may still sleep. */
		atomic_store(&lock->wake_wanted, true);
		if (tide_trylock(lock))
			return;
		if (tide_futex_wait(&lock->wake_wanted, true, tide_deadline(longest)))
			longest = tide_earlier(2 * longest, LONGEST_SLEEP);
	}
}

void tide_unlock_and_wake(struct tide_lock *lock)
{
	atomic_store(&lock->wake_wanted, false);
	atomic_store(&lock->is_held, false);
	tide_futex_wake(&lock->wake_wanted, 1);
}
