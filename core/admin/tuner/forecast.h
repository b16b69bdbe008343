/* SPDX-License-Identifier: MIT */
/* Forecast a pool's load from its recent intervals, and size a pool for a load. */
#ifndef TIDE_ADMIN_FORECAST_H
#define TIDE_ADMIN_FORECAST_H

#include "tuner/interval.h"

#define TIDE_LOAD_HISTORY 48

struct tide_load_history {
	unsigned int length;
	struct tide_interval intervals[TIDE_LOAD_HISTORY]; /* the newest first */
};

struct tide_load {
	double rate;	 /* tasks a second */
	double run_time; /* thread-seconds a task */
	double spread;	 /* of run times, as in struct tide_interval */
};

void tide_load_remember(struct tide_load_history *history, const struct tide_interval *interval);

/* The load to expect in the next interval. The history is not empty. */
struct tide_load tide_load_forecast(const struct tide_load_history *history);

/* The threads, at most @most, with which hardly any task waits longer than @target seconds. */
double tide_load_threads_needed(const struct tide_load *load, double target, double most);

#endif
