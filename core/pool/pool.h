/* SPDX-License-Identifier: MIT */
/*
 * A pool is its parts. Each has its own functions, and says what protects its fields. The files of
 * this folder are the public calls, which take the parts through those functions in turn.
 */
#ifndef TIDE_POOL_H
#define TIDE_POOL_H

#include <tidepool.h>

#include "base/error.h"
#include "pool/intake.h"
#include "pool/policy.h"
#include "pool/settings.h"
#include "pool/submit_counts.h"
#include "sched/teams.h"
#include "workers/timekeeper.h"

struct tide_pool {
	TIDE_OWN_LINE struct tide_fork_guard guard; /* constant: the owner's, one load nearer */
	struct tide_owner *owner;		    /* constant */
	struct tide_intake intake;

	/* Whether a task fits. */
	struct tide_gate gate;
	struct tide_policies policies;
	struct tide_submit_counts counts;

	/* Which task is next. */
	struct tide_scheduler scheduler;
	struct tide_parking parking;
	struct tide_works works;
	struct tide_teams teams;

	/* Who runs it. */
	struct tide_demand demand;
	struct tide_workers workers;
	struct tide_runner runner;
	struct tide_timekeeper timekeeper;

	/* Makes a change of settings, or a shutdown, one step for readers and for each other. */
	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_settings settings; /* under the lock */
	char *name;		       /* constant */
	bool is_default;	       /* constant */
	char warning[127];	       /* constant: why TIDEPOOL_THREADS was ignored, or empty */
};

/* What every public call checks first. */
static inline int tide_pool_check(struct tide_pool *pool)
{
	if (tide_unlikely(!pool)) {
		tide_refuse("pool is NULL");
		return -EINVAL;
	}
	return tide_unlikely(tide_forked(&pool->guard)) ? -ECHILD : 0;
}

/* The same, for calls that lead to tasks, which then see what the caller has done. */
static inline int tide_pool_check_to_publish(struct tide_pool *pool)
{
	int err = tide_pool_check(pool);

	if (tide_likely(!err))
		tide_sanitizer_release(pool->owner);
	return err;
}

/* The same, for calls that wait for the pool's tasks and hooks, and so cannot be among them. */
static inline int tide_pool_check_outside(struct tide_pool *pool)
{
	int err = tide_pool_check(pool);

	return !err && tide_inside_pool(pool->owner) ? -EDEADLK : err;
}

/* Around a call that blocks, or whose effect may prompt another thread to destroy the pool. */
static inline void tide_pool_get(struct tide_pool *pool)
{
	tide_ref_get(&pool->owner->calls);
}

static inline void tide_pool_put(struct tide_pool *pool)
{
	tide_ref_put(&pool->owner->calls);
}

#endif
