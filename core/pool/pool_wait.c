/* SPDX-License-Identifier: MIT */
/* The calls that wait for a pool as a whole. */
#include "pool/pool.h"
#include "pool/wait_plan.h"
#include "workers/pause.h"
#include "workers/start.h"

static int wait_for(struct tide_pool *pool, bool (*is_over)(struct tide_workers *workers),
		    int64_t timeout)
{
	struct tide_wait_plan plan = tide_plan_wait(timeout);
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	tide_pool_get(pool);
	do {
		tide_plan_spell(&plan, tide_runner_retry_starts(&pool->runner) != 0);
		err = tide_workers_sleep(&pool->workers, is_over, plan.until, !plan.failing);
	} while (tide_plan_goes_on(&plan, err));
	tide_pool_put(pool);
	return err;
}

int tide_pool_wait_idle(struct tide_pool *pool, int64_t timeout)
{
	return wait_for(pool, tide_workers_are_idle, timeout);
}

int tide_pool_wait_terminated(struct tide_pool *pool, int64_t timeout)
{
	return wait_for(pool, tide_workers_have_terminated, timeout);
}

int tide_pool_wait_paused(struct tide_pool *pool, int64_t timeout)
{
	int64_t deadline = tide_deadline(timeout);
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	tide_pool_get(pool);
	/* The sleep may have been ended by a resume, and another pause have followed that. */
	do {
		err = tide_workers_sleep(&pool->workers, tide_pause_is_settled, deadline, false);
		if (!err && !tide_scheduler_is_paused(&pool->scheduler))
			err = tide_refuse("the pool is not paused");
	} while (!err && !tide_pause_nothing_runs(&pool->workers));
	tide_pool_put(pool);
	return err;
}

int tide_pool_prestart(struct tide_pool *pool)
{
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	tide_pool_get(pool);
	err = tide_workers_prestart(&pool->workers);
	tide_pool_put(pool);
	return err;
}
