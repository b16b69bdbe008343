/* SPDX-License-Identifier: MIT */
/* The steps from a submit to a queued or parked task. */
#ifndef TIDE_ADMIT_H
#define TIDE_ADMIT_H

#include "pool/pool.h"
#include "workers/start.h"

/*
 * Set the request's tenant, if its task names or inherits one. Returns 0 or -ENOMEM. If it has set one,
 * it holds a reference to that and to the pool, until the second call.
 */
int tide_admit_find_tenant(struct tide_pool *pool, struct tide_request *request);
void tide_admit_put_tenant(struct tide_pool *pool, const struct tide_request *request);

/* Make what the pool makes at the first task of its kind. Returns 0, -ENOMEM or -ESHUTDOWN. */
int tide_admit_prepare(struct tide_pool *pool, const struct tide_request *request);

/*
 * As tide_gate_enter_for(), but it finds out whether the caller is an insider. On success, @parkable
 * of the tasks are counted as parked.
 */
int tide_admit_enter(struct tide_pool *pool, struct tide_need *need, size_t parkable);

/*
 * Queue or park an item that has a place. Returns 1 if a worker is to be signalled, or 0. With
 * -ENOMEM the item is still the caller's, for one of the two calls that follow.
 */
int tide_admit_enqueue(struct tide_pool *pool, struct tide_item item, int priority);

/* The same, for a job that needs parking. */
int tide_admit_park(struct tide_pool *pool, struct tide_large_job *large);

/* Undo tide_intake_accept(). */
void tide_admit_withdraw(struct tide_pool *pool, struct tide_item item,
			 const struct tide_request *request);

/* Drop an item that was accepted, but never queued or parked. */
void tide_admit_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		     bool placed);

/* For a task that has no job. */
static inline int tide_admit_push_plain(struct tide_pool *pool, struct tide_item item, int priority)
{
	return tide_store_put(tide_scheduler_store(&pool->scheduler, priority), item);
}

/* Each of the rest is its submit's last access to the pool. */

/* For places that have been counted as unused. */
void tide_admit_give_back(struct tide_pool *pool, size_t places);

/* Give back the places of a submit that has failed with @err, and return that. */
int tide_admit_fail(struct tide_pool *pool, size_t places, int err);

/* As tide_admit(), for a request that is yet to become an item. */
int tide_admit_request(struct tide_pool *pool, const struct tide_request *request);

/* For a plain task of normal priority. The push comes last, since it cannot be undone. */
static inline int tide_admit(struct tide_pool *pool, struct tide_item item)
{
	int err = tide_workers_provide(&pool->workers);

	if (tide_likely(!err))
		err = tide_admit_push_plain(pool, item, TIDE_PRIORITY_NORMAL);
	if (tide_unlikely(err))
		return tide_admit_fail(pool, 1, err);
	tide_workers_end_submit(&pool->workers, 1, true);
	return 0;
}

#endif
