/* SPDX-License-Identifier: MIT */
/*
 * A job is the memory of a task that has more than a function and its argument. It is queued as an
 * item with no function, and recycled through its pool's cache.
 */
#ifndef TIDE_JOB_H
#define TIDE_JOB_H

#include "backend.h"
#include "task/future.h"

/* Whoever swaps a job out of TIDE_QUEUED has claimed the task, and its place. */
enum tide_phase {
	TIDE_QUEUED,
	TIDE_STARTED,
	TIDE_ENDED,
	TIDE_DEAD /* cancelled, and still to be removed from the store */
};

/* Fields with no comment are constant from the submit on. */
struct tide_job {
	struct tide_future future;
	struct tide_list link; /* while timed and queued, under the lock of struct tide_ages */
	int64_t admitted;      /* 0 unless timed */
	struct tide_item call;
	void (*done)(void *arg, enum tide_outcome outcome);
	struct tide_group *group;
	int64_t deadline;
	struct tide_job_cache *cache;
	struct tide_job *next_spare; /* in a bin, under its lock */
	_Atomic uint32_t refs; /* the task's, the future's if there is one, and a canceller's */
	_Atomic uint32_t phase;
	_Atomic bool stop; /* cancelled while it runs */
};

struct tide_job_bin {
	struct tide_lock lock; /* protects the rest */
	struct tide_job *jobs;
	size_t count;
	size_t keep;
};

/* A pool's unused jobs. Futures outlive their pool, so this lasts until the last job is freed. */
struct tide_job_cache {
	TIDE_OWN_LINE struct tide_job_bin spare;    /* taken from; its lock is the outer one */
	TIDE_OWN_LINE struct tide_job_bin returned; /* added to, and taken over whole */

	TIDE_OWN_LINE _Atomic size_t refs; /* the pool's, and one for each job */
	struct tide_owner *owner;	   /* constant */
};

struct tide_job_cache *tide_job_cache_create(struct tide_owner *owner);

/* Keep about as many as a pool with so many places can use. */
void tide_job_cache_fit(struct tide_job_cache *cache, size_t places);

/* The pool is going. */
void tide_job_cache_close(struct tide_job_cache *cache);

/* A job in which only the cache is set, or NULL. */
struct tide_job *tide_job_get(struct tide_job_cache *cache);

/* Drop a reference. */
void tide_job_put(struct tide_job *job);

/* Tell the job's future and then its group how it has ended, and drop the caller's reference. */
void tide_job_complete(struct tide_job *job, enum tide_outcome outcome);

static inline struct tide_owner *tide_job_owner(const struct tide_job *job)
{
	return job->cache->owner;
}

static inline struct tide_job *tide_job_of_future(struct tide_future *future)
{
	return tide_container_of(future, struct tide_job, future);
}

/* The item's job, or NULL for a plain task. */
static inline struct tide_job *tide_job_of(struct tide_item item)
{
	return item.fn ? NULL : item.arg;
}

/* The function and argument of either kind of item. */
static inline struct tide_item tide_call_of(struct tide_item item)
{
	return item.fn ? item : tide_job_of(item)->call;
}

static inline struct tide_item tide_job_item(struct tide_job *job)
{
	return (struct tide_item){ NULL, job };
}

#endif
