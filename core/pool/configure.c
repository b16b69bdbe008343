/* SPDX-License-Identifier: MIT */
#include "pool/configure.h"

#include "base/quota.h"
#include "base/sizes.h"
#include "workers/retire.h"
#include "workers/wake.h"

static void configure_workers(struct tide_pool *pool, bool takes_help)
{
	const struct tide_config *config = &pool->settings.given;
	int64_t spin = tide_spin_on(pool->settings.affinity_cpus, config->spin);
	struct tide_worker_settings settings = {
		.limits.core = pool->settings.core,
		.limits.max = pool->settings.max,
		.limits.capacity = config->queue_capacity,
		.limits.threads_first = config->growth == TIDE_THREADS_FIRST,
		.keep_alive = config->keep_alive,
		.core_timeout = config->core_timeout,
		.stack_size = config->stack_size,
		.hooks = { config->on_thread_start, config->on_thread_stop },
	};

	settings.width = tide_call_width(
		&settings.limits,
		(unsigned int)tide_least(pool->settings.cpus,
					 tide_settings_most_running(&pool->settings)));
	tide_teams_configure(&pool->teams, takes_help ? settings.width : 1);
	if (spin != atomic_load(&pool->owner->spin))
		atomic_store(&pool->owner->spin, spin);
	tide_workers_configure(&pool->workers, &settings);
}

static void configure_admission(struct tide_pool *pool, size_t places)
{
	const struct tide_config *config = &pool->settings.given;
	struct tide_policy policy = {
		.overflow = config->overflow,
		.block_timeout = config->block_timeout,
		.has_queue = config->queue_capacity > 0,
		.hook = config->on_overflow,
	};

	tide_policy_set(&pool->policies, &pool->gate, places,
			tide_size_add(places, config->high_reserve), &policy);
}

/* Admission comes last, so that a task which only the new limit lets in meets the new settings. */
void tide_pool_apply_settings(struct tide_pool *pool)
{
	size_t places = tide_settings_places(&pool->settings);
	bool resized = places != tide_gate_limit(&pool->gate);
	bool stopping = tide_workers_are_stopping(&pool->workers);
	bool paused = pool->settings.given.paused && !stopping;

	tide_assert_locked(&pool->lock);
	tide_quota_watch_set(&pool->workers.quota, pool->settings.given.core_threads == TIDE_AUTO);
	tide_intake_configure(&pool->intake, &pool->settings.given);
	tide_runner_configure(&pool->runner, pool->settings.given.timing, paused);
	configure_workers(pool, !paused && !stopping);
	configure_admission(pool, places);
	if (resized) {
		tide_scheduler_fit(&pool->scheduler, places);
		tide_intake_fit(&pool->intake, places);
	}
}

unsigned int tide_pool_usable_cpus(struct tide_pool *pool)
{
	return tide_cpus_within_quota(tide_workers_cpus(&pool->workers)).cpus;
}

static bool sets_auto(const struct tide_config *config, uint64_t fields)
{
	return ((fields & TIDE_SET_CORE_THREADS) && config->core_threads == TIDE_AUTO) ||
	       ((fields & TIDE_SET_MAX_THREADS) && config->max_threads == TIDE_AUTO);
}

/* From now on TIDE_AUTO stands for @cpus, unless that is 0. */
static int change_with_cpus(struct tide_pool *pool, const struct tide_config *config,
			    uint64_t fields, unsigned int cpus, bool dry_run)
{
	struct tide_settings settings;
	int err;

	tide_pool_get(pool);
	tide_lock(&pool->lock);
	settings = pool->settings;
	if (cpus)
		settings.cpus = cpus;
	err = tide_settings_merge(&settings, config, fields);
	if (!err)
		err = tide_settings_resolve(&settings);
	if (!err && !dry_run) {
		pool->settings = settings;
		tide_pool_apply_settings(pool);
	}
	tide_unlock(&pool->lock);
	/* The change stands even if a thread cannot be created. */
	if (!err && !dry_run)
		tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	tide_pool_put(pool);
	return err;
}

static int change(struct tide_pool *pool, const struct tide_config *config, uint64_t fields,
		  bool dry_run)
{
	unsigned int cpus = sets_auto(config, fields) ? tide_pool_usable_cpus(pool) : 0;

	return change_with_cpus(pool, config, fields, cpus, dry_run);
}

void tide_pool_follow_quota(struct tide_pool *pool)
{
	static const struct tide_config unchanged;
	int saved_errno = errno;
	struct tide_quota quota = tide_cpus_within_quota(tide_workers_cpus(&pool->workers));
	bool has_changed;

	tide_lock(&pool->lock);
	has_changed = quota.cpus != pool->settings.cpus;
	tide_unlock(&pool->lock);
	/* A process that is out of descriptors, or has entered a chroot, still has its quota. */
	if (has_changed && !quota.is_unsure)
		change_with_cpus(pool, &unchanged, 0, quota.cpus, false);
	errno = saved_errno;
}

static int read_and_change(struct tide_pool *pool, const struct tide_config *config,
			   uint64_t fields, bool dry_run)
{
	struct tide_config ours;
	int err = tide_pool_check_to_publish(pool);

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
	err = tide_abi_write(&tide_config_layout, config, &pool->settings.given);
	tide_unlock(&pool->lock);
	return err;
}

int tide_pool_trim(struct tide_pool *pool)
{
	int err = tide_pool_check(pool);

	if (err)
		return err;
	tide_pool_get(pool);
	tide_workers_trim(&pool->workers);
	tide_pool_put(pool);
	return 0;
}
