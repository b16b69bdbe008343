/* SPDX-License-Identifier: MIT */
/*
 * A pool's beginning and end. It ends in these steps:
 *
 * 1. Shutdown closes the gate, which turns away later submits and wakes the blocked ones. A quiesce
 *    leaves it open to the pool's own tasks. A drain drops what is delayed. To abandon, it drops all
 *    that is parked or queued, and workers drop what late submits push after that.
 * 2. Whoever ends the last task makes every worker surplus. They run their stop hooks and exit.
 * 3. Whoever finds no worker and no task left marks the pool as terminated.
 * 4. Destroy joins the last worker, waits out the calls that are still in the pool, stops the
 *    timekeeper, and frees it all.
 */
#include "pool/lifetime.h"

#include "base/thread.h"
#include "pool/configure.h"
#include "pool/groups.h"
#include "workers/drops.h"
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
	if (pool->is_default)
		tide_attributes_of_process(&pool->workers.attributes);
	pool->settings.affinity_cpus = tide_workers_cpus(&pool->workers);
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
		.parking = &pool->parking,
		.works = &pool->works,
		.workers = &pool->workers,
	};
	struct tide_workers_setup workers = {
		.owner = pool->owner,
		.demand = &pool->demand,
		.scheduler = &pool->scheduler,
		.teams = &pool->teams,
		.name = pool->name,
		.thread_main = tide_worker_main,
		.runner = &pool->runner,
	};

	pool->guard = pool->owner->guard;
	pool->owner->runner = &pool->runner;
	tide_gate_init(&pool->gate, 0, &pool->owner->spin);
	tide_parking_init(&pool->parking, &pool->scheduler, &pool->timekeeper.alarm,
			  &tide_parked_follower);
	tide_works_init(&pool->works, &pool->parking);
	tide_demand_init(&pool->demand, &pool->gate, &pool->parking, &pool->works);
	tide_workers_connect(&pool->workers, &workers);
	tide_quota_watch_init(&pool->workers.quota, pool, tide_pool_follow_quota);
	tide_runner_init(&pool->runner, &runner, &pool->settings.given);
	tide_timekeeper_init(&pool->timekeeper, &pool->runner);
}

int tide_pool_init(struct tide_pool *pool, const struct tide_config *config)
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
	if (tide_intake_init(&pool->intake, pool->owner))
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
	err = tide_pool_init(made, config);
	if (err)
		free(made);
	else
		*pool = made;
	return err;
}

/* It only ever goes further, so a milder way after a harsher one changes nothing. */
static void pool_close(struct tide_pool *pool, enum tide_shutdown how, struct tide_list *abandoned)
{
	tide_lock(&pool->lock);
	tide_gate_close(&pool->gate, how != TIDE_QUIESCE);
	tide_works_close(&pool->works);
	tide_race("pool: closed, not stopping");
	if (how == TIDE_ABANDON)
		tide_runner_start_abandoning(&pool->runner);
	if (how != TIDE_QUIESCE)
		tide_parking_close(&pool->parking,
				   how == TIDE_DRAIN ? TIDE_PARKING_NO_DELAYS : TIDE_PARKING_CLOSED,
				   abandoned);
	tide_runner_configure(&pool->runner, pool->settings.given.timing, false);
	tide_teams_configure(&pool->teams, 1);
	tide_workers_stop(&pool->workers);
	tide_unlock(&pool->lock);
}

static void shut_down(struct tide_pool *pool, enum tide_shutdown how)
{
	/* Drop callbacks that each dropped the next task would recurse through the whole queue. */
	bool nested = tide_owner_is_abandoning(pool->owner) && tide_inside_drop(pool->owner);
	struct tide_drops abandoned;

	tide_drops_init(&abandoned, &pool->runner, TIDE_ABANDONED);
	pool_close(pool, how, &abandoned.jobs);
	tide_drops_set_aside(&abandoned);
	tide_drops_begin(&abandoned);
	if (how == TIDE_ABANDON) {
		tide_call_stop_hooks(pool->owner, NULL);
		if (!nested)
			tide_runner_abandon_queued(&pool->runner);
	}
	/* It may have been paused. */
	tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	tide_drops_finish(&abandoned);
}

static int refuse_to_end_default(void)
{
	return tide_fail(-EPERM,
			 "the default pool is shared, and cannot be shut down or destroyed");
}

int tide_pool_shutdown(struct tide_pool *pool, enum tide_shutdown how)
{
	int err = tide_pool_check_to_publish(pool);

	if (err)
		return err;
	if (pool->is_default)
		return refuse_to_end_default();
	if (how != TIDE_DRAIN && how != TIDE_ABANDON && how != TIDE_QUIESCE)
		return tide_refuse("how (%d) is no enum tide_shutdown", (int)how);
	tide_pool_get(pool);
	shut_down(pool, how);
	tide_pool_put(pool);
	return 0;
}

int tide_pool_destroy(struct tide_pool *pool)
{
	int err;

	if (!pool)
		return 0;
	if (pool->is_default)
		return refuse_to_end_default();
	err = tide_pool_check_outside(pool);
	if (err)
		return err;

	if (!tide_gate_is_closed(&pool->gate))
		shut_down(pool, TIDE_DRAIN);
	tide_pool_wait_terminated(pool, TIDE_FOREVER);
	tide_workers_destroy(&pool->workers);
	tide_owner_disown(pool->owner);
	tide_timekeeper_stop(&pool->timekeeper);

	tide_labels_destroy(&pool->workers.labels);
	tide_teams_destroy(&pool->teams);
	tide_parking_destroy(&pool->parking);
	tide_scheduler_destroy(&pool->scheduler);
	tide_intake_destroy(&pool->intake);
	tide_owner_release(pool->owner);
	free(pool->name);
	free(pool);
	return 0;
}

static void *destroy_from_outside(void *pool)
{
	tide_sanitizer_acquire(pool);
	tide_pool_destroy(pool);
	return NULL;
}

void tide_pool_release(struct tide_pool *pool)
{
	pthread_t thread;

	if (tide_pool_destroy(pool) != -EDEADLK)
		return;
	if (!tide_gate_is_closed(&pool->gate))
		tide_pool_shutdown(pool, TIDE_DRAIN);
	tide_sanitizer_release(pool);
	if (!tide_thread_create(&thread, destroy_from_outside, pool, 0))
		pthread_detach(thread);
}
