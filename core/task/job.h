/* SPDX-License-Identifier: MIT */
/*
 * A job is the memory of a task that has more than a function and its argument. It is queued as an
 * item with no function, and recycled through its pool's cache.
 */
#ifndef TIDE_JOB_H
#define TIDE_JOB_H

#include "backend.h"
#include "base/heap.h"
#include "task/follower.h"
#include "task/future.h"
#include "task/owner.h"
#include "task/slabs.h"
#include "task/stash.h"

/* What the argument of an item with no function points to, by its low bits. */
enum tide_tag {
	TIDE_TAG_JOB,
	TIDE_TAG_WORK,
	TIDE_TAGS
};

/* Whoever moves a job out of the first two, by compare-and-swap, has claimed the task, and its place. */
enum tide_phase {
	TIDE_PARKED,
	TIDE_QUEUED,
	TIDE_STARTED,
	TIDE_TOLD_TO_STOP, /* started, and then cancelled */
	TIDE_ENDED,
	TIDE_DEAD /* dropped while queued, and still to be removed from the store */
};

/* Fields with no comment are constant from the submit on. It fills two cache lines. */
struct tide_job {
	union {
		struct {
			struct tide_future future;
			uint32_t group_epoch;
		};
		struct tide_spare_object spare; /* under the lock of where it is kept */
	};
	_Atomic uint32_t refs; /* the task's, the future's, and those of tide_job_hold() */
	_Atomic uint32_t phase;
	struct tide_item call;
	void (*done)(void *arg, enum tide_outcome outcome);
	union {
		struct tide_group *group;
		struct tide_job
			*further; /* in a bin: a later one to prefetch, or NULL. Never followed. */
	};
	struct tide_job_cache *cache;
	int8_t priority;
	tide_slab_tag slab_tag; /* 0 if it is from malloc() */
	bool is_large;
	bool owns_arg; /* the copy was too large to follow the job, and is from malloc() */
	bool is_spawn : 1, has_future : 1;
	bool is_simple : 1; /* it is not large or timed, and cannot expire */
	bool timed;	    /* its claimer clears this on taking it off the ages */
	bool is_member;	 /* its group has listed it; for a queued spawn, under its spawner's lock */
	bool is_scanned; /* under that lock: no older spawn of its queue has yet to be listed */

	/* In turn on the lists of a batch, the ages or a spawner, a claimer and an inbox. */
	struct tide_list link;
	union {
		/* Under the lock of its group's members. next is NULL once it is off their list. */
		struct tide_list member_link;
		/* Until then, for a queued spawn: a later one for a thief to prefetch. Never followed. */
		struct tide_job *later;
	};
	struct tide_spawner
		*_Atomic spawner; /* changed under its lock: the one that has it queued */
	int64_t ready_since;	  /* 0 unless timed; set before the push */
	int64_t deadline;	  /* likewise set before the push */
	const char *label;
};

#define TIDE_JOB_ALIGN (TIDE_LINE / 2)

/* So much of a copied argument can follow the job in its memory. */
#define TIDE_ARG_ROOM 112

/* How a job or a work item is linked on a sideline. */
struct tide_side_node {
	struct tide_list link;
	void *arg; /* of its item */
};

/* A large job's part in its second group, as the job's own fields of these names are in its first. */
struct tide_second_membership {
	struct tide_group *group; /* or NULL */
	uint32_t group_epoch;
	struct tide_list member_link;
	uint64_t member_serial;
};

/* A job with what few tasks use. K: under the lock of its bay in the parking, once it is there. */
struct tide_large_job {
	struct tide_job job;

	/* The cache line that every such task's worker reads, up to the second group's pointer. */
	struct tide_inbox *inbox;
	uint64_t tenant_number;	    /* or 0 */
	struct tide_tenant *tenant; /* with a reference, until the task ends */
	/* Under the tenants' lock. next is NULL unless it is queued there. */
	struct tide_list tenant_link;
	bool holds_tenant_place; /* its submitter's, and then its claimer's */
	bool needs_parking, expires_on_time;
	uint8_t fate;		    /* a drop, if parking has refused it; written before the push */
	uint8_t posted_outcome;	    /* written before it is posted to the inbox */
	_Atomic bool has_successor; /* no lock: a later job with its key waits for it to be taken */
	struct tide_second_membership second;

	/* From the second group's other fields on, it is filled only if it needs_parking. */
	int64_t delay, queue_timeout;
	uint64_t key_value;
	uint32_t key_limit;
	bool counted_as_parked;	      /* K */
	bool in_parking;	      /* K: it was admitted there */
	bool is_awaited;	      /* K: a wait depends on what holds it back */
	bool released;		      /* K */
	bool delayed;		      /* K: its timer is for its delay, and not for its deadline */
	struct tide_group *after;     /* K: until that has been empty */
	struct tide_key *key;	      /* K */
	struct tide_list key_link;    /* K: until it is released */
	struct tide_timer timer;      /* under the timers' lock */
	struct tide_list parked_link; /* K: while it is parked */
	uint64_t key_serial, member_serial; /* K: its turn among its key's, and its group's */
	struct tide_spawner
		*home; /* K: where it goes if it is a spawn that is ready at once, or NULL */
	union {
		struct tide_follower follower;
		struct tide_side_node side_node; /* once released, if the store had no memory */
	};
};

/* So many submits take about as long as a cache line from a distant core. */
#define TIDE_JOBS_AHEAD 4

struct tide_job_bin {
	struct tide_lock lock; /* protects the rest */
	struct tide_spare_object *jobs;
	struct tide_job *lately[TIDE_JOBS_AHEAD]; /* added, in a ring */
	uint8_t turn;
	bool is_closed;
};

/*
 * A pool's unused jobs. The first few thousand come from malloc(), so that a small pool stays small
 * and a leak checker finds a lost future, and are kept. Those of a backlog come from slabs.
 * Futures outlive their pool, so this lasts until the last job is freed.
 */
struct tide_job_cache {
	TIDE_OWN_LINE struct tide_job_bin spare;    /* taken from; its lock is the outer one */
	_Atomic size_t from_malloc;		    /* no lock, so it may overshoot a little */
	TIDE_OWN_LINE struct tide_job_bin returned; /* added to, and taken over whole */
	TIDE_OWN_LINE struct tide_slabs slabs;

	/* The pool's, and one for each job from malloc() and each slab that is in use. */
	TIDE_OWN_LINE _Atomic size_t refs;
	struct tide_owner *owner; /* constant */
	size_t job_size;	  /* constant */
	unsigned int kind;	  /* constant: below TIDE_JOB_KINDS */
};

struct tide_job_cache *tide_job_cache_create(struct tide_owner *owner, unsigned int kind,
					     size_t job_size);

/* Keep about as many as a pool with so many places can use. */
void tide_job_cache_fit(struct tide_job_cache *cache, size_t places);

/* The pool is going. */
void tide_job_cache_close(struct tide_job_cache *cache);

struct tide_job *tide_job_get_shared(struct tide_job_cache *cache);

/* A job in which only the cache is set, or NULL. @stash is tide_stash_of() its pool. */
static inline struct tide_job *tide_job_get(struct tide_job_cache *cache, struct tide_stash *stash)
{
	struct tide_spare_object *spare = stash ? tide_pile_pop(&stash->jobs[cache->kind]) : NULL;

	return spare ? tide_container_of(spare, struct tide_job, spare)
		     : tide_job_get_shared(cache);
}

/* For a caller that knows of a reference which cannot be dropped meanwhile. */
static inline void tide_job_hold(struct tide_job *job)
{
	atomic_fetch_add(&job->refs, 1);
}

void tide_job_put_shared(struct tide_job *job);

/* Drop a reference. */
static inline void tide_job_put(struct tide_job *job)
{
	struct tide_stash *stash;

	tide_sanitizer_release(job);
	/* Only a holder adds a reference, so a sole holder has no need to count down. */
	if (atomic_load(&job->refs) > 1 && atomic_fetch_sub(&job->refs, 1) > 1)
		return;
	tide_sanitizer_acquire(job);
	if (tide_unlikely(job->owns_arg))
		free(job->call.arg);
	stash = tide_stash_of(job->cache->owner);
	if (!stash || !tide_pile_push(&stash->jobs[job->cache->kind], &job->spare))
		tide_job_put_shared(job);
}

/* Give back those of a stash that is no longer its thread's. */
void tide_stash_empty_jobs(struct tide_stash *stash);

static inline struct tide_owner *tide_job_owner(const struct tide_job *job)
{
	return job->cache->owner;
}

static inline struct tide_job *tide_job_of_future(struct tide_future *future)
{
	return tide_container_of(future, struct tide_job, future);
}

static inline struct tide_item tide_tagged(void *object, enum tide_tag tag)
{
	return (struct tide_item){ NULL, (char *)object + tag };
}

/* A plain task has that of a job. */
static inline enum tide_tag tide_tag_of(struct tide_item item)
{
	return item.fn ? TIDE_TAG_JOB : (enum tide_tag)((uintptr_t)item.arg % TIDE_TAGS);
}

/* The item's job, or NULL if it has none. */
static inline struct tide_job *tide_job_of(struct tide_item item)
{
	return item.fn || tide_tag_of(item) != TIDE_TAG_JOB ? NULL : item.arg;
}

/* The function and argument of a plain task or a job. */
static inline struct tide_item tide_call_of(struct tide_item item)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an item with no function has a job */
	return item.fn ? item : ((struct tide_job *)item.arg)->call;
}

static inline struct tide_item tide_job_item(struct tide_job *job)
{
	return tide_tagged(job, TIDE_TAG_JOB);
}

static inline bool tide_job_claim(struct tide_job *job, enum tide_phase from, enum tide_phase to)
{
	uint32_t phase = from;

	return atomic_compare_exchange_strong(&job->phase, &phase, to);
}

/* NULL if @job is, or is not large. */
static inline struct tide_large_job *tide_large_job_of(struct tide_job *job)
{
	return job && job->is_large ? tide_container_of(job, struct tide_large_job, job) : NULL;
}

static inline struct tide_inbox *tide_job_inbox(struct tide_job *job)
{
	struct tide_large_job *large = tide_large_job_of(job);

	return large ? large->inbox : NULL;
}

static inline struct tide_job *tide_job_of_link(struct tide_list *link)
{
	return tide_container_of(link, struct tide_job, link);
}

/* NULL if it has none. */
static inline struct tide_group *tide_second_group_of(const struct tide_job *job)
{
	return job->is_large ? ((const struct tide_large_job *)job)->second.group : NULL;
}

static inline bool tide_job_is_in(const struct tide_job *job, const struct tide_group *group)
{
	return job->group == group || tide_second_group_of(job) == group;
}

/* For a group that it is in. */
static inline uint32_t tide_job_epoch_in(const struct tide_job *job, const struct tide_group *group)
{
	return job->group == group ? job->group_epoch
				   : ((const struct tide_large_job *)job)->second.group_epoch;
}

/* The first job of a list, or NULL. */
static inline struct tide_job *tide_job_pop(struct tide_list *jobs)
{
	struct tide_list *first = jobs->next;

	if (first == jobs)
		return NULL;
	tide_list_remove(first);
	return tide_job_of_link(first);
}

/* NULL if it has no tenant. */
static inline struct tide_large_job *tide_tenant_job(struct tide_job *job)
{
	struct tide_large_job *large = tide_large_job_of(job);

	return large && large->tenant_number ? large : NULL;
}

/* If not, it is on a list while it is ready, and is taken off that as soon as it is claimed. */
static inline bool tide_job_is_for_a_store(struct tide_job *job)
{
	return !job->is_spawn && !tide_tenant_job(job);
}

#endif
