/* SPDX-License-Identifier: MIT */
/* How many workers a pool wants: pure arithmetic, and the only place that knows the rule. */
#ifndef TIDE_WANTED_H
#define TIDE_WANTED_H

#include <stdbool.h>

#include "base/sizes.h"

struct tide_limits {
	unsigned int core, max;
	size_t capacity;
	bool threads_first;
};

/* What there is for workers to do. */
struct tide_load {
	size_t places;	  /* held by tasks that are parked, queued or running */
	size_t parked;	  /* of those */
	size_t callbacks; /* workers in the done or on_drop of a task that has freed its place */
	size_t work;	  /* items that are pending or running */
	size_t helpers;	  /* workers that run pieces of another thread's call */
	size_t running_spawns; /* with a worker to themselves */
	size_t ready_spawns;   /* which do not fill the queue */
};

unsigned int tide_workers_wanted(const struct tide_limits *limits, struct tide_load load,
				 unsigned int blocked);

/* The inverse: the greatest total load that @threads workers are enough for, if none is parked. */
size_t tide_enough_for(const struct tide_limits *limits, unsigned int threads,
		       unsigned int blocked);

/* How many tasks get a worker each before the queue is used. */
static inline size_t tide_workers_before_queue(const struct tide_limits *limits,
					       unsigned int blocked)
{
	return tide_size_add(tide_most(limits->core, 1), blocked);
}

/* The most threads that work on one parallel call. */
static inline unsigned int tide_call_width(const struct tide_limits *limits, unsigned int cpus)
{
	return (unsigned int)tide_most(limits->core, tide_least(limits->max, cpus));
}

static inline size_t tide_load_total(struct tide_load load)
{
	return load.places + load.callbacks + load.work + load.helpers + load.running_spawns;
}

/* What a worker could be running now. */
static inline size_t tide_load_ready(struct tide_load load)
{
	return tide_load_total(load) - load.parked + load.ready_spawns;
}

#endif
