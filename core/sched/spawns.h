/* SPDX-License-Identifier: MIT */
/*
 * Spawned tasks that are ready. Each worker that meets one gets a spawner: its own queue for each
 * priority, of which it takes the newest, and other workers the oldest. Spawns from elsewhere go
 * to one that is shared. Spawners are freed only with the pool, so their chain needs no lock.
 *
 * Nothing that all workers share is written for a spawn. A worker counts as *engaged* from its first
 * until it next finds none anywhere, and that is all that the pool knows without asking each one.
 */
#ifndef TIDE_SPAWNS_H
#define TIDE_SPAWNS_H

#include "base/histogram.h"
#include "task/group.h"

/* The state counts those who are engaged, and above them the holds. */
#define TIDE_ONE_SPAWN_HOLD (UINT64_C(1) << 22)

/* Under its spawner's lock. The atomics are also used with none. */
struct tide_spawn_queue {
	struct tide_list jobs; /* oldest first, each with the task's reference */
	_Atomic size_t count;
	_Atomic int64_t passed_over_since; /* 0 until somebody notices; see spawn_order.c */
	_Atomic unsigned int splits;	   /* likewise */
};

struct tide_spawner {
	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_spawn_queue queues[TIDE_PRIORITIES];

	TIDE_OWN_LINE _Atomic uint64_t accepted; /* no lock: spawns, ever */
	_Atomic unsigned int running; /* no lock: spawns that have a worker to themselves */

	TIDE_OWN_LINE struct tide_spawner *_Atomic next; /* set once */
	_Atomic bool is_taken;				 /* whoever sets it is its worker */
};

/* Atomic, with no lock. */
struct tide_spawns {
	TIDE_OWN_LINE _Atomic uint64_t state; /* the pool is idle only if this is 0 */
	_Atomic size_t parked;
	_Atomic size_t
		elsewhere; /* ready, and kept by their tenants, who count as one that is engaged */
	struct tide_spawner shared; /* the first; it is engaged while it has any */
};

/* One worker's part. It starts zeroed. */
struct tide_own_spawns {
	struct tide_spawner *spawner; /* the shared one, if there was no memory for another */
	bool is_engaged;
	bool owes_a_wake; /* for spawns that others may have missed as it moved them */
	struct tide_stash stash;
};

void tide_spawns_init(struct tide_spawns *spawns);
void tide_spawns_destroy(struct tide_spawns *spawns);

void tide_spawns_engage_slow(struct tide_spawns *spawns, struct tide_own_spawns *own);

/* Before a worker spawns, or takes a spawn. */
static inline void tide_spawns_engage(struct tide_spawns *spawns, struct tide_own_spawns *own)
{
	if (tide_unlikely(!own->is_engaged))
		tide_spawns_engage_slow(spawns, own);
}

/* For an engaged worker that will take none for now. What it has left becomes shared. */
void tide_spawns_disengage(struct tide_spawns *spawns, struct tide_own_spawns *own);

/* For a worker that is leaving, and is not engaged. */
void tide_spawns_retire(struct tide_spawns *spawns, struct tide_own_spawns *own);

/* A job with the task's reference, which the caller has yet to claim, or NULL. */
struct tide_job *tide_spawns_pop(struct tide_spawns *spawns, struct tide_spawner *spawner, int lane,
				 bool newest);

/*
 * As tide_spawns_pop() of the oldest, for an engaged worker that has none of that lane. If many of one
 * group follow it, some move to the worker's own spawner, so that it need not come back for each.
 */
struct tide_job *tide_spawns_steal(struct tide_spawns *spawns, struct tide_own_spawns *own,
				   struct tide_spawner *victim, int lane);

/* Have every queued spawn listed by its group. Each is visited once, however often this is called. */
void tide_spawns_list_members(struct tide_spawns *spawns);

/*
 * It takes over the task's reference. Somebody may be claiming the job meanwhile. True if its group
 * has been cancelled, which may have missed it.
 */
bool tide_spawns_push(struct tide_spawns *spawns, struct tide_spawner *spawner,
		      struct tide_job *job);

/* This needs the lock of the spawner that has it. */
void tide_spawn_list_member(struct tide_job *job);

/* Pop just this one, wherever it is. False if another thread has it, or has yet to push it. */
bool tide_spawns_remove(struct tide_spawns *spawns, struct tide_job *job);

/* A spawner that has some of that lane, looking on from @after, which may be NULL. Or NULL. */
struct tide_spawner *tide_spawns_find(struct tide_spawns *spawns, struct tide_spawner *after,
				      int lane);

struct tide_spawn_counts {
	size_t ready, running;
	uint64_t accepted;
};

struct tide_spawn_counts tide_spawns_count(struct tide_spawns *spawns);

/* How long the oldest timed one has waited, or 0. */
int64_t tide_spawns_oldest(struct tide_spawns *spawns);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_spawner(each, spawns) \
	for (struct tide_spawner *each = &(spawns)->shared; each; each = atomic_load(&each->next))
/* NOLINTEND(bugprone-macro-parentheses) */

/* If not, none is ready or has a worker to itself. */
static inline bool tide_spawns_are_about(struct tide_spawns *spawns)
{
	return atomic_load(&spawns->state) % TIDE_ONE_SPAWN_HOLD != 0;
}

/* Calls must not overlap. */
static inline void tide_spawns_count_elsewhere(struct tide_spawns *spawns, int change)
{
	size_t before = atomic_fetch_add(&spawns->elsewhere, (size_t)change);

	if (!before || before + (size_t)change == 0)
		atomic_fetch_add(&spawns->state, (uint64_t)change);
}

/* Keep the pool from being idle, for a spawn that is with no engaged worker. */
static inline void tide_spawns_hold(struct tide_spawns *spawns)
{
	atomic_fetch_add(&spawns->state, TIDE_ONE_SPAWN_HOLD);
}

/* The caller then sees to it that idleness is noticed. */
static inline void tide_spawns_let_go(struct tide_spawns *spawns)
{
	tide_sanitizer_release(spawns);
	atomic_fetch_sub(&spawns->state, TIDE_ONE_SPAWN_HOLD);
}

static inline size_t tide_spawner_count(struct tide_spawner *spawner, int lane)
{
	return atomic_load(&spawner->queues[lane].count);
}

static inline size_t tide_spawner_ready(struct tide_spawner *spawner)
{
	size_t ready = 0;

	for (int lane = 0; lane < TIDE_PRIORITIES; lane++)
		ready += tide_spawner_count(spawner, lane);
	return ready;
}

static inline struct tide_spawn_queue *tide_spawner_queue(struct tide_spawner *spawner,
							  const struct tide_job *job)
{
	return &spawner->queues[job->priority - TIDE_PRIORITY_LOW];
}

/* Under its spawner's lock. */
static inline void tide_spawn_queue_add(struct tide_spawn_queue *queue, size_t change)
{
	size_t count = atomic_load_explicit(&queue->count, memory_order_relaxed);

	atomic_store_explicit(&queue->count, count + change, memory_order_relaxed);
}

/* For one that was empty. */
static inline void tide_spawn_queue_restart_turns(struct tide_spawn_queue *queue)
{
	atomic_store_explicit(&queue->passed_over_since, 0, memory_order_relaxed);
	atomic_store_explicit(&queue->splits, 0, memory_order_relaxed);
}

/* Returns how many there were. */
static inline size_t tide_spawner_count_in(struct tide_spawns *spawns, struct tide_spawner *spawner,
					   struct tide_job *job)
{
	struct tide_spawn_queue *queue = tide_spawner_queue(spawner, job);
	size_t count = atomic_load_explicit(&queue->count, memory_order_relaxed);

	tide_assert_locked(&spawner->lock);
	if (tide_unlikely(spawner == &spawns->shared) && !tide_spawner_ready(spawner))
		atomic_fetch_add(&spawns->state, 1);
	if (!count)
		tide_spawn_queue_restart_turns(queue);
	atomic_store_explicit(&queue->count, count + 1, memory_order_relaxed);
	/* Pairs with the load in tide_spawns_remove(), to which the spawner may be new. */
	atomic_store_explicit(&job->spawner, spawner, memory_order_release);
	job->is_scanned = false;
	return count;
}

static inline void tide_spawner_count_out(struct tide_spawns *spawns, struct tide_spawner *spawner,
					  struct tide_job *job)
{
	tide_assert_locked(&spawner->lock);
	tide_spawn_queue_add(tide_spawner_queue(spawner, job), (size_t)-1);
	/* Pairs with the load in tide_spawns_remove(), whose caller may then use the job's link. */
	atomic_store_explicit(&job->spawner, NULL, memory_order_release);
	if (tide_unlikely(spawner == &spawns->shared) && !tide_spawner_ready(spawner))
		atomic_fetch_sub(&spawns->state, 1);
}

static inline struct tide_job *
tide_spawner_unlink(struct tide_spawns *spawns, struct tide_spawner *spawner, struct tide_job *job)
{
	tide_list_remove(&job->link);
	tide_spawner_count_out(spawns, spawner, job);
	return job;
}

/* A thief that walks the queue would otherwise hold its lock through a cache miss for each job. */
static inline void tide_spawn_leave_hint(struct tide_job *newest)
{
	struct tide_list *link = &newest->link;

	for (int i = 0; i < TIDE_JOBS_AHEAD; i++)
		link = link->prev;
	if (!tide_job_of_link(link)->is_member)
		tide_job_of_link(link)->later = newest;
}

/* As tide_spawns_push(), for a job that nobody else knows of. The caller then signals a worker. */
static inline void tide_spawns_push_new(struct tide_spawns *spawns, struct tide_spawner *spawner,
					struct tide_job *job)
{
	size_t older;

	job->later = job;
	tide_lock(&spawner->lock);
	older = tide_spawner_count_in(spawns, spawner, job);
	/*
	 * Pairs with the barriers of a worker that is about to sleep, and of a thread that has begun to
	 * watch the group. Each sees the count or is seen. If the queue had any, they see that anyway.
	 */
	if (!older)
		tide_waitlist_barrier();
	tide_race("spawn: counted, not linked");
	tide_list_append(&tide_spawner_queue(spawner, job)->jobs, &job->link);
	if (tide_unlikely(spawner == &spawns->shared) && older >= TIDE_JOBS_AHEAD)
		tide_spawn_leave_hint(job);
	if (job->group && tide_unlikely(atomic_load(&tide_members_of(job)->is_watched)))
		tide_spawn_list_member(job);
	tide_unlock(&spawner->lock);
}

/* As tide_spawns_pop(): the newest of normal priority, if it is a member of @group. */
static inline struct tide_job *tide_spawns_pop_member(struct tide_spawns *spawns,
						      struct tide_spawner *spawner,
						      const struct tide_group *group)
{
	struct tide_list *jobs = &spawner->queues[TIDE_PRIORITY_NORMAL - TIDE_PRIORITY_LOW].jobs;
	struct tide_job *job = NULL;

	tide_lock(&spawner->lock);
	if (!tide_list_is_empty(jobs) && tide_job_of_link(jobs->prev)->group == group)
		job = tide_spawner_unlink(spawns, spawner, tide_job_of_link(jobs->prev));
	tide_unlock(&spawner->lock);
	return job;
}

#endif
