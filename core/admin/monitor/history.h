/* SPDX-License-Identifier: MIT */
/*
 * One pool's recent past, for the page's charts: a ring of points, each of which sums up the checks
 * of about a second. Every function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_HISTORY_H
#define TIDE_ADMIN_HISTORY_H

#include "common/sample.h"
#include "config/keys.h"
#include "monitor/blame.h"

/* Under a second, so that checks which are a second apart, give or take, get a point each. */
#define TIDE_POINT_SPAN TIDE_MS(950)
#define TIDE_POINTS 640
_Static_assert(TIDE_POINT_SPAN *(TIDE_POINTS - 1) >= TIDE_SEC(600), "it holds ten minutes");

enum tide_series {
	/* The highest that any of the point's checks saw. */
	TIDE_SERIES_THREADS,
	TIDE_SERIES_ACTIVE,
	TIDE_SERIES_BLOCKED_WORKERS,
	TIDE_SERIES_MAX_THREADS,
	TIDE_SERIES_QUEUED,
	TIDE_SERIES_PARKED,
	TIDE_SERIES_QUEUE_CAPACITY,
	TIDE_SERIES_OLDEST_QUEUED,
	TIDE_SERIES_LONGEST_RUNNING,
	TIDE_SERIES_LATE, /* by how much a check was overdue, during which nothing was seen */
	/* What happened during the point. */
	TIDE_SERIES_SPAN,
	TIDE_SERIES_ACCEPTED,
	TIDE_SERIES_COMPLETED,
	TIDE_SERIES_REJECTED,
	TIDE_SERIES_DROPPED,
	TIDE_SERIES_OVERFLOWED,
	TIDE_SERIES_THREAD_FAILURES,
	TIDE_SERIES_WAIT_P50,
	TIDE_SERIES_WAIT_P95,
	TIDE_SERIES_RUN_P95,
	TIDE_SERIES_RUN_MAX,
	TIDE_SERIES
};

struct tide_point {
	int64_t end;	       /* tide_uptime() */
	float of[TIDE_SERIES]; /* NAN where there is no value */
	unsigned int firing;   /* a bit for each alarm that fired at any of its checks */
	struct tide_slowest slowest;
};

/* L: all of it. Only history.c touches the fields. */
struct tide_history {
	struct tide_sample start; /* of the point that is still open */
	struct tide_point open;
	bool had_untimed;    /* at the last check, tasks were waiting and none had an age */
	int64_t troubled_at; /* the last check that found trouble, or 0 */
	uint64_t closed;     /* points so far; the ring has the last TIDE_POINTS of them */
	struct tide_point ring[TIDE_POINTS];
};

/* @history is zeroed. Its ring is not touched, so that it takes memory only as it fills. */
void tide_history_init(struct tide_history *history, const struct tide_sample *first);

/* Those of the point that is still open, for a check to add to before the next call. */
struct tide_slowest *tide_history_slowest(struct tide_history *history);

/* Add the latest of @checks, which was due after @interval. @firing is tide_alarms_firing(). */
void tide_history_add(struct tide_history *history, const struct tide_sample_pair *checks,
		      const struct tide_values *settings, int64_t interval, unsigned int firing);

/*
 * The time of the last check at which an alarm fired, tasks had been lost or starts had failed, the
 * wait was over the tuner's target, or the pool was paused or shut down; or a JSON null.
 */
json_t *tide_history_last_trouble(const struct tide_history *history);

/* How long tasks wait: the p95 between @checks, or the age of the oldest at @now if that is more. */
int64_t tide_history_wait(const struct tide_sample_pair *checks, const struct tide_sample *now);

/* Whether the oldest_queued of @sample is an age. It also reads 0 if the tasks were not timed. */
bool tide_history_knows_age(const struct tide_history *history, const struct tide_sample *sample,
			    bool timing);

/* The sum of a series of counts, over the points that ended within @span, and from them to @now. */
double tide_history_sum(const struct tide_history *history, enum tide_series series,
			const struct tide_sample *now, int64_t span);

/* The queue's length over the last 120 points, as the highest of every four. */
json_t *tide_history_trend(const struct tide_history *history);

/* The points after @cursor, which an earlier result gave; all of them if it is NULL or unknown. */
json_t *tide_history_json(const struct tide_history *history, const char *cursor);

#endif
