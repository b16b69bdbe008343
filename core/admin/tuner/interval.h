/* SPDX-License-Identifier: MIT */
/* What the controller knows of a pool: the difference between two readings of it. */
#ifndef TIDE_ADMIN_INTERVAL_H
#define TIDE_ADMIN_INTERVAL_H

#include <tidepool.h>

struct tide_reading {
	int64_t time;
	uint64_t busy; /* nanoseconds spent in tasks, unfinished ones included; modulo 2^64 */
	struct tide_stats stats;
	struct tide_timing timing;
};

/* One control interval. Times are in seconds; gauges are those at its end. */
struct tide_interval {
	double elapsed;
	double arrived;	    /* tasks that became ready, or found no room */
	double turned_away; /* found no room, or expired */
	double finished;    /* tasks that a worker ran to their end */
	double busy;	    /* thread-seconds spent in tasks */
	double spread;	    /* the variance of run times, over their mean squared */
	double wait;	    /* the 95th percentile of the waits of tasks that started */
	double oldest;	    /* the age of the oldest queued task */
	double queued;	    /* ready tasks that have no worker */
	double active;
	double threads;
};

static inline double tide_in_seconds(int64_t nanoseconds)
{
	return (double)nanoseconds / 1e9;
}

struct tide_interval tide_interval_between(const struct tide_reading *before,
					   const struct tide_reading *after);

#endif
