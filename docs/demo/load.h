/* SPDX-License-Identifier: MIT */
/* A pool, and the made-up tasks that arrive for it. */
#ifndef DEMO_LOAD_H
#define DEMO_LOAD_H

#include <tidepool.h>

#define TICKS_PER_SECOND 50

#define MOST_KINDS 3

struct kind {
	const char *label;
	long task_ms;
	long peak_ms; /* if not 0, what it takes in a peak */
	int in_ten;   /* so many of ten tasks are of this kind */
};

/* Tasks arrive at one rate in a peak, which starts with a rush, and at another in between. */
struct load {
	struct kind kinds[MOST_KINDS];
	int tenants;   /* they take turns, but the first sends each rush */
	bool blocks;   /* a task tells the pool that it is waiting */
	int64_t delay; /* for which each task is parked */
	int64_t calm_rate, peak_rate, rush;
	int64_t first_peak, peak_length, period; /* in seconds */
	struct tide_pool *pool;
	int64_t due; /* tasks, times TICKS_PER_SECOND */
	int64_t offered;
};

/* Submit the tasks of one tick. */
void load_offer(struct load *load, int64_t tick);

#endif
