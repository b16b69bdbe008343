/* SPDX-License-Identifier: MIT */
/*
 * Tasks that a delay, a group or a key holds back, and the deadlines of those that expire on time.
 *
 * A job comes here before it is queued, and is released to the scheduler when nothing holds it any
 * more. Whoever ends it, in any way, comes back to say so. A call that may release jobs returns how
 * many it did, and its caller then sees to workers for them.
 *
 * Jobs are dealt out to bays by their keys, so that different keys seldom meet at a lock. The pool's
 * one heap of timers is here too, with a lock that comes before any bay's. Work items use it as well.
 */
#ifndef TIDE_PARKING_H
#define TIDE_PARKING_H

#include "sched/keys.h"
#include "sched/scheduler.h"
#include "sync/alarm.h"

enum tide_parking_state {
	TIDE_PARKING_OPEN,
	TIDE_PARKING_NO_DELAYS,
	TIDE_PARKING_CLOSED
};

#define TIDE_BAY_BITS 4
#define TIDE_BAYS (1 << TIDE_BAY_BITS)

/* All under the lock, which also protects those fields of its jobs and keys that say so. */
struct tide_bay {
	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_list parked;
	struct tide_table keys;
};

struct tide_parking {
	struct tide_bay bays[TIDE_BAYS];

	TIDE_OWN_LINE struct tide_lock timers_lock;
	struct tide_heap timers; /* under that lock */

	/* No lock. Counted before a job has its place, and until it is released or has none. */
	TIDE_OWN_LINE _Atomic size_t count;

	TIDE_OWN_LINE enum tide_parking_state state; /* written under the locks of all bays */
	struct tide_scheduler *scheduler;	     /* constant */
	struct tide_alarm *alarm;		     /* constant: of whoever keeps time */
	const struct tide_follower_ops
		*on_empty; /* constant: leads to tide_parking_group_emptied() */
};

void tide_parking_init(struct tide_parking *parking, struct tide_scheduler *scheduler,
		       struct tide_alarm *alarm, const struct tide_follower_ops *on_empty);
void tide_parking_destroy(struct tide_parking *parking);

/*
 * Returns 0 if the job is parked, or 1 if it went on to be queued. Otherwise the job is still the
 * caller's: -ENOMEM, -ESHUTDOWN if it is to be abandoned, -ECANCELED if its group has cancelled it,
 * or with @only_to_park -EAGAIN if it would have been queued.
 */
int tide_parking_admit(struct tide_parking *parking, struct tide_large_job *large,
		       bool only_to_park);

/* Queue a spawn that was not admitted, for whoever takes it to drop it. */
void tide_parking_pass_through(struct tide_parking *parking, struct tide_large_job *large);

size_t tide_parking_group_emptied(struct tide_parking *parking, struct tide_large_job *large);

/* A worker has claimed the job, to run it. */
size_t tide_parking_started(struct tide_parking *parking, struct tide_large_job *large);

/* Take a claimed job out of its key's order and all else, ahead of tide_parking_ended(). */
size_t tide_parking_vacate(struct tide_parking *parking, struct tide_large_job *large);

/* The job has been claimed, and has run or will not. */
size_t tide_parking_ended(struct tide_parking *parking, struct tide_large_job *large);

/* These two need the timers' lock. The timer has room reserved in the heap. */
void tide_parking_arm(struct tide_parking *parking, struct tide_timer *timer, int64_t due);

/* A job's timer is due. If the job has expired, it is claimed, and returned with a reference. */
struct tide_job *tide_parking_fire(struct tide_parking *parking, struct tide_timer *timer);

/* Append to @claimed the parked jobs that the new state has no room for. It only ever rises. */
void tide_parking_close(struct tide_parking *parking, enum tide_parking_state state,
			struct tide_list *claimed);

/* Claim those of its parked @members that @group has cancelled, and append them to @claimed. */
void tide_parking_extract(struct tide_parking *parking, struct tide_group *group,
			  struct tide_members *members, struct tide_list *claimed);

/* To walk a group's parked members, which may be in any bay. */
void tide_parking_lock_bays(struct tide_parking *parking);
void tide_parking_unlock_bays(struct tide_parking *parking);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_bay(each, parking) \
	for (struct tide_bay *each = (parking)->bays; each < (parking)->bays + TIDE_BAYS; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Jobs with no key share that of key 0. */
static inline struct tide_bay *tide_bay_of(struct tide_parking *parking, uint64_t key)
{
	return &parking->bays[key * TIDE_GOLDEN_RATIO >> (64 - TIDE_BAY_BITS)];
}

/* For a bay's lock or the timers'. They order the tasks of a key, and our malloc() and free(). */
static inline void tide_parking_lock(struct tide_lock *lock)
{
	tide_lock(lock);
	tide_sanitizer_acquire(lock);
}

static inline void tide_parking_unlock(struct tide_lock *lock)
{
	tide_sanitizer_release(lock);
	tide_unlock(lock);
}

/* Those who count the load must never take a task that is about to be parked for a ready one. */
static inline void tide_parking_count_in(struct tide_parking *parking, size_t jobs)
{
	atomic_fetch_add(&parking->count, jobs);
}

/* This raises the load, or corrects a count of it that was too low. */
static inline void tide_parking_count_out(struct tide_parking *parking, size_t jobs)
{
	atomic_fetch_sub(&parking->count, jobs);
}

/* Spawns are counted apart, since they hold no place. */
static inline _Atomic size_t *tide_parking_count_for(struct tide_parking *parking,
						     const struct tide_large_job *large)
{
	return large->job.is_spawn ? &parking->scheduler->spawns.parked : &parking->count;
}

static inline void tide_parking_count_out_job(struct tide_parking *parking,
					      struct tide_large_job *large)
{
	if (large->counted_as_parked)
		atomic_fetch_sub(tide_parking_count_for(parking, large), 1);
	large->counted_as_parked = false;
}

static inline size_t tide_parking_count(struct tide_parking *parking)
{
	return atomic_load(&parking->count);
}

#endif
