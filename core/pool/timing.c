/* SPDX-License-Identifier: MIT */
/* Reading what the stopwatches have measured. */
#include "workers/workers.h"

static const struct tide_layout timing_layout = {
	.name = "timing",
	.size = sizeof(struct tide_timing),
	.least = sizeof(struct tide_timing),
};

static const struct tide_layout worker_info_layout = {
	.name = "workers[0]",
	.size = sizeof(struct tide_worker_info),
	.least = sizeof(struct tide_worker_info),
};

static int64_t age_of(int64_t since)
{
	return since ? tide_now() - since : 0;
}

static struct tide_worker_info describe(struct tide_worker *worker)
{
	struct tide_worker_info info = TIDE_WORKER_INFO_INIT;
	struct tide_item call = { 0 };

	info.running_for = age_of(tide_stopwatch_read(&worker->stopwatch, &call));
	info.fn = call.fn;
	info.arg = call.arg;
	info.number = worker->number;
	return info;
}

int tide_pool_timing(struct tide_pool *pool, struct tide_timing *timing)
{
	struct tide_timing ours = TIDE_TIMING_INIT;
	int err = tide_pool_check(pool);
	struct tide_worker *worker;

	if (err)
		return err;
	ours.oldest_queued = age_of(tide_waiting_oldest(&pool->waiting));
	tide_lock(&pool->lock);
	ours.wait = pool->crew.wait;
	ours.run = pool->crew.run;
	for_each_worker(worker, pool) {
		int64_t running_for = describe(worker).running_for;

		if (running_for > ours.longest_running)
			ours.longest_running = running_for;
		tide_tally_merge(&ours.wait, &worker->stopwatch.wait);
		tide_tally_merge(&ours.run, &worker->stopwatch.run);
	}
	tide_unlock(&pool->lock);
	return tide_sized_write(&timing_layout, timing, &ours);
}

/* The caller's elements may be larger than ours, and the first tells their size. */
static void write_element(struct tide_worker_info *workers, size_t index,
			  struct tide_worker_info info)
{
	size_t *element = (size_t *)workers + index * (workers->size / sizeof(size_t));

	*element = workers->size;
	tide_sized_write(&worker_info_layout, element, &info);
}

int tide_pool_workers(struct tide_pool *pool, struct tide_worker_info *workers, size_t *count)
{
	int err = tide_pool_check(pool);
	struct tide_worker *worker;
	size_t found = 0;

	if (err)
		return err;
	if (!count)
		return tide_refuse("count is NULL");
	if (*count)
		err = tide_sized_check(&worker_info_layout, workers);
	if (err)
		return err;

	tide_lock(&pool->lock);
	for_each_worker(worker, pool) {
		if (found < *count)
			write_element(workers, found, describe(worker));
		found++;
	}
	tide_unlock(&pool->lock);
	*count = found;
	return 0;
}
