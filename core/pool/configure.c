/* SPDX-License-Identifier: MIT */
#include "pool/configure.h"

#include "task/job.h"
#include "workers/workers.h"

void tide_pool_apply_settings(struct tide_pool *pool)
{
	const struct tide_config *config = &pool->settings.given;
	size_t limit = tide_settings_limit(&pool->settings);

	atomic_store(&pool->queue_timeout, config->queue_timeout);
	atomic_store(&pool->timing, config->timing);
	atomic_store(&pool->queues_bare, !config->timing && config->queue_timeout == TIDE_FOREVER);
	atomic_store(&pool->runs_bare, !config->timing && !config->before_task &&
					       !config->after_task &&
					       !atomic_load(&pool->abandoning));
	/* Before the count of tasks, so that a submit which that misses sees the change. */
	tide_crew_publish(pool);
	tide_race("pool: new crew, old limit");
	tide_channel_set_limit(&pool->channel, limit);
	/* A thread that cannot be created is counted, and the change stands. */
	tide_crew_staff(pool, 0);
	tide_records_fit(pool->records, limit);
}

static int change(struct tide_pool *pool, const struct tide_config *config, uint64_t fields,
		  bool dry_run)
{
	struct tide_settings settings;
	int err;

	tide_lock(&pool->lock);
	settings = pool->settings;
	err = tide_settings_merge(&settings, config, fields);
	if (!err)
		err = tide_settings_resolve(&settings);
	if (!err && !dry_run) {
		pool->settings = settings;
		tide_pool_apply_settings(pool);
	}
	tide_unlock(&pool->lock);
	return err;
}

static int read_and_change(struct tide_pool *pool, const struct tide_config *config,
			   uint64_t fields, bool dry_run)
{
	struct tide_config ours;
	int err = tide_pool_check(pool);

	if (!err)
		err = tide_config_read(&ours, config);
	return err ? err : change(pool, &ours, fields, dry_run);
}

int tide_pool_configure(struct tide_pool *pool, const struct tide_config *config, uint64_t fields)
{
	return read_and_change(pool, config, fields, false);
}

int tide_pool_check_config(struct tide_pool *pool, const struct tide_config *config,
			   uint64_t fields)
{
	return read_and_change(pool, config, fields, true);
}

int tide_pool_resize(struct tide_pool *pool, unsigned int core_threads, unsigned int max_threads,
		     size_t queue_capacity)
{
	struct tide_config config = {
		.core_threads = core_threads,
		.max_threads = max_threads,
		.queue_capacity = queue_capacity,
	};
	int err = tide_pool_check(pool);

	if (err)
		return err;
	return change(pool, &config,
		      TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS | TIDE_SET_QUEUE_CAPACITY,
		      false);
}

int tide_pool_get_config(struct tide_pool *pool, struct tide_config *config)
{
	int err = tide_pool_check(pool);

	if (err)
		return err;
	tide_lock(&pool->lock);
	err = tide_sized_write(&tide_config_layout, config, &pool->settings.given);
	tide_unlock(&pool->lock);
	return err;
}

int tide_pool_trim(struct tide_pool *pool)
{
	int err = tide_pool_check(pool);
	unsigned int keep;
	size_t held;

	if (err)
		return err;
	tide_lock(&pool->lock);
	held = tide_gate_held(&pool->channel.gate);
	keep = pool->crew.threads;
	while (keep && held <= tide_settings_enough_for(&pool->settings, keep - 1))
		keep--;
	pool->crew.trim_to = keep;
	tide_crew_publish(pool);
	tide_unlock(&pool->lock);
	return 0;
}
