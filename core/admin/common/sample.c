/* SPDX-License-Identifier: MIT */
#include "common/sample.h"

#include <stdlib.h>
#include <string.h>

#include "common/loop.h"

/* Workers that may start between counting them and listing them. */
#define SPARE_WORKERS 16

#define STAT(member) \
#member, offsetof(struct tide_stats, member), sizeof(((struct tide_stats *)0)->member)

const struct tide_figure tide_figures[] = {
	{ STAT(threads), "threads", "Workers, starting ones included." },
	{ STAT(core_threads), "core_threads", "Workers that stay when idle." },
	{ STAT(max_threads), "max_threads", "The most workers allowed." },
	{ STAT(peak_threads), "peak_threads", "The most workers there have been." },
	{ STAT(active), "active_threads", "Workers that have a task." },
	{ STAT(blocked_workers), "blocked_workers", "Workers whose task waits or blocks." },
	{ STAT(blocked_submitters), "blocked_submitters", "Submits waiting for room." },
	{ STAT(queued), "queued_tasks", "Tasks waiting to start, parked ones included." },
	{ STAT(parked), "parked_tasks", "Tasks held back by a delay, a key or a group." },
	{ STAT(accepted), "tasks_accepted_total", "Tasks accepted." },
	{ STAT(rejected), "tasks_rejected_total", "Submits that failed for lack of room." },
	{ STAT(overflowed), "tasks_overflowed_total", "Submits that found no room." },
	{ STAT(caller_ran), "tasks_caller_ran_total", "Tasks run inside their submit." },
	{ STAT(completed), NULL, NULL },
	{ STAT(discarded), NULL, NULL },
	{ STAT(cancelled), NULL, NULL },
	{ STAT(expired), NULL, NULL },
	{ STAT(abandoned), NULL, NULL },
	{ STAT(threads_started), "threads_started_total", "Workers created." },
	{ STAT(threads_retired), "threads_retired_total", "Workers that have left." },
	{ STAT(thread_failures), "thread_failures_total", "Failed attempts to start a worker." },
	{ 0 },
};

uint64_t tide_figure_read(const struct tide_figure *figure, const struct tide_stats *stats)
{
	union {
		uint32_t narrow;
		uint64_t wide;
	} field;

	memcpy(&field, (const char *)stats + figure->offset, figure->width);
	return figure->width == sizeof(field.narrow) ? field.narrow : field.wide;
}

static int64_t queue_usage(const struct tide_stats *stats)
{
	if (stats->queue_capacity == TIDE_UNBOUNDED)
		return 0;
	/* With no queue, count it as full when the next submit would find no room. */
	if (!stats->queue_capacity)
		return stats->active + stats->queued >= stats->max_threads ? TIDE_WHOLE : 0;
	return (int64_t)((uint64_t)stats->queued * TIDE_WHOLE / stats->queue_capacity);
}

static int64_t activity(const struct tide_stats *stats, enum tide_growth growth)
{
	int64_t possible = stats->max_threads;

	/* A queue that never fills never takes the pool beyond its core. */
	if (stats->queue_capacity == TIDE_UNBOUNDED && growth == TIDE_QUEUE_FIRST)
		possible = stats->core_threads ? stats->core_threads : 1;
	return stats->active < possible ? (int64_t)stats->active * TIDE_WHOLE / possible
					: TIDE_WHOLE;
}

void tide_sample_take(struct tide_sample *sample, struct tide_pool *pool, enum tide_growth growth)
{
	*sample = (struct tide_sample){
		.at = tide_uptime(),
		.stats = TIDE_STATS_INIT,
		.timing = TIDE_TIMING_INIT,
	};
	tide_pool_stats(pool, &sample->stats);
	tide_pool_timing(pool, &sample->timing);
	sample->queue_usage = queue_usage(&sample->stats);
	sample->activity = activity(&sample->stats, growth);
}

struct tide_worker_info *tide_workers_read(struct tide_pool *pool, size_t *count)
{
	struct tide_worker_info *workers;
	size_t room = 0;

	tide_pool_workers(pool, NULL, &room);
	*count = room += SPARE_WORKERS;
	workers = calloc(room, sizeof(*workers));
	if (!workers)
		return NULL;
	workers->size = sizeof(*workers);
	tide_pool_workers(pool, workers, count);
	if (*count > room)
		*count = room;
	return workers;
}

int64_t tide_percentile(const struct tide_histogram *before, const struct tide_histogram *after,
			unsigned int percent)
{
	double rank = (double)(after->count - before->count) * percent / 100;
	int64_t low = 0;

	if (after->count == before->count)
		return -1;
	for (size_t i = 0; i < TIDE_HISTOGRAM_BUCKETS - 1; i++) {
		double count = (double)(after->buckets[i] - before->buckets[i]);
		int64_t high = tide_histogram_bound(i);

		if (count > 0 && rank <= count)
			return low + (int64_t)((double)(high - low) * rank / count);
		rank -= count;
		low = high;
	}
	return low;
}

/* The highest bucket gives a bound, and what the lower ones cannot account for of the sum another. */
int64_t tide_longest_at_least(const struct tide_histogram *before,
			      const struct tide_histogram *after)
{
	size_t top = TIDE_HISTOGRAM_BUCKETS - 1;
	double rest = (double)(after->sum - before->sum);
	int64_t low, high;

	while (top && after->buckets[top] == before->buckets[top])
		top--;
	if (after->buckets[top] == before->buckets[top])
		return 0;
	for (size_t i = 0; i < top; i++)
		rest -= (double)(after->buckets[i] - before->buckets[i]) *
			(double)tide_histogram_bound(i);
	rest /= (double)(after->buckets[top] - before->buckets[top]);
	low = top ? tide_histogram_bound(top - 1) + 1 : 0;
	high = tide_histogram_bound(top);
	/* The sum is read apart from the buckets, and may already have a task that they lack. */
	return rest > (double)low && rest <= (double)high && rest < 0x1p62 ? (int64_t)rest : low;
}

int64_t tide_percentile_to_show(const struct tide_histogram *before,
				const struct tide_histogram *after, unsigned int percent)
{
	int64_t time = tide_percentile(before, after, percent);
	int64_t longest = tide_longest_at_least(before, after);

	return time < longest ? time : longest;
}

static json_t *stats_json(const struct tide_sample *sample)
{
	static const char *const states[] = { "running", "stopping", "terminated" };
	const struct tide_stats *stats = &sample->stats;
	json_t *capacity = stats->queue_capacity > PTRDIFF_MAX
				   ? json_null()
				   : json_integer((json_int_t)stats->queue_capacity);
	json_t *json = json_pack("{ss so sf sf}", "state", states[stats->state], "queue_capacity",
				 capacity, "queue_usage", (double)sample->queue_usage / TIDE_WHOLE,
				 "activity", (double)sample->activity / TIDE_WHOLE);

	for (const struct tide_figure *figure = tide_figures; figure->name; figure++)
		tide_json_put(&json, figure->name,
			      json_integer((json_int_t)tide_figure_read(figure, stats)));
	return json;
}

static json_t *histogram_json(const struct tide_histogram *all, const struct tide_histogram *before,
			      const struct tide_histogram *after)
{
	static const struct {
		const char *name;
		unsigned int percent;
	} percentiles[] = { { "p50", 50 }, { "p95", 95 }, { "p99", 99 } };
	json_t *json = json_pack("{sI sf}", "count", (json_int_t)all->count, "sum",
				 (double)all->sum / 1e9);

	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++) {
		int64_t time = tide_percentile_to_show(before, after, percentiles[i].percent);

		tide_json_put(&json, percentiles[i].name,
			      time < 0 ? json_null() : tide_json_seconds(time));
	}
	return json;
}

json_t *tide_sample_json(const struct tide_sample *sample, const struct tide_sample_pair *checks)
{
	const struct tide_timing *before = &checks->previous.timing,
				 *after = &checks->latest.timing;
	const struct tide_timing *timing = &sample->timing;

	return json_pack("{so s{so so so so}}", "stats", stats_json(sample), "timing",
			 "oldest_queued", tide_json_seconds(timing->oldest_queued),
			 "longest_running", tide_json_seconds(timing->longest_running), "wait",
			 histogram_json(&timing->wait, &before->wait, &after->wait), "run",
			 histogram_json(&timing->run, &before->run, &after->run));
}
