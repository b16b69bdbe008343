/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_TASK_H
#define TIDEPOOL_TASK_H

#include <tidepool/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void tide_fn(void *arg);

/**
 * enum tide_outcome - how an accepted task ended
 * @TIDE_COMPLETED: it ran
 * @TIDE_DISCARDED: the overflow policy dropped it
 * @TIDE_CANCELLED: it was cancelled before it started
 * @TIDE_EXPIRED: it waited for longer than its queue timeout
 * @TIDE_ABANDONED: the pool shut down without running it
 */
enum tide_outcome {
	TIDE_COMPLETED,
	TIDE_DISCARDED,
	TIDE_CANCELLED,
	TIDE_EXPIRED,
	TIDE_ABANDONED
};

/**
 * struct tide_task - a task in full; start from TIDE_TASK_INIT
 * @size: the size of this struct in the caller's build
 * @fn: what to run
 * @arg: the argument of @fn and @done
 * @done: if set, called once with the outcome, whatever it is, in place of the pool's on_drop.
 *	It must return, and must not wait for other tasks of the pool.
 * @group: if set, the group that the task joins when it is accepted
 * @reserved: zero
 * @submit_timeout: 0 leaves a full pool to its overflow policy. Any other value waits so long for
 *	room (TIDE_NOWAIT: not at all), and never runs inline or discards.
 * @queue_timeout: the task expires if it has not started this long after its admission. 0 takes
 *	the pool's value.
 */
struct tide_task {
	size_t size;
	tide_fn *fn;
	void *arg;
	void (*done)(void *arg, enum tide_outcome outcome);
	struct tide_group *group;
	uintptr_t reserved;
	int64_t submit_timeout;
	int64_t queue_timeout;
};

/* clang-format off */
#define TIDE_TASK_INIT { sizeof(struct tide_task), NULL, NULL, NULL, NULL, 0, 0, 0 }
/* clang-format on */

/**
 * tide_submit() - have a pool call a function
 * @pool: the pool
 * @fn: what to run
 * @arg: its argument
 *
 * The pool overflows if and only if it already holds max_threads + queue_capacity tasks, running
 * ones included. Its overflow policy then decides what happens.
 *
 * An accepted task runs once, or is handed once to on_drop. After a failure nothing was called
 * and nothing was kept, so @arg is still the caller's. What the caller did before the call is
 * visible to the task, and tasks are taken in the order of their submits.
 *
 * Return: 0 if the task was accepted. Under TIDE_CUSTOM, an overflow returns what the hook does.
 * * -EAGAIN - there is no room, and the call was not to wait
 * * -ETIMEDOUT - no room came in time
 * * -EDEADLK - the pool's own task or hook would have had to wait for room
 * * -ESHUTDOWN - the pool is shut down
 * * -ENOMEM - no memory, or the pool has no worker and cannot create one: see tide_last_error()
 * * -EINVAL - @pool or @fn is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API TIDE_MUST_CHECK int tide_submit(struct tide_pool *pool, tide_fn *fn, void *arg);

/**
 * tide_submit_task() - submit a task with a callback, a group, timeouts or a future
 * @pool: the pool
 * @task: the task, which is copied
 * @future: if not NULL, receives a future for tide_future_release(), or NULL if the task is not
 *	accepted. The task and its callback may use it even before this call returns.
 *
 * This is tide_submit() in all else. A task ends in this order: before_task, its function,
 * after_task, its place is freed, done or on_drop, and its future and group become ready. An
 * expired task holds its place until a worker reaches it.
 *
 * Return: 0 if the task was accepted. Under TIDE_CUSTOM, an overflow returns what the hook does.
 * * -EAGAIN - there is no room, and the call was not to wait
 * * -ETIMEDOUT - no room came in time
 * * -EDEADLK - the pool's own task or hook would have had to wait for room
 * * -ESHUTDOWN - the pool is shut down
 * * -ENOMEM - no memory, or the pool has no worker and cannot create one: see tide_last_error()
 * * -EINVAL - tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API TIDE_MUST_CHECK int tide_submit_task(struct tide_pool *pool, const struct tide_task *task,
					      struct tide_future **future);

/**
 * tide_worker_data() - get the calling worker's own data
 *
 * Return: what on_thread_start stored for this worker, or NULL on a thread that is no worker of
 * the pool whose task or hook is calling.
 */
TIDE_API void *tide_worker_data(void);

/**
 * tide_should_stop() - tell a running task whether to give up
 *
 * Nothing interrupts a task. A long one can poll this and return early; it ends as completed.
 *
 * Return: true if the calling task was cancelled or its pool is abandoning; false outside a task.
 */
TIDE_API bool tide_should_stop(void);

#ifdef __cplusplus
}
#endif

#endif
