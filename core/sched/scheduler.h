/* SPDX-License-Identifier: MIT */
/*
 * Which task is next: the oldest in the store. The scheduler knows nothing of places or workers.
 *
 * A store cannot give up an item from its middle, so a cancelled job stays there as a dead one.
 * Whoever pops a job therefore has to claim it.
 */
#ifndef TIDE_SCHEDULER_H
#define TIDE_SCHEDULER_H

#include "sched/ages.h"
#include "sync/store.h"

struct tide_scheduler {
	TIDE_OWN_LINE struct tide_store *store; /* constant */

	TIDE_OWN_LINE struct tide_ages ages;
	_Atomic ptrdiff_t dead; /* no lock; counted after the fact, so it may be below 0 */
};

/* Returns 0 or -ENOMEM. */
int tide_scheduler_init(struct tide_scheduler *scheduler);

/* Only dead jobs may be left. */
void tide_scheduler_destroy(struct tide_scheduler *scheduler);

/* Give back storage beyond what so many tasks need. */
void tide_scheduler_fit(struct tide_scheduler *scheduler, size_t places);

/* Move a popped item to @phase. False if it was dead, and is now forgotten. */
bool tide_scheduler_claim(struct tide_scheduler *scheduler, struct tide_item item,
			  enum tide_phase phase);

/* Pop and claim the oldest live task, to drop it. False if there is none. */
bool tide_scheduler_evict(struct tide_scheduler *scheduler, struct tide_item *item);

/* Note that the caller has made a queued job dead. The store keeps the task's reference to it. */
void tide_scheduler_note_dead(struct tide_scheduler *scheduler, struct tide_job *job);

/* Remove the dead jobs from the store, if they outnumber the @live tasks. */
void tide_scheduler_sweep(struct tide_scheduler *scheduler, size_t live);

/* Returns 0, or -ENOMEM with nothing changed. The caller then signals a worker. */
static inline int tide_scheduler_push(struct tide_scheduler *scheduler, struct tide_item item)
{
	return tide_store_put(scheduler->store, item);
}

/* False if there is none. */
static inline bool tide_scheduler_pop(struct tide_scheduler *scheduler, struct tide_item *item)
{
	return tide_store_take(scheduler->store, item);
}

/* It writes nothing, so idle workers can poll it. */
static inline bool tide_scheduler_has_task(struct tide_scheduler *scheduler)
{
	return !tide_store_is_empty(scheduler->store);
}

#endif
