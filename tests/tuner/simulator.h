/* SPDX-License-Identifier: MIT */
/* A pool and its tuner in simulated time. An interval is a second, and times are in seconds. */
#ifndef TEST_SIMULATOR_H
#define TEST_SIMULATOR_H

#include "tuner/controller.h"

#define MOST_INTERVALS 400
#define MOST_THREADS 200
#define TARGET 0.020

enum shape {
	EXPONENTIAL,
	CONSTANT,
	HEAVY_TAILED, /* log-normal, with a deviation of twice the mean */
};

/* What holds from a moment on. */
struct conditions {
	double rate;	    /* of random arrivals */
	double run_time;    /* the mean, with nothing in the way */
	unsigned int slots; /* if not 0, tasks take turns at a service with so many */
	double stuck_until; /* tasks that start now do not end sooner */
};

struct scenario {
	unsigned int intervals;
	struct conditions (*at)(const struct scenario *scenario, double time);
	double rate, run_time; /* for at() to go by */
	double change;	       /* likewise: when something happens */
	unsigned int slots;    /* likewise */
	double wake_time;      /* the least that a task waits */
	enum shape shape;
	unsigned int cpus;	  /* if not 0, tasks compute, and share so many */
	unsigned int first_size;  /* 0: 1 */
	unsigned int max_threads; /* 0: MOST_THREADS */
	size_t capacity;	  /* 0: unbounded */
	bool advise_only;
	bool keeps_phase; /* the change comes at the same moment for every seed */
};

struct interval {
	unsigned int size; /* in force */
	double thread_seconds;
	bool met; /* 95% of the tasks that arrived in it started within the target */
	unsigned int finished;
	struct tide_decision decision; /* at its end */
};

struct task {
	double arrival, work;
	double wait; /* infinite if it never started */
};

struct run {
	struct interval intervals[MOST_INTERVALS];
	size_t first_task[MOST_INTERVALS + 1];
	struct task *tasks;
};

/* The result is valid until the next call. */
const struct run *simulate(const struct scenario *scenario, uint64_t seed);

/*
 * The fewest threads that would have met the target for the very tasks of an interval. They start
 * idle and may leave work behind, so no real pool can do with less.
 */
unsigned int best_in_hindsight(const struct run *run, unsigned int interval);

#endif
