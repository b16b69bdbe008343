/* SPDX-License-Identifier: MIT */
#include "tuner/interval.h"

#include <math.h>

#include "common/sample.h"

/* Counters are read while tasks move between them, so a difference can dip below zero. */
static double rise(uint64_t before, uint64_t after)
{
	return fmax((double)(int64_t)(after - before), 0);
}

static double bucket_low(size_t bucket)
{
	return bucket ? tide_in_seconds(tide_histogram_bound(bucket - 1)) : 0;
}

static double bucket_width(size_t bucket)
{
	if (tide_histogram_bound(bucket) == TIDE_FOREVER)
		return 0;
	return tide_in_seconds(tide_histogram_bound(bucket)) - bucket_low(bucket);
}

static double spread(const struct tide_histogram *before, const struct tide_histogram *after)
{
	double total = 0, sum = 0, squares = 0;

	for (size_t i = 0; i < TIDE_HISTOGRAM_BUCKETS; i++) {
		double count = rise(before->buckets[i], after->buckets[i]);
		double middle = bucket_low(i) + bucket_width(i) / 2;

		total += count;
		sum += count * middle;
		squares += count * middle * middle;
	}
	return total > 0 ? fmax(total * squares / (sum * sum) - 1, 0) : 0;
}

/* Tasks that wanted a thread, which a cancelled one no longer does, and a parked one not yet. */
static uint64_t demand(const struct tide_stats *stats)
{
	return stats->accepted + stats->rejected - stats->cancelled - stats->parked;
}

static bool is_mostly_parked(const struct tide_stats *stats)
{
	return (double)stats->parked > ((double)stats->queue_capacity + stats->max_threads) / 2;
}

struct tide_interval tide_interval_between(const struct tide_reading *before,
					   const struct tide_reading *after)
{
	const struct tide_stats *old = &before->stats, *new = &after->stats;
	int64_t wait = tide_percentile(&before->timing.wait, &after->timing.wait, 95);
	struct tide_interval interval = {
		.elapsed = tide_in_seconds(after->time - before->time),
		.arrived = rise(demand(old), demand(new)),
		.turned_away = rise(old->overflowed + old->expired, new->overflowed + new->expired),
		.finished = rise(before->timing.run.count, after->timing.run.count),
		.busy = rise(before->busy, after->busy) / 1e9,
		.spread = spread(&before->timing.run, &after->timing.run),
		.wait = fmax(tide_in_seconds(wait), 0),
		.oldest = tide_in_seconds(after->timing.oldest_queued),
		.queued = rise(new->parked, new->queued),
		.active = new->active,
		.threads = new->threads,
	};

	/* More threads would free none of those places, so go by the tasks that became ready. */
	if (is_mostly_parked(new)) {
		interval.arrived = fmin(interval.arrived, interval.finished + interval.queued);
		interval.turned_away = 0;
	}
	return interval;
}
