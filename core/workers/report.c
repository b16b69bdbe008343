/* SPDX-License-Identifier: MIT */
#include "workers/report.h"

#include "base/sizes.h"
#include "workers/pause.h"

static void read_load(struct tide_workers *workers, struct tide_stats *stats)
{
	struct tide_demand *demand = workers->setup.demand;
	size_t capacity = workers->settings.limits.capacity;
	struct tide_load load = tide_demand_count(demand);
	uint64_t runs_ended = atomic_load(&demand->works->runs_ended);
	size_t work_running = (size_t)(atomic_load(&demand->works->runs_begun) - runs_ended);
	struct tide_spawn_counts spawns = tide_spawns_count(demand->spawns);
	size_t parked_spawns = atomic_load(&demand->spawns->parked);
	size_t active, free_hands, holding_places, in_places;

	/* A place that is changing hands is in the load twice. */
	load.places = tide_least(load.places, tide_gate_held(demand->gate));
	load.parked = tide_least(load.parked, load.places);
	active = tide_scheduler_is_paused(workers->setup.scheduler) ? tide_pause_count_busy(workers)
								    : stats->threads;
	active = tide_least(active, tide_load_ready(load));
	free_hands =
		tide_excess(active, load.callbacks + load.helpers + work_running + spawns.running);
	holding_places = tide_least(load.places - load.parked, free_hands);
	in_places = load.places - holding_places;
	stats->active = (unsigned int)active;
	stats->queued =
		in_places + tide_excess(spawns.ready, free_hands - holding_places) + parked_spawns;
	stats->parked = load.parked + parked_spawns;
	stats->queue_capacity = capacity;
	stats->queue_remaining =
		capacity == TIDE_UNBOUNDED ? TIDE_UNBOUNDED : tide_excess(capacity, in_places);
}

void tide_workers_read_stats(struct tide_workers *workers, struct tide_stats *stats)
{
	tide_lock(&workers->lock);
	stats->state = atomic_load(&workers->pool_state);
	stats->core_threads = workers->settings.limits.core;
	stats->max_threads = workers->settings.limits.max;
	stats->threads = tide_workers_count(workers);
	stats->blocked_workers = workers->blocked;
	stats->peak_threads = workers->peak;
	stats->threads_started = workers->started;
	stats->threads_retired = workers->started - stats->threads;
	stats->thread_failures = workers->failures;
	/* Before the outcomes, so that a task that is no longer held has its outcome counted. */
	read_load(workers, stats);
	stats->completed = workers->completed;
	for_each_link(link, &workers->list)
		stats->completed += atomic_load(&tide_worker_of(link)->completed);
	tide_unlock(&workers->lock);
}

static struct tide_worker_info describe(struct tide_worker *worker)
{
	struct tide_worker_info info = TIDE_WORKER_INFO_INIT;

	tide_assert_locked(&worker->workers->lock);
	tide_stopwatch_read(&worker->stopwatch, &info);
	info.tid = (size_t)worker->tid;
	info.number = worker->number;
	return info;
}

void tide_workers_read_timing(struct tide_workers *workers, struct tide_timing *timing)
{
	tide_lock(&workers->lock);
	timing->wait = workers->wait;
	timing->run = workers->run;
	for_each_link(link, &workers->list) {
		struct tide_worker *worker = tide_worker_of(link);
		int64_t running_for = describe(worker).running_for;

		if (running_for > timing->longest_running)
			timing->longest_running = running_for;
		tide_tally_merge(&timing->wait, &worker->stopwatch.wait);
		tide_tally_merge(&timing->run, &worker->stopwatch.run);
	}
	tide_unlock(&workers->lock);
}

size_t tide_workers_read_labels(struct tide_workers *workers,
				struct tide_label_info rows[TIDE_LABELS_SHOWN])
{
	size_t count;

	tide_lock(&workers->lock);
	count = tide_labels_read(&workers->labels, rows);
	for_each_link(link, &workers->list)
		tide_labels_read_own(&tide_worker_of(link)->stopwatch.labels, rows, count);
	tide_unlock(&workers->lock);
	return count;
}

void tide_workers_describe(struct tide_workers *workers,
			   void (*visit)(const struct tide_worker_info *info, void *context),
			   void *context)
{
	tide_lock(&workers->lock);
	for_each_link(link, &workers->list) {
		struct tide_worker_info info = describe(tide_worker_of(link));

		if (tide_worker_of(link)->state != TIDE_LEAVING)
			visit(&info, context);
	}
	tide_unlock(&workers->lock);
}
