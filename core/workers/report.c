/* SPDX-License-Identifier: MIT */
#include "workers/report.h"

#include "base/sizes.h"

#define worker_of(pointer) tide_container_of(pointer, struct tide_worker, link)

static void read_load(struct tide_workers *workers, struct tide_stats *stats)
{
	struct tide_demand *demand = workers->setup.demand;
	size_t capacity = workers->settings.limits.capacity;
	struct tide_load load = tide_demand_count(demand);

	/* A place that is changing hands is in the load twice. */
	load.places = tide_least(load.places, tide_gate_held(demand->gate));
	stats->active = (unsigned int)tide_least(stats->threads, tide_load_total(load));
	stats->queued = load.places - tide_excess(stats->active, load.callbacks);
	stats->queue_capacity = capacity;
	stats->queue_remaining =
		capacity == TIDE_UNBOUNDED ? TIDE_UNBOUNDED : tide_excess(capacity, stats->queued);
}

void tide_workers_read_stats(struct tide_workers *workers, struct tide_stats *stats)
{
	tide_lock(&workers->lock);
	stats->state = atomic_load(&workers->pool_state);
	stats->core_threads = workers->settings.limits.core;
	stats->max_threads = workers->settings.limits.max;
	stats->threads = tide_workers_count(workers);
	stats->peak_threads = workers->peak;
	stats->threads_started = workers->started;
	stats->threads_retired = workers->started - stats->threads;
	stats->thread_failures = workers->failures;
	/* Before the outcomes, so that a task that is no longer held has its outcome counted. */
	read_load(workers, stats);
	stats->completed = workers->completed;
	for_each_link(link, &workers->list)
		stats->completed += atomic_load(&worker_of(link)->completed);
	tide_unlock(&workers->lock);
}

static struct tide_worker_info describe(struct tide_worker *worker)
{
	struct tide_worker_info info = TIDE_WORKER_INFO_INIT;
	struct tide_item call = { 0 };
	int64_t since = tide_stopwatch_read(&worker->stopwatch, &call);

	tide_assert_locked(&worker->workers->lock);
	info.running_for = since ? tide_now() - since : 0;
	info.fn = call.fn;
	info.arg = call.arg;
	info.number = worker->number;
	return info;
}

void tide_workers_read_timing(struct tide_workers *workers, struct tide_timing *timing)
{
	tide_lock(&workers->lock);
	timing->wait = workers->wait;
	timing->run = workers->run;
	for_each_link(link, &workers->list) {
		struct tide_worker *worker = worker_of(link);
		int64_t running_for = describe(worker).running_for;

		if (running_for > timing->longest_running)
			timing->longest_running = running_for;
		tide_tally_merge(&timing->wait, &worker->stopwatch.wait);
		tide_tally_merge(&timing->run, &worker->stopwatch.run);
	}
	tide_unlock(&workers->lock);
}

void tide_workers_describe(struct tide_workers *workers,
			   void (*visit)(const struct tide_worker_info *info, void *context),
			   void *context)
{
	tide_lock(&workers->lock);
	for_each_link(link, &workers->list) {
		struct tide_worker_info info = describe(worker_of(link));

		visit(&info, context);
	}
	tide_unlock(&workers->lock);
}
