/* SPDX-License-Identifier: MIT */
/*
 * How many workers a pool has: who is started, who may leave, and when the pool has terminated.
 *
 * A pool that holds a queued task always has a worker, if only a failing one that tries again.
 */
#ifndef TIDE_CREW_H
#define TIDE_CREW_H

#include "pool/pool.h"
#include "task/context.h"

enum tide_fitness {
	TIDE_STARTING,
	TIDE_WORKING,
	TIDE_FAILING
};

enum tide_attempt {
	TIDE_SUCCEEDED,
	TIDE_TRY_AGAIN, /* the worker is failing, and needed */
	TIDE_GAVE_UP	/* the worker has left */
};

#define TIDE_NOT_IDLE INT64_C(-1)

/* Its thread owns it, and frees it. */
struct tide_worker {
	TIDE_OWN_LINE struct tide_list link;		    /* L */
	enum tide_fitness fitness;			    /* L */
	struct tide_pool *pool;				    /* I */
	unsigned int number;				    /* I */
	int (*on_start)(void *context, void **worker_data); /* its thread's */
	void (*on_stop)(void *context, void *worker_data);  /* its thread's */
	struct tide_frame frame;
	struct tide_stopwatch stopwatch;
};

/* Needs pool->lock. */
#define for_each_worker(worker, pool)                                                  \
	for (struct tide_list *link = (pool)->crew.workers.next;                       \
	     link != &(pool)->crew.workers && ((worker) = (struct tide_worker *)link); \
	     link = link->next)

/* The thread of the worker that @arg points to. */
void *tide_worker_main(void *arg);

/* These need pool->lock. */

/* Bring the P fields up to date, and tell the sleepers whom that concerns. */
void tide_crew_publish(struct tide_pool *pool);

/* Start workers until they are enough for the tasks held and at least @least, or one fails. */
int tide_crew_staff(struct tide_pool *pool, unsigned int least);

/* These take it. */

/* Call after a task has ended, before going off to anything but another task. */
void tide_crew_settle(struct tide_pool *pool);

/* After a failed start, take up the pool's present hooks, since the old may never succeed. */
void tide_crew_renew_hooks(struct tide_worker *worker);

/* Record what the start hook returned. */
enum tide_attempt tide_crew_report_start(struct tide_worker *worker, int err);

/* Leave if surplus, failing, or idle for too long, provided that the rest are enough. */
bool tide_crew_retire(struct tide_worker *worker, int64_t idle_for);

/* Leave in favour of a new thread. */
enum tide_attempt tide_crew_replace(struct tide_worker *worker);

bool tide_crew_all_failing(struct tide_pool *pool);

/* The last that a thread which has left does with the pool. */
void tide_crew_exit(struct tide_pool *pool);

#endif
