/* SPDX-License-Identifier: MIT */
/* The calls that wait for a pool as a whole. */
#include "pool/pool.h"
#include "workers/pause.h"
#include "workers/retry.h"
#include "workers/start.h"

struct pool_wait {
	struct tide_wait wait;
	bool (*is_over)(struct tide_workers *workers);
	uint32_t alerts_seen;
};

static struct tide_blockage on_pool(struct tide_pool *pool)
{
	return (struct tide_blockage){ .on = TIDE_ON_POOL, .object = pool };
}

static int sleep_on_pool(struct tide_wait *wait, int64_t deadline)
{
	struct pool_wait *whole = tide_container_of(wait, struct pool_wait, wait);
	struct tide_workers *workers = &wait->owner->pool->workers;

	if (whole->is_over(workers))
		return 0;
	if (deadline)
		tide_wait_block(wait);
	return tide_workers_sleep(workers, whole->is_over, deadline, &whole->alerts_seen);
}

static int wait_for(struct tide_pool *pool, bool (*is_over)(struct tide_workers *workers),
		    int64_t timeout)
{
	struct pool_wait whole = { .wait.sleep = sleep_on_pool, .is_over = is_over };
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	whole.wait.owner = pool->owner;
	whole.wait.why = on_pool(pool);
	tide_pool_get(pool);
	err = tide_wait(&whole.wait, timeout);
	if (!err) {
		tide_sanitizer_acquire(&pool->gate);
		tide_sanitizer_acquire(&pool->scheduler.spawns);
	}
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
	struct tide_worker *blocked;

	if (err)
		return err;
	tide_pool_get(pool);
	blocked = deadline ? tide_block(on_pool(pool)) : NULL;
	/* The sleep may have been ended by a resume, and another pause have followed that. */
	do {
		err = tide_workers_sleep(&pool->workers, tide_pause_is_settled, deadline, NULL);
		if (!err && !tide_scheduler_is_paused(&pool->scheduler))
			err = tide_refuse("the pool is not paused");
	} while (!err && !tide_pause_nothing_runs(&pool->workers));
	tide_unblock(blocked);
	if (!err)
		tide_sanitizer_acquire(&pool->gate);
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
	tide_sanitizer_acquire(&pool->gate);
	tide_pool_put(pool);
	return err;
}
