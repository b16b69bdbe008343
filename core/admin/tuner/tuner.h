/* SPDX-License-Identifier: MIT */
/*
 * The controller that sizes a pool to a wait-time target. It reads no clock and touches no pool:
 * the same goals and samples always give the same decisions.
 */
#ifndef TIDE_TUNER_H
#define TIDE_TUNER_H

#include "tuner/tuner_limit.h"
#include "tuner/tuner_load.h"

/* A size is given up once it has not been needed for so many intervals. */
#define TIDE_TUNER_LINGER 3

struct tide_tuner_goal {
	int64_t target_wait;
	unsigned int min_threads; /* at least 1 */
	unsigned int max_threads; /* at least min_threads */
	bool advise_only;	  /* decisions are not carried out, so experiments show nothing */
};

enum tide_tuner_reason {
	TIDE_TUNER_STEADY,
	TIDE_TUNER_BOUNDS,
	TIDE_TUNER_MORE_LOAD,
	TIDE_TUNER_LESS_LOAD,
	TIDE_TUNER_BACKLOG,
	TIDE_TUNER_STALL,
	TIDE_TUNER_BURSTS,
	TIDE_TUNER_STEP_BACK,
	TIDE_TUNER_SATURATED,
	TIDE_TUNER_RETRY,
	TIDE_TUNER_AT_MAX,
};

struct tide_tuner_decision {
	unsigned int threads;
	enum tide_tuner_reason reason;
	bool saturated; /* more threads are of no use, so the pool must not grow on its own, either */
	bool unmet;	/* the target cannot be met */
	enum tide_tuner_reason obstacle; /* if so: TIDE_TUNER_SATURATED or TIDE_TUNER_AT_MAX */
	struct tide_tuner_load load;
};

struct tide_tuner {
	struct tide_tuner_history history;
	struct tide_tuner_limit limit;
	double size;			 /* as last decided */
	double needs[TIDE_TUNER_LINGER]; /* of the last intervals' loads, the newest first */
	double burst_size;		 /* what the waits have shown to be needed */
	uint32_t
		surprises; /* a bit an interval: it missed the target, and not for an old backlog */
	unsigned int misses; /* intervals in a row that missed the target */
	unsigned int calm;   /* intervals in a row that ended with no backlog */
	bool unmet;
	enum tide_tuner_reason obstacle;
};

void tide_tuner_init(struct tide_tuner *tuner, unsigned int threads);

/* The sample's elapsed time is positive. */
struct tide_tuner_decision tide_tuner_step(struct tide_tuner *tuner,
					   const struct tide_tuner_goal *goal,
					   const struct tide_tuner_sample *sample);

#endif
