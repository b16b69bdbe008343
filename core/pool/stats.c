/* SPDX-License-Identifier: MIT */
/* The public calls that read a pool's figures. */
#include "pool/pool.h"
#include "workers/report.h"

static const struct tide_layout stats_layout = {
	.name = "stats",
	.size = sizeof(struct tide_stats),
	.least = offsetof(struct tide_stats, accepted),
};

static const struct tide_layout timing_layout = {
	.name = "timing",
	.size = sizeof(struct tide_timing),
	.least = sizeof(struct tide_timing),
};

static const struct tide_layout worker_info_layout = {
	.name = "workers[0]",
	.size = sizeof(struct tide_worker_info),
	.least = offsetof(struct tide_worker_info, label),
};

static const struct tide_layout tenant_info_layout = {
	.name = "tenants[0]",
	.size = sizeof(struct tide_tenant_info),
	.least = sizeof(struct tide_tenant_info),
};

static const struct tide_layout label_info_layout = {
	.name = "labels[0]",
	.size = sizeof(struct tide_label_info),
	.least = sizeof(struct tide_label_info),
};

int tide_pool_stats(struct tide_pool *pool, struct tide_stats *stats)
{
	struct tide_stats ours = TIDE_STATS_INIT;
	int err = tide_pool_check(pool);

	if (err)
		return err;
	/* So that whoever reads a new size finds the gate resized too. */
	tide_lock(&pool->lock);
	tide_workers_read_stats(&pool->workers, &ours);
	tide_unlock(&pool->lock);
	/* Outcomes come first, so that they never add up to more than were accepted. */
	tide_runner_read_stats(&pool->runner, &ours);
	tide_submit_counts_read(&pool->counts, &pool->gate, &ours);
	ours.accepted +=
		tide_works_runs(&pool->works) + tide_spawns_count(&pool->scheduler.spawns).accepted;
	return tide_abi_write(&stats_layout, stats, &ours);
}

int tide_pool_timing(struct tide_pool *pool, struct tide_timing *timing)
{
	struct tide_timing ours = TIDE_TIMING_INIT;
	int err = tide_pool_check(pool);
	int64_t oldest_spawn;

	if (err)
		return err;
	ours.oldest_queued = tide_ages_oldest(&pool->scheduler.ages);
	oldest_spawn = tide_spawns_oldest(&pool->scheduler.spawns);
	if (oldest_spawn > ours.oldest_queued)
		ours.oldest_queued = oldest_spawn;
	tide_workers_read_timing(&pool->workers, &ours);
	return tide_abi_write(&timing_layout, timing, &ours);
}

static void write_worker(const struct tide_worker_info *info, void *array)
{
	tide_abi_array_add(array, info);
}

int tide_pool_workers(struct tide_pool *pool, struct tide_worker_info *workers, size_t *count)
{
	struct tide_abi_array array;
	int err = tide_pool_check(pool);

	if (!err)
		err = tide_abi_array_begin(&array, &worker_info_layout, workers, count);
	if (!err)
		tide_workers_describe(&pool->workers, write_worker, &array);
	return err;
}

int tide_pool_tenants(struct tide_pool *pool, struct tide_tenant_info *tenants, size_t *count)
{
	struct tide_tenant_info rows[TIDE_TENANTS_SHOWN];
	struct tide_abi_array array;
	int err = tide_pool_check(pool);
	size_t found;

	if (!err)
		err = tide_abi_array_begin(&array, &tenant_info_layout, tenants, count);
	if (err)
		return err;
	found = tide_tenants_describe(&pool->scheduler.tenants, rows);
	for (size_t i = 0; i < found; i++)
		tide_abi_array_add(&array, &rows[i]);
	return 0;
}

int tide_pool_labels(struct tide_pool *pool, struct tide_label_info *labels, size_t *count)
{
	struct tide_label_info rows[TIDE_LABELS_SHOWN];
	struct tide_abi_array array;
	int err = tide_pool_check(pool);
	size_t found;

	if (!err)
		err = tide_abi_array_begin(&array, &label_info_layout, labels, count);
	if (err)
		return err;
	found = tide_workers_read_labels(&pool->workers, rows);
	for (size_t i = 0; i < found; i++)
		tide_abi_array_add(&array, &rows[i]);
	return 0;
}
