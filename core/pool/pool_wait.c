/* SPDX-License-Identifier: MIT */
/* The calls that wait for a pool as a whole. */
#include "workers/workers.h"

struct watch {
	struct tide_pool *pool;
	bool (*is_over)(struct tide_pool *pool);
	int64_t deadline;
	bool seen; /* idleness can pass, so the first sight of it counts */
};

static int64_t until_over(void *context)
{
	struct watch *watch = context;

	if (!watch->seen)
		watch->seen = watch->is_over(watch->pool);
	return watch->seen ? 0 : watch->deadline;
}

static int watch_for(struct tide_pool *pool, bool (*is_over)(struct tide_pool *pool),
		     int64_t timeout)
{
	struct watch watch = { pool, is_over, tide_deadline(timeout), false };

	if (!tide_has_passed(until_over(&watch)))
		tide_waitlist_wait(&pool->watchers, until_over, &watch);
	return watch.seen ? 0 : -ETIMEDOUT;
}

static int wait_for(struct tide_pool *pool, bool (*is_over)(struct tide_pool *pool),
		    int64_t timeout)
{
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	tide_guest_arrive(&pool->channel);
	/* Another chance for threads that could not be created. */
	tide_lock(&pool->lock);
	tide_crew_staff(pool, 0);
	tide_unlock(&pool->lock);
	err = watch_for(pool, is_over, timeout);
	tide_guest_depart(&pool->channel);
	return err;
}

int tide_pool_wait_idle(struct tide_pool *pool, int64_t timeout)
{
	return wait_for(pool, tide_pool_is_idle, timeout);
}

static bool is_terminated(struct tide_pool *pool)
{
	return atomic_load(&pool->state) == TIDE_TERMINATED;
}

int tide_pool_wait_terminated(struct tide_pool *pool, int64_t timeout)
{
	return wait_for(pool, is_terminated, timeout);
}

static bool none_is_starting(struct tide_pool *pool)
{
	bool none;

	tide_lock(&pool->lock);
	none = !pool->crew.starting;
	tide_unlock(&pool->lock);
	return none;
}

static int start_core(struct tide_pool *pool)
{
	struct tide_crew *crew = &pool->crew;
	uint64_t failures;
	int err;

	tide_lock(&pool->lock);
	failures = crew->failures;
	err = tide_pool_is_running(pool) ? tide_crew_staff(pool, pool->settings.core) : -ESHUTDOWN;
	tide_unlock(&pool->lock);
	if (err)
		return err;

	watch_for(pool, none_is_starting, TIDE_FOREVER);

	/* With no failure, a shortfall only means that workers have timed out or core has risen. */
	tide_lock(&pool->lock);
	if ((crew->failing || crew->failures != failures) &&
	    crew->threads - crew->failing < pool->settings.core)
		err = crew->last_error;
	tide_unlock(&pool->lock);
	return err;
}

int tide_pool_prestart(struct tide_pool *pool)
{
	int err = tide_pool_check_outside(pool);

	if (err)
		return err;
	tide_guest_arrive(&pool->channel);
	err = start_core(pool);
	tide_guest_depart(&pool->channel);
	return err;
}
