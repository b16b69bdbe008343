/* SPDX-License-Identifier: MIT */
/* How a task ends: by running or by being dropped. Callers see to tide_crew_settle(). */
#ifndef TIDE_TASK_H
#define TIDE_TASK_H

#include "frame.h"
#include "pool.h"

/* End a task that will not run, and free its place if it is @placed. */
void tide_task_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		    bool placed);

/* Drop every task that is in the store. */
void tide_task_abandon_queued(struct tide_pool *pool);

/* What follows the task's function, whether that returned or called pthread_exit(). */
static inline void tide_task_finish(struct tide_frame *frame)
{
	struct tide_pool *pool = frame->pool;

	if (pool->after_task)
		pool->after_task(pool->context, frame->running.fn, frame->running.arg);
	frame->running.fn = NULL;
	if (tide_likely(frame->is_worker)) {
		uint64_t completed = atomic_load_explicit(&frame->completed, memory_order_relaxed);

		atomic_store_explicit(&frame->completed, completed + 1, memory_order_relaxed);
		tide_gate_leave(&pool->channel.gate);
	} else {
		tide_count(&pool->counts.ended[TIDE_COMPLETED]);
	}
}

static inline void tide_task_run(struct tide_frame *frame, struct tide_item item)
{
	struct tide_pool *pool = frame->pool;

	frame->running = item;
	if (pool->before_task)
		pool->before_task(pool->context, item.fn, item.arg);
	item.fn(item.arg);
	tide_task_finish(frame);
}

#endif
