/* SPDX-License-Identifier: MIT */
/*
 * A pool's beginning and end. It ends in these steps:
 *
 * 1. Shutdown closes the gate, which turns away every later submit and wakes the blocked ones. To
 *    abandon, it also drops what is queued, and workers drop what late submits push after that.
 * 2. Whoever frees the last place makes every worker surplus. They run their stop hooks and exit.
 * 3. Whoever finds no worker and no task left marks the pool as terminated.
 * 4. Destroy joins the last thread, waits out the calls that are still in the pool, and frees it.
 */
#include "pool/configure.h"
#include "workers/life.h"
#include "workers/start.h"

static int read_settings(struct tide_pool *pool, const struct tide_config *config)
{
	const struct tide_config defaults = TIDE_CONFIG_INIT;
	struct tide_config *given = &pool->settings.given;
	int err = tide_config_read(given, config ? config : &defaults);

	if (err)
		return err;
	tide_workers_init(&pool->workers, given->inherit_signals);
	pool->settings.cpus = tide_pool_usable_cpus(pool);
	return tide_settings_resolve(&pool->settings);
}

static void connect_parts(struct tide_pool *pool)
{
	struct tide_runner_setup runner = {
		.owner = pool->owner,
		.gate = &pool->gate,
		.demand = &pool->demand,
		.scheduler = &pool->scheduler,
		.workers = &pool->workers,
	};
	struct tide_workers_setup workers = {
		.owner = pool->owner,
		.demand = &pool->demand,
		.name = pool->name,
		.thread_main = tide_worker_main,
		.runner = &pool->runner,
	};

	pool->guard = pool->owner->guard;
	tide_gate_init(&pool->gate, 0);
	tide_demand_init(&pool->demand, &pool->gate);
	tide_workers_connect(&pool->workers, &workers);
	tide_runner_init(&pool->runner, &runner, &pool->settings.given);
}

static int pool_init(struct tide_pool *pool, const struct tide_config *config)
{
	int err = read_settings(pool, config);

	if (err)
		return err;
	pool->settings.given.name = pool->name = strdup(pool->settings.given.name);
	if (!pool->name)
		return -ENOMEM;
	pool->owner = tide_owner_create(pool);
	if (!pool->owner)
		goto free_name;
	if (tide_scheduler_init(&pool->scheduler))
		goto release_owner;
	if (tide_intake_init(&pool->intake, pool->owner, &pool->scheduler.ages))
		goto destroy_scheduler;

	connect_parts(pool);
	tide_lock(&pool->lock);
	tide_pool_apply_settings(pool);
	tide_unlock(&pool->lock);
	return 0;

destroy_scheduler:
	tide_scheduler_destroy(&pool->scheduler);
release_owner:
	tide_owner_release(pool->owner);
free_name:
	free(pool->name);
	return -ENOMEM;
}

int tide_pool_create(struct tide_pool **pool, const struct tide_config *config)
{
	struct tide_pool *made;
	int err;

	if (!pool)
		return tide_refuse("pool is NULL");
	*pool = NULL;
	made = tide_alloc_lines(sizeof(*made));
	if (!made)
		return -ENOMEM;
	err = pool_init(made, config);
	if (err)
		free(made);
	else
		*pool = made;
	return err;
}

static void pool_close(struct tide_pool *pool, bool abandon)
{
	tide_lock(&pool->lock);
	tide_gate_close(&pool->gate);
	tide_race("pool: closed, not stopping");
	if (abandon)
		tide_runner_start_abandoning(&pool->runner);
	tide_workers_stop(&pool->workers);
	tide_unlock(&pool->lock);
}

int tide_pool_shutdown(struct tide_pool *pool, enum tide_shutdown how)
{
	int err = tide_pool_check(pool);
	bool nested;

	if (err)
		return err;
	if (how != TIDE_DRAIN && how != TIDE_ABANDON)
		return tide_refuse("how (%d) is no enum tide_shutdown", (int)how);

	/* Drop callbacks that each dropped the next task would recurse through the whole queue. */
	nested = tide_owner_is_abandoning(pool->owner) && tide_inside_drop(pool->owner);

	tide_pool_get(pool);
	pool_close(pool, how == TIDE_ABANDON);
	if (how == TIDE_DRAIN)
		tide_workers_retry(&pool->workers);
	else if (!nested)
		tide_runner_abandon_queued(&pool->runner);
	tide_pool_put(pool);
	return 0;
}

int tide_pool_destroy(struct tide_pool *pool)
{
	int err;

	if (!pool)
		return 0;
	err = tide_pool_check_outside(pool);
	if (err)
		return err;

	pool_close(pool, false);
	tide_pool_wait_terminated(pool, TIDE_FOREVER);
	tide_workers_destroy(&pool->workers);
	tide_owner_disown(pool->owner);

	tide_scheduler_destroy(&pool->scheduler);
	tide_intake_destroy(&pool->intake);
	tide_owner_release(pool->owner);
	free(pool->name);
	free(pool);
	return 0;
}
