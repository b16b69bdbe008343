/* SPDX-License-Identifier: MIT */
/*
 * Work items: one word of state each, and a node for a sideline.
 *
 * An item is active while it is listed on a sideline or running, which it never is both. Whoever
 * sets TIDE_WORK_LISTED pushes it. A cancel only clears TIDE_WORK_PENDING, and takes the node back if
 * it can; a worker that pops an item that is not pending puts it to rest.
 */
#ifndef TIDE_WORK_H
#define TIDE_WORK_H

#include "sched/parking.h"
#include "sync/waitlist.h"

/* Above the flags are the cancels in progress, and above those the runs that have ended. */
#define TIDE_WORK_PENDING UINT64_C(1)
#define TIDE_WORK_LISTED UINT64_C(2)
#define TIDE_WORK_RUNNING UINT64_C(4)
#define TIDE_WORK_ONE_CANCEL UINT64_C(8)
#define TIDE_WORK_ONE_RUN (UINT64_C(1) << 32)

/* What a pool has for all its items. The counts are atomic, with no lock. */
struct tide_works {
	TIDE_OWN_LINE _Atomic uint64_t activated;
	_Atomic bool closed; /* set under the timers' lock */
	_Atomic bool firing; /* likewise: an item may be pending, and not yet counted */
	struct tide_scheduler *scheduler; /* constant */
	struct tide_parking *parking;	  /* constant: it has the timers */

	TIDE_OWN_LINE _Atomic uint64_t deactivated;
	_Atomic uint64_t runs_begun, runs_ended;
};

/* Constant, unless it says otherwise. */
struct tide_work {
	_Atomic uint64_t state; /* no lock */
	_Atomic size_t refs;	/* no lock: the creator's, and one while it is active */
	_Atomic bool stop;	/* no lock: this run is cancelled */
	int priority;
	struct tide_item call;
	const char *label;
	struct tide_owner *owner;
	struct tide_works *works;     /* valid while a reference to the pool is held */
	struct tide_side_node node;   /* its lister's, and then the sideline's */
	struct tide_timer timer;      /* under the timers' lock */
	int64_t period;		      /* likewise */
	struct tide_waitlist waiters; /* in a flush or a cancel */
};

void tide_works_init(struct tide_works *works, struct tide_parking *parking);

/* Disarm every timer, and refuse new ones. */
void tide_works_close(struct tide_works *works);

/* An item's timer is due by @now. This needs the timers' lock. */
void tide_work_fire(struct tide_timer *timer, int64_t now);

/* Returns 0, -ESHUTDOWN or -ENOMEM. */
int tide_work_make(struct tide_work **work, struct tide_works *works, struct tide_owner *owner,
		   const struct tide_task *task);

/* Its timer will not be armed again. */
void tide_work_retire_timer(struct tide_work *work);

void tide_work_put(struct tide_work *work);

/* Lock-free. Returns 0, -EALREADY or -ECANCELED. The caller keeps the pool from being idle meanwhile. */
int tide_work_make_pending(struct tide_work *work);

/* Returns 0, -ESHUTDOWN or -ECANCELED. */
int tide_work_arm(struct tide_work *work, int64_t delay, int64_t period);
void tide_work_disarm(struct tide_work *work);
void tide_work_fire_now(struct tide_work *work);

/* From the one to the other, it is neither armed nor pending. True if it was running. */
bool tide_work_begin_cancel(struct tide_work *work);
void tide_work_end_cancel(struct tide_work *work);

/* Whether the run is over that was pending, or else running, when its state was @from. */
bool tide_work_has_run(struct tide_work *work, uint64_t from);

/* As good as popping it. False if it is not listed, or is between two threads' hands. */
bool tide_work_unlist(struct tide_work *work);

/* For whoever has popped it. False if there is no run, and the item must not be touched again. */
bool tide_work_begin_run(struct tide_work *work, bool abandon);
void tide_work_end_run(struct tide_work *work);

/* Put a popped item back, as it is not to start now. */
void tide_work_put_back(struct tide_work *work);

static inline struct tide_work *tide_work_of(struct tide_item item)
{
	return tide_tag_of(item) == TIDE_TAG_WORK ? (void *)((char *)item.arg - TIDE_TAG_WORK)
						  : NULL;
}

static inline bool tide_work_is_listed(struct tide_work *work)
{
	return atomic_load(&work->state) & TIDE_WORK_LISTED;
}

static inline bool tide_works_are_closed(struct tide_works *works)
{
	return atomic_load(&works->closed);
}

static inline uint64_t tide_works_runs(struct tide_works *works)
{
	return atomic_load(&works->runs_begun);
}

#endif
