/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_STATS_H
#define TIDEPOOL_STATS_H

#include <tidepool/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * enum tide_state - where a pool is in its life
 * @TIDE_RUNNING: it accepts tasks
 * @TIDE_STOPPING: it is shut down, and tasks or workers remain
 * @TIDE_TERMINATED: it is shut down, and nothing remains
 */
enum tide_state {
	TIDE_RUNNING,
	TIDE_STOPPING,
	TIDE_TERMINATED
};

/**
 * struct tide_stats - a pool's gauges and counters; start from TIDE_STATS_INIT
 * @size: the size of this struct in the caller's build
 * @queue_capacity: the setting
 * @queued: tasks that hold a place, and spawns, less those that are @active
 * @queue_remaining: @queue_capacity less those of @queued that hold a place, or 0, or TIDE_UNBOUNDED
 * @state: an enum tide_state
 * @core_threads: the setting, with TIDE_AUTO resolved
 * @max_threads: the setting, with TIDE_AUTO resolved
 * @threads: workers, each from when its thread is created; so starting ones are included
 * @peak_threads: the most that @threads has been
 * @active: tasks and work items that are ready or running, and workers that are in a done or
 *	on_drop callback or help a loop; up to @threads. While the pool is paused, the tasks running.
 * @blocked_submitters: submits that are waiting for room
 * @reserved: zero
 * @accepted: tasks accepted, and runs of work items; at rest, the sum of the five outcomes
 * @rejected: submits that failed for lack of room
 * @caller_ran: tasks run inside their submit; they count as completed too
 * @overflowed: submits that found no room, under any policy
 * @completed: tasks that ended as TIDE_COMPLETED
 * @discarded: tasks that ended as TIDE_DISCARDED
 * @cancelled: tasks that ended as TIDE_CANCELLED
 * @expired: tasks that ended as TIDE_EXPIRED
 * @abandoned: tasks that ended as TIDE_ABANDONED
 * @threads_started: workers created
 * @threads_retired: workers that have left, for any reason
 * @thread_failures: failed thread creations and failed calls of the start hook
 * @parked: those of @queued that a delay, a key or an after holds back
 * @blocked_workers: workers whose tasks are waiting, or are inside tide_blocking_begin()
 */
struct tide_stats {
	size_t size;
	size_t queue_capacity;
	size_t queued;
	size_t queue_remaining;
	uint32_t state;
	unsigned int core_threads;
	unsigned int max_threads;
	unsigned int threads;
	unsigned int peak_threads;
	unsigned int active;
	unsigned int blocked_submitters;
	uint32_t reserved;
	uint64_t accepted;
	uint64_t rejected;
	uint64_t caller_ran;
	uint64_t overflowed;
	uint64_t completed;
	uint64_t discarded;
	uint64_t cancelled;
	uint64_t expired;
	uint64_t abandoned;
	uint64_t threads_started;
	uint64_t threads_retired;
	uint64_t thread_failures;
	size_t parked;
	size_t blocked_workers;
};

/* clang-format off */
#define TIDE_STATS_INIT {						\
	sizeof(struct tide_stats), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,	\
	0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0			\
}
/* clang-format on */

/**
 * tide_pool_stats() - read a pool's gauges and counters
 * @pool: the pool
 * @stats: filled up to its size, so start from TIDE_STATS_INIT
 *
 * Tasks are not stopped for the reading, so the figures agree with each other only at rest.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_stats(struct tide_pool *pool, struct tide_stats *stats);

#define TIDE_TENANTS_SHOWN 16

/**
 * struct tide_tenant_info - what one tenant is using; start from TIDE_TENANT_INFO_INIT
 * @size: the size of this struct in the caller's build
 * @places: how many it holds
 * @tenant: its number
 * @recent_time: nanoseconds of the workers' time that it has had, halved every ten seconds. It is an
 *	estimate if many tenants take turns at being among the busiest.
 * @weight: its weight, or 0 if it has no task now
 */
struct tide_tenant_info {
	size_t size;
	size_t places;
	uint64_t tenant;
	int64_t recent_time;
	uint64_t weight;
};

/* clang-format off */
#define TIDE_TENANT_INFO_INIT { sizeof(struct tide_tenant_info), 0, 0, 0, 0 }
/* clang-format on */

/**
 * tide_pool_tenants() - read which tenants use the most of a pool
 * @pool: the pool
 * @tenants: an array whose first element starts from TIDE_TENANT_INFO_INIT; NULL if @count is 0
 * @count: the array's length. It receives the number of rows, which may be more than fitted.
 *
 * There are at most TIDE_TENANTS_SHOWN rows: the eight that hold the most places, in that order, and
 * then the rest of the eight that have lately used the most time. The timing setting is not needed.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_tenants(struct tide_pool *pool, struct tide_tenant_info *tenants,
			       size_t *count);

/**
 * tide_pool_dump() - write what a pool is doing, as plain text for a person
 * @pool: the pool
 * @fd: where to write; it stays open
 *
 * The text has the settings, each worker's thread id, its task and what that waits for, and what is
 * queued or parked, by reason and label. It shows addresses, and its form may change.
 *
 * The timing setting is not needed, and the call allocates nothing. It waits about a tenth of a second
 * in all for the pool's locks, and leaves out what it cannot get at, so it can be called from a
 * debugger. It is not async-signal-safe, since dladdr() takes the dynamic linker's lock.
 *
 * Return: 0 on success, or the negative errno of a write() that failed.
 * * -EINVAL - @pool is NULL
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_dump(struct tide_pool *pool, int fd);

#ifdef __cplusplus
}
#endif

#endif
