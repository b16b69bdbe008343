/* SPDX-License-Identifier: MIT */
/*
 * How a task ends: by running or by being dropped. Callers see to tide_crew_settle().
 *
 * An item that comes out of the store may be dead, so it is claimed before either.
 */
#ifndef TIDE_TASK_H
#define TIDE_TASK_H

#include "pool/pool.h"
#include "task/context.h"
#include "task/job.h"

/* Pop and claim the oldest live task, to drop it. False if there is none. */
bool tide_task_evict(struct tide_pool *pool, struct tide_item *item);

/* Forget a dead record that has come out of the store. */
void tide_task_bury(struct tide_pool *pool, struct tide_future *record);

/* End a claimed task that will not run, and free its place if it is @placed. */
void tide_task_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		    bool placed);

/* Drop every task that is in the store. */
void tide_task_abandon_queued(struct tide_pool *pool);

/* Run a claimed task of either kind. */
void tide_task_run(struct tide_frame *frame, struct tide_item item);

/* What follows the task's function, for one that called pthread_exit() instead of returning. */
void tide_task_finish(struct tide_frame *frame);

/* tide_task_take(), for all but the common case. */
void tide_task_take_slow(struct tide_frame *frame, struct tide_item item);

/* Do what is due with an item that a worker has popped. */
static inline void tide_task_take(struct tide_frame *frame, struct tide_item item)
{
	struct tide_pool *pool = frame->pool;

	if (tide_unlikely(!item.fn || !atomic_load(&pool->runs_bare))) {
		tide_task_take_slow(frame, item);
		return;
	}
	frame->running = item;
	item.fn(item.arg);
	frame->running.fn = NULL;
	tide_own_add(&frame->completed, 1);
	tide_gate_leave(&pool->channel.gate);
}

#endif
