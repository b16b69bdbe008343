/* SPDX-License-Identifier: MIT */
/* A pool's beginning and end. */
#include "pool/configure.h"
#include "workers/runner.h"
#include "workers/workers.h"

static int read_settings(struct tide_pool *pool, const struct tide_config *config)
{
	const struct tide_config defaults = TIDE_CONFIG_INIT;
	struct tide_settings *settings = &pool->settings;
	int err = tide_config_read(&settings->given, config ? config : &defaults);

	if (err)
		return err;
	tide_affinity_get(&pool->affinity);
	settings->cpus = tide_usable_cpus(&pool->affinity);
	return tide_settings_resolve(settings);
}

static int pool_init(struct tide_pool *pool, const struct tide_config *config)
{
	struct tide_config *given = &pool->settings.given;
	int err = read_settings(pool, config);

	if (err)
		return err;
	pool->name = strdup(given->name);
	if (!pool->name)
		return -ENOMEM;
	given->name = pool->name;
	err = tide_channel_init(&pool->channel, tide_settings_limit(&pool->settings));
	if (err)
		goto free_name;
	pool->records = tide_records_create(pool);
	if (!pool->records) {
		err = -ENOMEM;
		goto destroy_channel;
	}

	pool->context = given->context;
	pool->before_task = given->before_task;
	pool->after_task = given->after_task;
	pool->on_drop = given->on_drop;
	tide_list_init(&pool->waiting.records);
	tide_waitlist_init(&pool->watchers, 0);
	tide_list_init(&pool->crew.workers);
	tide_pool_apply_settings(pool);
	return 0;

destroy_channel:
	tide_channel_destroy(&pool->channel);
free_name:
	free(pool->name);
	return err;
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
	if (tide_pool_is_running(pool)) {
		tide_gate_close(&pool->channel.gate);
		tide_race("pool: closed, not stopping");
		/* Pairs with tide_crew_settle(): it sees this, or we see its task gone. */
		atomic_store(&pool->state, TIDE_STOPPING);
	}
	if (abandon)
		atomic_store(&pool->abandoning, true);
	tide_pool_apply_settings(pool);
	tide_unlock(&pool->lock);
	tide_waitlist_poke(&pool->watchers, SIZE_MAX);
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
	nested = atomic_load(&pool->abandoning) && tide_inside_drop_of(pool);

	tide_guest_arrive(&pool->channel);
	pool_close(pool, how == TIDE_ABANDON);
	if (how == TIDE_ABANDON && !nested) {
		/* Workers drop what submits that are already through the gate push later. */
		tide_task_abandon_queued(pool);
		tide_crew_settle(pool);
	}
	tide_guest_depart(&pool->channel);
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
	if (pool->crew.has_last)
		tide_thread_join(pool->crew.last);
	tide_guests_wait(&pool->channel);

	/* Only dead items can be left, and this buries them. */
	tide_task_abandon_queued(pool);
	tide_records_close(pool->records);
	tide_channel_destroy(&pool->channel);
	free(pool->name);
	free(pool);
	return 0;
}
