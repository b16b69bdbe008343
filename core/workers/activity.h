/* SPDX-License-Identifier: MIT */
/*
 * What a worker is doing, for tide_pool_dump(). A task costs two plain stores: nothing is cleared at
 * its end, but only when the worker finds no next task.
 */
#ifndef TIDE_ACTIVITY_H
#define TIDE_ACTIVITY_H

#include "task/job.h"

struct tide_task_name {
	tide_fn *fn;
	const char *label; /* or NULL */
};

enum tide_blocked_on {
	TIDE_ON_NOTHING,
	TIDE_ON_REGION, /* tide_blocking_begin() */
	TIDE_ON_FUTURE,
	TIDE_ON_GROUP,
	TIDE_ON_WORK,
	TIDE_ON_PIECES,
	TIDE_ON_ROOM,
	TIDE_ON_POOL,
	TIDE_ON_QUEUE_ROOM,
	TIDE_ON_QUEUE_ITEM
};

/* Why a thread waits. */
struct tide_blockage {
	enum tide_blocked_on on;
	const void *object;	       /* the caller's handle, or NULL; only ever printed */
	struct tide_task_name awaited; /* of a future or a work item */
};

/*
 * Written by its worker, and read by any thread that holds the workers' lock. A reader may mix the
 * fields of two tasks that follow each other. A label is released, since the reader looks at its text.
 */
struct tide_activity {
	tide_fn *_Atomic fn; /* of the innermost task, or the last one */
	const char *_Atomic label;
	_Atomic bool is_helping; /* with a parallel call */
	_Atomic enum tide_blocked_on blocked_on;
	const void *_Atomic object;
	tide_fn *_Atomic awaited_fn;
	const char *_Atomic awaited_label;
};

static inline void tide_activity_begin(struct tide_activity *activity, tide_fn *fn,
				       const char *label)
{
	atomic_store_explicit(&activity->fn, fn, memory_order_relaxed);
	atomic_store_explicit(&activity->label, label, memory_order_release);
}

/* The same for a plain task or a job. */
static inline void tide_activity_take(struct tide_activity *activity, struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);

	tide_activity_begin(activity, tide_call_of(item).fn, job ? job->label : NULL);
}

static inline struct tide_task_name tide_activity_task(struct tide_activity *activity)
{
	return (struct tide_task_name){
		atomic_load_explicit(&activity->fn, memory_order_relaxed),
		atomic_load_explicit(&activity->label, memory_order_acquire),
	};
}

static inline void tide_activity_set_helping(struct tide_activity *activity, bool is_helping)
{
	atomic_store_explicit(&activity->is_helping, is_helping, memory_order_relaxed);
}

static inline void tide_activity_block(struct tide_activity *activity, struct tide_blockage why)
{
	atomic_store_explicit(&activity->object, why.object, memory_order_relaxed);
	atomic_store_explicit(&activity->awaited_fn, why.awaited.fn, memory_order_relaxed);
	atomic_store_explicit(&activity->awaited_label, why.awaited.label, memory_order_release);
	atomic_store_explicit(&activity->blocked_on, why.on, memory_order_release);
}

static inline struct tide_blockage tide_activity_blockage(struct tide_activity *activity)
{
	struct tide_blockage why = { .on = atomic_load(&activity->blocked_on) };

	why.object = atomic_load(&activity->object);
	why.awaited.fn = atomic_load(&activity->awaited_fn);
	why.awaited.label = atomic_load(&activity->awaited_label);
	return why;
}

#endif
