/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_CONFIG_H
#define TIDEPOOL_CONFIG_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A thread count that the pool works out for itself. */
#define TIDE_AUTO (~0u)

/**
 * enum tide_growth - when a pool grows beyond core_threads
 * @TIDE_QUEUE_FIRST: once the queue is full
 * @TIDE_THREADS_FIRST: whenever a task finds every worker busy
 */
enum tide_growth {
	TIDE_QUEUE_FIRST,
	TIDE_THREADS_FIRST
};

/**
 * enum tide_overflow - what a submit to a full pool does
 * @TIDE_REJECT: fail with -EAGAIN
 * @TIDE_BLOCK: wait up to block_timeout for room
 * @TIDE_CALLER_RUNS: accept the task and run it inside the submit. If the pool is paused, or the
 *	task has a delay, a key or an after, fail with -EAGAIN.
 * @TIDE_DISCARD: accept the task and drop it inside the submit
 * @TIDE_DISCARD_OLDEST: drop the oldest ready task of the lowest priority, and take its place. The
 *	new task is dropped instead if none of its priority or below is ready,
 *	if the capacity is 0, or if a drop callback submitted it.
 * @TIDE_CUSTOM: accept nothing, hand the task to on_overflow, and return what that returns
 */
enum tide_overflow {
	TIDE_REJECT,
	TIDE_BLOCK,
	TIDE_CALLER_RUNS,
	TIDE_DISCARD,
	TIDE_DISCARD_OLDEST,
	TIDE_CUSTOM
};

/**
 * struct tide_config - a pool's settings; start from TIDE_CONFIG_INIT
 * @size: the size of this struct in the caller's build
 * @name: workers are named after it. It is copied, and fixed for life. Default "tide".
 * @core_threads: workers that stay when idle. Default TIDE_AUTO: the usable CPUs, and at most
 *	@max_threads. A busy pool follows a change of its CPU quota within a few seconds.
 * @max_threads: the most workers; at least 1 and @core_threads. Default TIDE_AUTO: just that.
 * @queue_capacity: tasks that may wait beyond @max_threads. 0 hands off directly, and
 *	TIDE_UNBOUNDED sets no limit. Default 1024.
 * @stack_size: the stack that tasks get on workers started from now on, and at least 64 KiB.
 *	Thread-local storage comes on top. Default 0: the system's size for a thread.
 * @keep_alive: how long a worker beyond @core_threads may be idle. 0 retires at once. Default 60 s.
 * @block_timeout: how long TIDE_BLOCK waits. Default TIDE_FOREVER.
 * @queue_timeout: a task that has waited longer expires; positive. Default TIDE_FOREVER.
 * @growth: an enum tide_growth. Default TIDE_QUEUE_FIRST.
 * @overflow: an enum tide_overflow. Default TIDE_REJECT.
 * @core_timeout: apply @keep_alive to core workers too. Default false.
 * @timing: measure waits and runs, for tide_pool_timing(). It is free when off. Default false.
 * @reserved: zero
 * @context: the first argument of every hook; fixed for life
 * @on_thread_start: called on each new worker, and may store a pointer for tide_worker_data(). If
 *	it returns other than 0, the worker takes no task, and calls it again with back-off for as
 *	long as the worker is needed.
 * @on_thread_stop: called last on each worker whose start succeeded. Until it returns, the worker
 *	counts against @max_threads, so it must not wait for a task of the pool.
 * @before_task: called before each task, on its thread; fixed for life
 * @after_task: called after each task, on its thread; fixed for life
 * @on_drop: called for an accepted task that will not run and has no done callback, on the thread
 *	that drops it; fixed for life
 * @on_overflow: the policy under TIDE_CUSTOM. The task is valid during the call only, and may be of
 *	another release: read no further than its size.
 * @spin: how long an idle worker, or a thread that waits for a task, for pieces or for room, polls
 *	before it sleeps. TIDE_NOWAIT: never. Default 0: for as long as that has lately paid.
 * @high_reserve: further places, which only tasks of high priority may take. Default 0.
 * @paused: workers take no task, but admission goes on. It has no effect after a shutdown.
 *	Default false.
 * @expire_on_time: tasks submitted from now on expire at their deadline, and not when a worker
 *	reaches them. Default false.
 * @inherit_signals: workers take the signal mask of the pool's creator, and so do the processes
 *	that tasks start; fixed for life. If false, they block asynchronous signals. Default true.
 * @reserved2: zero
 *
 * Hooks are optional. They run with no lock held, may call the pool, and must return.
 */
struct tide_config {
	size_t size;
	const char *name;
	unsigned int core_threads;
	unsigned int max_threads;
	size_t queue_capacity;
	size_t stack_size;
	int64_t keep_alive;
	int64_t block_timeout;
	int64_t queue_timeout;
	uint32_t growth;
	uint32_t overflow;
	bool core_timeout;
	bool timing;
	uint8_t reserved[sizeof(void *) - 2];
	void *context;
	int (*on_thread_start)(void *context, void **worker_data);
	void (*on_thread_stop)(void *context, void *worker_data);
	void (*before_task)(void *context, tide_fn *fn, void *arg);
	void (*after_task)(void *context, tide_fn *fn, void *arg);
	void (*on_drop)(void *context, tide_fn *fn, void *arg, enum tide_outcome why);
	int (*on_overflow)(void *context, const struct tide_task *task);
	int64_t spin;
	size_t high_reserve;
	bool paused;
	bool expire_on_time;
	bool inherit_signals;
	uint8_t reserved2[sizeof(void *) - 3];
};

/* clang-format off */
#define TIDE_CONFIG_INIT {							\
	sizeof(struct tide_config), "tide", TIDE_AUTO, TIDE_AUTO, 1024, 0,	\
	TIDE_SEC(60), TIDE_FOREVER, TIDE_FOREVER, TIDE_QUEUE_FIRST, TIDE_REJECT,\
	false, false, { 0 }, NULL, NULL, NULL, NULL, NULL, NULL, NULL,		\
	0, 0, false, false, true, { 0 }				\
}
/* clang-format on */

/* Which fields tide_pool_configure() takes. */
enum {
	TIDE_SET_CORE_THREADS = 1 << 0,
	TIDE_SET_MAX_THREADS = 1 << 1,
	TIDE_SET_QUEUE_CAPACITY = 1 << 2,
	TIDE_SET_KEEP_ALIVE = 1 << 3,
	TIDE_SET_CORE_TIMEOUT = 1 << 4,
	TIDE_SET_GROWTH = 1 << 5,
	TIDE_SET_OVERFLOW = 1 << 6,
	TIDE_SET_BLOCK_TIMEOUT = 1 << 7,
	TIDE_SET_QUEUE_TIMEOUT = 1 << 8,
	TIDE_SET_STACK_SIZE = 1 << 9,
	TIDE_SET_ON_OVERFLOW = 1 << 10,
	TIDE_SET_THREAD_HOOKS = 1 << 11, /* a worker keeps the pair that it started with */
	TIDE_SET_TIMING = 1 << 12,
	TIDE_SET_HIGH_RESERVE = 1 << 13,
	TIDE_SET_PAUSED = 1 << 14,
	TIDE_SET_EXPIRE_ON_TIME = 1 << 15,
	TIDE_SET_SPIN = 1 << 16
};

/**
 * tide_pool_configure() - change any settings of a running pool, all or none
 * @pool: the pool
 * @config: the new values
 * @fields: the TIDE_SET_ bits of the fields to take from @config
 *
 * The settings that result are checked as a whole, so their order does not matter. They act at
 * once, also on sleeping workers and on a pool that is draining. The call never waits for a task
 * and drops none. More room releases the blocked submitters that fit. Less room keeps every task.
 * Surplus workers retire as soon as they are between tasks. A task's deadline, and a blocked
 * submitter's policy and timeout, stay as they were at the submit. Setting a count to TIDE_AUTO
 * reads the CPU quota again.
 *
 * Return: 0 on success.
 * * -EINVAL - nothing has changed, and tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_configure(struct tide_pool *pool, const struct tide_config *config,
				 uint64_t fields);

/**
 * tide_pool_check_config() - try a change of settings without making it
 * @pool: the pool
 * @config: the new values
 * @fields: the TIDE_SET_ bits of the fields to take from @config
 *
 * The answer holds until someone changes the pool's settings.
 *
 * Return: 0 if tide_pool_configure() would take the same arguments.
 * * -EINVAL - it would not, and tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_check_config(struct tide_pool *pool, const struct tide_config *config,
				    uint64_t fields);

/**
 * tide_pool_resize() - change a running pool's three sizes, all or none
 * @pool: the pool
 * @core_threads: workers that stay when idle, or TIDE_AUTO
 * @max_threads: the most workers, or TIDE_AUTO
 * @queue_capacity: tasks that may wait, or TIDE_UNBOUNDED
 *
 * This is tide_pool_configure() for these three fields.
 *
 * Return: 0 on success.
 * * -EINVAL - nothing has changed, and tide_last_error() says why
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_resize(struct tide_pool *pool, unsigned int core_threads,
			      unsigned int max_threads, size_t queue_capacity);

/**
 * tide_pool_get_config() - read a pool's settings as they were given
 * @pool: the pool
 * @config: filled up to its size, so start from TIDE_CONFIG_INIT
 *
 * TIDE_AUTO stays TIDE_AUTO; tide_pool_stats() has the counts in force. The name belongs to the
 * pool, and is valid until the pool is destroyed.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_get_config(struct tide_pool *pool, struct tide_config *config);

#ifdef __cplusplus
}
#endif

#endif
