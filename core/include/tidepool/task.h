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
 * enum tide_priority - which ready task is taken first
 * @TIDE_PRIORITY_LOW: after the others
 * @TIDE_PRIORITY_NORMAL: the default
 * @TIDE_PRIORITY_HIGH: before the others. It may also take a place of the pool's high_reserve.
 *
 * So that none starves, a lower priority with a ready task gets one in any 32 takes of a worker.
 */
enum tide_priority {
	TIDE_PRIORITY_LOW = -1,
	TIDE_PRIORITY_NORMAL,
	TIDE_PRIORITY_HIGH
};

/**
 * struct tide_task - a task in full; start from TIDE_TASK_INIT
 * @size: the size of this struct in the caller's build
 * @fn: what to run
 * @arg: the argument of @fn and @done
 * @done: if set, called once with the outcome, whatever it is, in place of the pool's on_drop.
 *	It must return, and must not wait for other tasks of the pool.
 * @group: if set, the group that the task joins when it is accepted
 * @arg_size: if not 0, so many bytes at @arg are copied before the call returns, aligned for any
 *	type. @fn, @done and the hooks then get the copy. Up to 112 bytes need no allocation.
 * @submit_timeout: 0 leaves a full pool to its overflow policy. Any other value waits so long for
 *	room (TIDE_NOWAIT: not at all), and never runs inline or discards.
 * @queue_timeout: the task expires if it has not started this long after its admission, or after
 *	the end of @delay and of @after. 0 takes the pool's value.
 * @delay: it does not start sooner than this after its admission. A negative one is over.
 * @key: if not 0, tasks of one pool that have the same key start in the order of their admission
 * @key_limit: it waits while this many earlier tasks with its key have yet to end; 0 means 1
 * @priority: an enum tide_priority
 * @after: if set, it does not start until this group has been empty, however its members ended
 * @inbox: if set, @done is called by whoever dispatches this inbox
 * @label: names its kind in tide_pool_workers(), tide_pool_labels() and tide_pool_dump(). The
 *	string must outlive the pool and stay as it is.
 * @arg_move: for an argument that cannot be copied as bytes: it makes the copy from @arg, once
 *	the task has room. If the call then fails after all, it is called with NULL and the copy.
 * @tenant: if not 0, whose task this is. Tenants share a pool's places and its workers' time fairly,
 *	and need no set-up. With 0, a task that a tenant's task starts in the same pool is that tenant's.
 * @weight: of @tenant's share of the time, from now on and for as long as it has tasks. 0 leaves it as
 *	it is, which at first is 1.
 * @reserved: zero
 * @second_group: if set, the task is a member of this group too, and either one's cancel drops it
 *
 * While @delay, @key or @after holds a task back it is parked: it has a place, but no worker.
 */
struct tide_task {
	size_t size;
	tide_fn *fn;
	void *arg;
	void (*done)(void *arg, enum tide_outcome outcome);
	struct tide_group *group;
	size_t arg_size;
	int64_t submit_timeout;
	int64_t queue_timeout;
	int64_t delay;
	uint64_t key;
	uint32_t key_limit;
	int32_t priority;
	struct tide_group *after;
	struct tide_inbox *inbox;
	const char *label;
	void (*arg_move)(void *to, void *from);
	uint64_t tenant;
	uint32_t weight;
	uint32_t reserved;
	struct tide_group *second_group;
};

/* clang-format off */
#define TIDE_TASK_INIT {						\
	sizeof(struct tide_task), NULL, NULL, NULL, NULL, 0, 0, 0,	\
	0, 0, 0, TIDE_PRIORITY_NORMAL, NULL, NULL, NULL, NULL, 0, 0, 0,	\
	NULL								\
}
/* clang-format on */

/**
 * tide_submit() - have a pool call a function
 * @pool: the pool
 * @fn: what to run
 * @arg: its argument
 *
 * The pool overflows if and only if it already holds max_threads + queue_capacity tasks, running
 * ones included, or the task's tenant holds over eight times the places that are free. Its overflow
 * policy then decides what happens.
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
 * tide_submit_task() - submit a task with a callback, a schedule or a future
 * @pool: the pool
 * @task: the task, which is copied
 * @future: if not NULL, receives a future for tide_future_release(), or NULL if the task is not
 *	accepted. The task and its callback may use it even before this call returns.
 *
 * This is tide_submit() in all else. A task ends in this order: before_task, its function,
 * after_task, its place is freed, done or on_drop, and its future and group become ready. An
 * expired task holds its place until a worker reaches it, unless the pool has expire_on_time. A task
 * with a delay, a key, an after or a second group never runs inside its submit: TIDE_CALLER_RUNS
 * gives -EAGAIN.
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
 * tide_submit_all() - submit several tasks, all or none
 * @pool: the pool
 * @tasks: an array of tasks, which are copied. The size of the first is taken for that of each.
 * @count: how many there are; 0 does nothing
 *
 * The tasks are admitted in order. With no room for all, the call waits if the first task's
 * submit_timeout, or else TIDE_BLOCK, says so, and may be overtaken meanwhile. It never runs a task,
 * evicts one or calls on_overflow. The high_reserve is open to it only if every task is high. Should
 * memory run out after the first task is queued, the rest are discarded.
 *
 * Return: 0 if every task was accepted. After a failure none was.
 * * -EAGAIN - there is no room and the call was not to wait, or the pool has too few places
 * * -ETIMEDOUT - no room came in time
 * * -EDEADLK - the pool's own task or hook would have had to wait for room
 * * -ESHUTDOWN - the pool is shut down
 * * -ENOMEM - no memory, or the pool has no worker and cannot create one: see tide_last_error()
 * * -EINVAL - tide_last_error() says which task, and why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API TIDE_MUST_CHECK int tide_submit_all(struct tide_pool *pool, const struct tide_task *tasks,
					     size_t count);

/**
 * tide_spawn() - start more of the work that a pool has admitted: a subtask, a continuation, a retry
 * @pool: the pool
 * @task: the task, which is copied. Its submit_timeout is ignored.
 * @future: as for tide_submit_task()
 *
 * A spawn holds no place, so a full pool takes it, and neither the pool's queue_timeout nor
 * TIDE_DISCARD_OLDEST drops it. It goes to the calling worker, ahead of the submits of its priority,
 * and idle workers steal it. Spawns have no order among themselves but by a key: a worker prefers
 * its newest. In all else it is an ordinary task. Any thread may spawn.
 *
 * The pool's own spawns run during a quiesce, a drain and a destroy. One that is still delayed in a
 * drain, and any in an abandon, is accepted and ends as TIDE_ABANDONED.
 *
 * Return: 0 if the task was accepted.
 * * -ESHUTDOWN - the pool is shut down, and the caller is none of its tasks or their callbacks
 * * -ENOMEM - no memory, or the pool has no worker and cannot create one: see tide_last_error()
 * * -EINVAL - tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API TIDE_MUST_CHECK int tide_spawn(struct tide_pool *pool, const struct tide_task *task,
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

/**
 * tide_on_stop() - name what is to break the calling task out of a blocking call
 * @fn: called once when tide_should_stop() becomes true, or NULL for nothing
 * @arg: its argument
 *
 * @fn is called by the thread that stops the task, or inside this call if that has happened. A later
 * call replaces it, and the task's end clears it; each waits out a call of it that is in progress.
 * So clear it before @arg dies, and hold no lock then that @fn takes.
 *
 * Return: 0 on success.
 * * -EINVAL - the caller is no task
 * * -ECHILD - the task began before a fork(), and this is the child
 */
TIDE_API int tide_on_stop(tide_fn *fn, void *arg);

/**
 * struct tide_stop_listener - room for tide_stop_listen(), which stays in place while it is used
 * @opaque: the library's
 */
struct tide_stop_listener {
	void *opaque[10];
};

/**
 * tide_stop_listen() - pass the calling task's stop on to what it has started
 * @listener: the caller's, until tide_stop_unlisten()
 * @fn: called as that of tide_on_stop() is
 * @arg: its argument
 *
 * Unlike tide_on_stop(), this replaces nothing: a task and its pieces may have any number, and they
 * are cheap enough for every task of a tree. Outside a task, and once it has ended, @fn is not called.
 */
TIDE_API void tide_stop_listen(struct tide_stop_listener *listener, tide_fn *fn, void *arg);

/**
 * tide_stop_unlisten() - undo a tide_stop_listen()
 * @listener: as given to that
 *
 * Call it once for each, on any thread, even after the task or its pool has ended. It waits out a
 * call of the listener's function, so that function must not call this.
 */
TIDE_API void tide_stop_unlisten(struct tide_stop_listener *listener);

#ifdef __cplusplus
}
#endif

#endif
