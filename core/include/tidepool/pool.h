/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_POOL_H
#define TIDEPOOL_POOL_H

#include <tidepool/config.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * enum tide_shutdown - what becomes of queued tasks at shutdown
 * @TIDE_DRAIN: they run, but for those whose delay is not over, which are abandoned
 * @TIDE_ABANDON: they are dropped, and tide_should_stop() becomes true in running ones
 * @TIDE_QUIESCE: they run, delayed ones too, and so does what the pool's own tasks and their
 *	callbacks go on to submit. An inbox's callbacks count as outsiders.
 */
enum tide_shutdown {
	TIDE_DRAIN,
	TIDE_ABANDON,
	TIDE_QUIESCE
};

/**
 * tide_pool_create() - make a pool
 * @pool: receives the pool, or NULL on failure
 * @config: its settings, which are copied; NULL for the defaults
 *
 * Workers start as tasks need them. Whoever starts them, they take the CPU affinity, niceness,
 * scheduling policy, floating-point modes and signal mask that the calling thread has now. With
 * inherit_signals off they block asynchronous signals, SIGPROF and SIGVTALRM only if it does.
 *
 * Return: 0 on success.
 * * -EINVAL - tide_last_error() says why
 * * -ENOMEM - no memory
 */
TIDE_API int tide_pool_create(struct tide_pool **pool, const struct tide_config *config);

/**
 * tide_default_pool() - the pool that all of a process's libraries share
 *
 * It is made at the first call, and named "default". It has a core worker for each usable CPU, or
 * as many as the environment's TIDEPOOL_THREADS says, and no limit on its queue. Its max_threads is
 * TIDE_AUTO, which in this pool leaves room for 256 more workers, to take the turns of blocked ones.
 * Workers block signals, have the default floating-point modes, and take their affinity, niceness
 * and policy from the main thread, whoever calls first.
 *
 * It can be resized and added to an admin, but not shut down or destroyed. It does not hold up
 * exit(), which does not wait for its tasks. From the first call on, no dlclose() unloads the object
 * that holds tidepool's code. The child of a fork() gets a new pool, so call this for each use
 * rather than keep the result. After the first, a call costs a few loads.
 *
 * A TIDEPOOL_THREADS that is not a number from 1 to 8192 is ignored, as is any in a setuid program.
 * After the call that made the pool, tide_last_error() then says so.
 *
 * Return: the pool, or NULL if there is no memory to make it.
 */
TIDE_API struct tide_pool *tide_default_pool(void);

/**
 * tide_pool_prestart() - start the core workers now, and wait for their start hooks
 * @pool: the pool
 *
 * Return: 0 once core_threads workers have started. If a start hook fails, its negative errno, or
 * -ENOMEM where it returned a positive value. tide_last_error() says why a start has failed.
 * * -ENOMEM - a thread could not be created
 * * -ESHUTDOWN - the pool is shut down
 * * -EDEADLK - called from the pool's own task or hook
 * * -EINVAL - @pool is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_prestart(struct tide_pool *pool);

/**
 * tide_pool_trim() - retire surplus workers without waiting for keep-alive
 * @pool: the pool
 *
 * The pool comes down to core_threads, or to what the tasks that it holds require if that is
 * more. Idle workers leave at once and busy ones after their task; the call waits for neither.
 *
 * Return: 0 on success.
 * * -EINVAL - @pool is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_trim(struct tide_pool *pool);

/**
 * tide_pool_wait_idle() - wait until a pool holds no task
 * @pool: the pool
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * On success every task accepted before the call has ended, callbacks included, and what it did
 * is visible. A pool that others keep busy may never be idle; a group waits for one batch.
 *
 * Return: 0 if the pool was idle.
 * * -ETIMEDOUT - it was not idle in time
 * * -EDEADLK - called from the pool's own task or hook
 * * -EINVAL - @pool is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_wait_idle(struct tide_pool *pool, int64_t timeout);

/**
 * tide_pool_wait_paused() - wait until a paused pool is running no task
 * @pool: the pool
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * From a success until the pool is resumed or shut down, no task or work item starts.
 *
 * Return: 0 once none is running.
 * * -ETIMEDOUT - one was still running
 * * -EDEADLK - called from the pool's own task or hook
 * * -EINVAL - @pool is NULL, or is not paused, or no longer
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_wait_paused(struct tide_pool *pool, int64_t timeout);

/**
 * tide_pool_shutdown() - stop accepting tasks
 * @pool: the pool
 * @how: an enum tide_shutdown
 *
 * Blocked submitters and later ones fail with -ESHUTDOWN, and work items' timers are disarmed. The
 * call does not wait for running tasks, but it runs the callbacks of the tasks that it drops. The
 * order is quiesce, drain, abandon: a later one may follow an earlier, and an earlier one then
 * changes nothing. If no worker can be started any more, the tasks are abandoned in any case.
 *
 * Return: 0 on success.
 * * -EINVAL - @pool is NULL or @how is unknown
 * * -EPERM - it is the default pool
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_shutdown(struct tide_pool *pool, enum tide_shutdown how);

/**
 * tide_pool_wait_terminated() - wait until a pool has shut down completely
 * @pool: the pool
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * Return: 0 once the pool is shut down, every task has ended and every stop hook has returned.
 * * -ETIMEDOUT - that did not happen in time
 * * -EDEADLK - called from the pool's own task or hook
 * * -EINVAL - @pool is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_wait_terminated(struct tide_pool *pool, int64_t timeout);

/**
 * tide_pool_destroy() - drain a pool, join its workers and free it
 * @pool: the pool, or NULL to do nothing
 *
 * A pool that is quiescing is left to finish that instead.
 *
 * This may overlap the pool's tasks and hooks, calls on futures, groups and work items, and calls
 * that are already blocked in the pool, which it wakes and waits out. It also waits out a submit,
 * change or shutdown whose effect the caller has seen. Every other call on the pool must have
 * returned. Afterwards no thread of the pool exists, so the library can be unloaded.
 *
 * Return: 0 on success. After a failure the pool is untouched.
 * * -EPERM - it is the default pool
 * * -EDEADLK - called from the pool's own task or hook
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_destroy(struct tide_pool *pool);

/**
 * tide_pool_release() - destroy a pool, even from its own task or hook
 * @pool: the pool, or NULL to do nothing
 *
 * Outside the pool this is tide_pool_destroy(). Inside, it begins the same drain and returns, and a
 * thread of its own frees the pool when the last worker has gone. Nothing can wait for that, so the
 * library must stay loaded. If that thread cannot be created, the pool's memory is never freed.
 * In the child of a fork() it does nothing.
 */
TIDE_API void tide_pool_release(struct tide_pool *pool);

#ifdef __cplusplus
}
#endif

#endif
