/* SPDX-License-Identifier: MIT */
/* One reading of a pool, and the figures that follow from it. */
#ifndef TIDE_ADMIN_SAMPLE_H
#define TIDE_ADMIN_SAMPLE_H

#include "common/text.h"

struct tide_sample {
	int64_t at; /* tide_uptime() */
	struct tide_stats stats;
	struct tide_timing timing;
	int64_t queue_usage, activity; /* out of TIDE_WHOLE */
};

/* The samples of a pool's last two checks. Rates and percentiles are of the time between them. */
struct tide_sample_pair {
	struct tide_sample previous, latest;
};

/* @growth is the pool's, on which it depends how many workers the pool can reach. */
void tide_sample_take(struct tide_sample *sample, struct tide_pool *pool, enum tide_growth growth);

/* An array to free(), of *@count workers; or NULL. */
struct tide_worker_info *tide_workers_read(struct tide_pool *pool, size_t *count);

/* A percentile of the times recorded between two readings of a histogram; -1 if there are none. */
int64_t tide_percentile(const struct tide_histogram *before, const struct tide_histogram *after,
			unsigned int percent);

/* What the longest of those times is sure to have reached; 0 if there are none. */
int64_t tide_longest_at_least(const struct tide_histogram *before,
			      const struct tide_histogram *after);

/*
 * A percentile for people to read. A histogram only knows that tasks of 101 ms took 100 to 125, so
 * tide_percentile() gives 124 for their p95. This one is never above the longest of the times.
 */
int64_t tide_percentile_to_show(const struct tide_histogram *before,
				const struct tide_histogram *after, unsigned int percent);

/* "stats" and "timing" of @sample, with the percentiles of the time between the two @checks. */
json_t *tide_sample_json(const struct tide_sample *sample, const struct tide_sample_pair *checks);

/* A number in struct tide_stats. The table serves both the JSON and the metrics. */
struct tide_figure {
	const char *name;
	size_t offset, width;
	const char *metric;
	const char *help; /* NULL for a task's outcomes, which are labels of one shared metric */
};

/* Ends with a NULL name. */
extern const struct tide_figure tide_figures[];

uint64_t tide_figure_read(const struct tide_figure *figure, const struct tide_stats *stats);

#endif
