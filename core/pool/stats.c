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

struct worker_array {
	struct tide_worker_info *elements;
	size_t room, found;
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

/* The caller's elements may be larger than ours, and the first tells their size. */
static void write_element(const struct tide_worker_info *info, void *context)
{
	struct worker_array *array = context;
	size_t index = array->found++;
	size_t *element;

	if (index >= array->room)
		return;
	element = (size_t *)array->elements + index * (array->elements->size / sizeof(size_t));
	*element = array->elements->size;
	tide_abi_write(&worker_info_layout, element, info);
}

int tide_pool_workers(struct tide_pool *pool, struct tide_worker_info *workers, size_t *count)
{
	struct worker_array array = { .elements = workers };
	int err = tide_pool_check(pool);

	if (err)
		return err;
	if (!count)
		return tide_refuse("count is NULL");
	array.room = *count;
	if (array.room)
		err = tide_abi_check(&worker_info_layout, workers);
	if (err)
		return err;
	tide_workers_describe(&pool->workers, write_element, &array);
	*count = array.found;
	return 0;
}
