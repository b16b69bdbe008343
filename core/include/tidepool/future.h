/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_FUTURE_H
#define TIDEPOOL_FUTURE_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * tide_future_wait() - wait until a task has ended
 * @future: from tide_submit_task() or tide_spawn()
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 * @outcome: receives how the task ended; may be NULL
 *
 * On success the task's callbacks have returned, and what it did is visible. Any number of threads
 * may wait, any number of times, also after the pool is destroyed. A task may wait for another.
 * If a worker waits with TIDE_FOREVER for a task of its own pool that no other has taken, it runs
 * that itself, and those that hold it back by a key or an after. It never runs an unrelated task.
 * So a task that a callback or a piece waits for must not end its thread, as these must return.
 * While it has nothing to run, another worker takes its turn, within max_threads.
 *
 * Return: 0 if the task has ended.
 * * -ETIMEDOUT - it did not end in time
 * * -EDEADLK - the task or its callback would have waited for itself, or for a task that
 *	cannot start before it ends because of their key
 * * -EINVAL - @future is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_future_wait(struct tide_future *future, int64_t timeout,
			      enum tide_outcome *outcome);

/**
 * tide_future_arg() - get a task's argument, where it can leave its result
 * @future: from tide_submit_task() or tide_spawn()
 *
 * Return: the pool's copy if the task has an arg_size, which lasts until the future is released;
 * otherwise its arg. NULL if @future is.
 */
TIDE_API void *tide_future_arg(struct tide_future *future);

/**
 * tide_future_cancel() - drop a queued task, or ask a running one to stop
 * @future: from tide_submit_task() or tide_spawn()
 *
 * A queued task frees its place at once, and its done or on_drop callback runs inside this call.
 * The call may overlap or follow tide_pool_destroy().
 *
 * Return: 0 if the task has ended as TIDE_CANCELLED.
 * * -EBUSY - it is running. tide_should_stop() is now true in it, and it will end as completed.
 * * -EALREADY - it has its outcome already
 * * -EINVAL - @future is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_future_cancel(struct tide_future *future);

/**
 * struct tide_future_notice - whom to tell that a future is ready
 * @fn: called with @arg, the future and the task's outcome. It may release the future, and free this.
 * @arg: its first argument
 */
struct tide_future_notice {
	void (*fn)(void *arg, struct tide_future *future, enum tide_outcome outcome);
	void *arg;
};

/**
 * tide_future_notify() - have a function called once a future is ready
 * @future: of a task whose argument begins with a pointer that is left to this call
 * @notice: whom to tell, which must last until then
 *
 * This is a done callback, under the same rules, that can be named after the submit. It is called
 * after the future is ready, and before the task's group and pool are. Call this once at most.
 *
 * Return: 0 if @notice will be called, or has been.
 * * -EALREADY - the future is ready, and nothing is called
 * * -EINVAL - tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_future_notify(struct tide_future *future,
				const struct tide_future_notice *notice);

/**
 * tide_spawn_beside() - spawn in the pool of a future, which may be gone
 * @earlier: the future of any task of that pool
 * @task: as for tide_spawn()
 * @future: as for tide_spawn()
 *
 * The call may overlap or follow tide_pool_destroy().
 *
 * Return: as tide_spawn().
 * * -ESHUTDOWN - also if the pool is destroyed
 */
TIDE_API TIDE_MUST_CHECK int tide_spawn_beside(struct tide_future *earlier,
					       const struct tide_task *task,
					       struct tide_future **future);

/**
 * tide_future_release() - give up a future
 * @future: from tide_submit_task() or tide_spawn(), or NULL to do nothing
 *
 * Release each future once, when the other calls on it have returned. The task is not affected,
 * and it does not matter whether the task has ended or the pool still exists.
 */
TIDE_API void tide_future_release(struct tide_future *future);

#ifdef __cplusplus
}
#endif

#endif
