/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_WORK_H
#define TIDEPOOL_WORK_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * tide_work_create() - make a work item: a function that is made pending, and then runs
 * @work: receives the item, or NULL on failure
 * @pool: the pool whose workers run it
 * @task: its fn, arg, priority and label; every other field must be zero
 *
 * An item holds no place, so it is never refused for room, and it never runs beside itself. A pool
 * is not idle while one is pending or running. Each run counts as an accepted task from when it
 * starts. Every call on an item may overlap or follow the pool's destroy.
 *
 * Return: 0 on success.
 * * -ESHUTDOWN - the pool is shut down
 * * -ENOMEM - no memory, or the pool's timer thread cannot be created
 * * -EINVAL - tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_work_create(struct tide_work **work, struct tide_pool *pool,
			      const struct tide_task *task);

/**
 * tide_work_queue() - make a work item pending
 * @work: the item
 *
 * Unless it is cancelled or abandoned, a run starts after this call, and sees what the caller did
 * before it. If the item is running, that is once it has returned. The call is lock-free and
 * async-signal-safe, and keeps errno.
 *
 * Return: 0 on success.
 * * -EALREADY - it was pending, and that run serves this call too
 * * -ECANCELED - a cancel is in progress, or it was released, so no run follows
 * * -ESHUTDOWN - the pool is shut down, in any way
 * * -EINVAL - @work is NULL
 * * -ECHILD - the item was made before a fork(), and this is the child
 */
TIDE_API int tide_work_queue(struct tide_work *work);

/**
 * tide_work_schedule() - arm a work item's one timer, replacing the last
 * @work: the item
 * @delay: when it is to become pending; 0 or less for now
 * @period: if not 0, it does so again at this fixed rate. Ticks that are missed become one run.
 *
 * Return: 0 on success.
 * * -ECANCELED - a cancel is in progress, or it was released, so it is not armed
 * * -ESHUTDOWN - the pool is shut down, in any way
 * * -EINVAL - tide_last_error() says why
 * * -ECHILD - the item was made before a fork(), and this is the child
 */
TIDE_API int tide_work_schedule(struct tide_work *work, int64_t delay, int64_t period);

/**
 * tide_work_flush() - fire a work item's timer now, and wait for its run
 * @work: the item
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * A periodic timer goes on, one period from now. The call waits for the run that is then pending,
 * or else for the one that is running, if any. A worker of its pool that waits with TIDE_FOREVER
 * runs the item itself, unless another has got to it first.
 *
 * Return: 0 once that run has ended, or was taken back.
 * * -ETIMEDOUT - it did not end in time
 * * -EDEADLK - called from the item's own function
 * * -EINVAL - @work is NULL
 * * -ECHILD - the item was made before a fork(), and this is the child
 */
TIDE_API int tide_work_flush(struct tide_work *work, int64_t timeout);

/**
 * tide_work_cancel() - disarm a work item, take back a pending run, and stop a running one
 * @work: the item
 * @timeout: how long to wait for a running one, in which tide_should_stop() becomes true
 *
 * Queueing or scheduling the item gives -ECANCELED until this returns. It can then be used again.
 *
 * Return: 0 if it is neither armed, pending nor running.
 * * -ETIMEDOUT - it is still running. Nothing is undone.
 * * -EDEADLK - called from the item's own function; it is disarmed
 * * -EINVAL - @work is NULL
 * * -ECHILD - the item was made before a fork(), and this is the child
 */
TIDE_API int tide_work_cancel(struct tide_work *work, int64_t timeout);

/**
 * tide_work_release() - cancel a work item without waiting, and give it up
 * @work: the item, or NULL to do nothing
 *
 * Other calls on it must have returned, but for those of its own function, which may be running.
 */
TIDE_API void tide_work_release(struct tide_work *work);

#ifdef __cplusplus
}
#endif

#endif
