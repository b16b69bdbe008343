/* SPDX-License-Identifier: MIT */
/* Reading a pool's gauges and counters. */
#include "workers/workers.h"

static const struct tide_layout stats_layout = {
	.name = "stats",
	.size = sizeof(struct tide_stats),
	.least = offsetof(struct tide_stats, accepted),
};

static void read_crew(struct tide_pool *pool, struct tide_stats *stats)
{
	struct tide_crew *crew = &pool->crew;
	struct tide_worker *worker;

	stats->core_threads = pool->settings.core;
	stats->max_threads = pool->settings.max;
	stats->threads = crew->threads;
	stats->peak_threads = crew->peak;
	stats->threads_started = crew->started;
	stats->threads_retired = crew->started - crew->threads;
	stats->thread_failures = crew->failures;
	stats->completed = crew->completed;
	for_each_worker(worker, pool)
		stats->completed += atomic_load(&worker->frame.completed);
}

static void read_queue(struct tide_pool *pool, struct tide_stats *stats, size_t held)
{
	size_t capacity = pool->settings.given.queue_capacity;

	stats->queue_capacity = capacity;
	stats->active = held < stats->threads ? (unsigned int)held : stats->threads;
	stats->queued = held - stats->active;
	if (capacity == TIDE_UNBOUNDED)
		stats->queue_remaining = TIDE_UNBOUNDED;
	else if (capacity > stats->queued)
		stats->queue_remaining = capacity - stats->queued;
}

/* Outcomes are read first, so that they never add up to more than were accepted. */
static void read_counts(struct tide_pool *pool, struct tide_stats *stats)
{
	struct tide_counts *counts = &pool->counts;
	uint64_t refunded;

	stats->caller_ran = atomic_load(&counts->ended[TIDE_COMPLETED]);
	stats->completed += stats->caller_ran;
	stats->discarded = atomic_load(&counts->ended[TIDE_DISCARDED]);
	stats->cancelled = atomic_load(&counts->ended[TIDE_CANCELLED]);
	stats->expired = atomic_load(&counts->ended[TIDE_EXPIRED]);
	stats->abandoned = atomic_load(&counts->ended[TIDE_ABANDONED]);
	stats->rejected = atomic_load(&counts->rejected);
	stats->overflowed = atomic_load(&counts->overflowed);
	stats->blocked_submitters = atomic_load(&counts->blocked);
	refunded = atomic_load(&counts->refunded);
	stats->accepted =
		tide_gate_entries(&pool->channel.gate) - refunded + atomic_load(&counts->placeless);
}

int tide_pool_stats(struct tide_pool *pool, struct tide_stats *stats)
{
	struct tide_stats ours = TIDE_STATS_INIT;
	int err = tide_pool_check(pool);
	size_t held;

	if (err)
		return err;
	tide_lock(&pool->lock);
	ours.state = atomic_load(&pool->state);
	/* First, so that a task that is no longer held has its outcome counted. */
	held = tide_gate_held(&pool->channel.gate);
	read_crew(pool, &ours);
	read_queue(pool, &ours, held);
	read_counts(pool, &ours);
	tide_unlock(&pool->lock);
	return tide_sized_write(&stats_layout, stats, &ours);
}
