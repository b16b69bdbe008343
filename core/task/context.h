/* SPDX-License-Identifier: MIT */
/*
 * What the calling thread is doing for a pool: being its worker, or running one of its tasks,
 * hooks or pieces. Contexts nest, since each of those may have a task run inside a submit or a wait.
 * A piece on a helper's thread counts as inside all that the caller of its loop or fork is inside.
 */
#ifndef TIDE_CONTEXT_H
#define TIDE_CONTEXT_H

#include <pthread.h>

#include "task/group.h"

struct tide_seat;
struct tide_worker;

/* What tide_on_stop() has named. Under the owner's lock. */
struct tide_stop_hook {
	struct tide_list link;
	struct tide_item call;
	_Atomic uint32_t state; /* a futex */
	pthread_t caller;
};

/* Only its own thread writes it, but for the stop hook. While that is listed, stoppers read it. */
struct tide_context {
	struct tide_context *outer;
	struct tide_owner *owner;
	struct tide_seat *seat;		    /* just in that of a piece */
	struct tide_context *const *caller; /* in a helper's: what it counts as inside */
	struct tide_worker *host;	    /* whose thread this is, while it takes tasks */
	struct tide_worker *worker;	    /* the same, if this context's tasks hold places */
	void *worker_data;		    /* likewise */
	struct tide_item running;	    /* fn is NULL outside a task */
	struct tide_job *job; /* of the task that is running or ending, if it has one */
	bool dropping;	      /* it is there to end a task that did not run */
	bool has_stop_hook;
	bool is_in_wait;	       /* its task is run by a thread that waits for it */
	unsigned int regions;	       /* calls of tide_blocking_begin() that have had no end */
	struct tide_work *work;	       /* that is running, if any */
	const _Atomic bool *work_stop; /* its flag */
	struct tide_stop_hook stop_hook;
	unsigned int stop_listeners; /* that its task has added, and has not removed itself */
	_Atomic bool
		pieces_have_listened; /* no lock: set by them, and read once they have returned */
};

/* The calling thread's, or NULL. */
extern _Thread_local struct tide_context *tide_innermost __attribute__((visibility("hidden")));

static inline struct tide_worker *tide_this_worker(void)
{
	return tide_innermost ? tide_innermost->host : NULL;
}

static inline const struct tide_context *tide_enclosing(const struct tide_context *context)
{
	return context->caller ? *context->caller : context->outer;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_context(each) \
	for (const struct tide_context *each = tide_innermost; each; each = tide_enclosing(each))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Cheaper than zeroing it: the rest is set by entering it, or with the stop hook. */
static inline void tide_context_clear(struct tide_context *context)
{
	context->seat = NULL;
	context->caller = NULL;
	context->worker = NULL;
	context->running.fn = NULL;
	context->job = NULL;
	context->stop_listeners = 0;
	atomic_init(&context->pieces_have_listened, false);
	context->dropping = context->has_stop_hook = context->is_in_wait = false;
	context->regions = 0;
	context->work = NULL;
	context->work_stop = NULL;
}

static inline void tide_context_enter(struct tide_context *context, struct tide_owner *owner)
{
	/* What follows is the program's own code, which may call the pool. */
	tide_assert_no_lock();
	context->outer = tide_innermost;
	context->owner = owner;
	context->host = tide_this_worker();
	tide_innermost = context;
}

static inline void tide_context_exit(struct tide_context *context)
{
	tide_innermost = context->outer;
}

/* Of the task that this thread runs or ends, or runs a piece of. NULL if there is none. */
static inline const struct tide_job *tide_own_job(void)
{
	for_each_context(context) {
		if (!context->seat)
			return context->job;
	}
	return NULL;
}

/* That of the task that this thread runs, or runs a piece of. NULL if there is none. */
struct tide_context *tide_own_task(void);

/* The innermost, if it is running a task. */
struct tide_context *tide_running_context(void);

bool tide_context_should_stop(const struct tide_context *context);

/* Whether any of this thread's contexts is of that pool, job or work item. */
bool tide_inside_pool(const struct tide_owner *owner);
bool tide_inside_job(const struct tide_job *job);
bool tide_inside_work(const struct tide_work *work);

/* Whether any of the innermost @depth is of a member of that group. */
static inline bool tide_inside_group(const struct tide_group *group, size_t depth)
{
	for_each_context(context) {
		if (context->job && tide_job_is_in(context->job, group))
			return true;
		if (!--depth)
			break;
	}
	return false;
}

/* How many are of tasks that @large, which is parked, counts against its key_limit. */
size_t tide_count_inside_key_of(const struct tide_large_job *large);

/* The pool of the innermost one that is of a task with a key, or NULL. */
struct tide_owner *tide_owner_of_own_key(void);

/* Whether any is running or ending a task of that pool, as opposed to one of its other hooks. */
bool tide_inside_task_or_callback(const struct tide_owner *owner);

/* Whether any is dropping a task of that pool, or with NULL of any pool. */
bool tide_inside_drop(const struct tide_owner *owner);

#endif
