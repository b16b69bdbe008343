/* SPDX-License-Identifier: MIT */
/* Forecast a pool's load from its recent samples, and size a pool for a load. */
#ifndef TIDE_TUNER_LOAD_H
#define TIDE_TUNER_LOAD_H

#include "tuner/tuner_sample.h"

#define TIDE_TUNER_HISTORY 48

struct tide_tuner_history {
	unsigned int length;
	struct tide_tuner_sample samples[TIDE_TUNER_HISTORY]; /* the newest first */
};

struct tide_tuner_load {
	double rate;	 /* tasks a second */
	double run_time; /* thread-seconds a task */
	double spread;
};

void tide_tuner_remember(struct tide_tuner_history *history,
			 const struct tide_tuner_sample *sample);

/* The load to expect in the next interval. The history is not empty. */
struct tide_tuner_load tide_tuner_forecast(const struct tide_tuner_history *history);

/* The threads, at most @most, with which hardly any task waits longer than @target seconds. */
double tide_tuner_threads_for(const struct tide_tuner_load *load, double target, double most);

#endif
