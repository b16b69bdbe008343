/* SPDX-License-Identifier: MIT */
/*
 * Find the size beyond which threads bring no throughput. Only a pool with a backlog shows what it
 * can do, so only such intervals are measured.
 *
 *   FREE --growing did not help--> DESCENDING --throughput fell--> HOLDING --in time--> RETRYING
 *
 * A retry that does not help leads back to HOLDING. One that helps leads to FREE, and so does a
 * change of throughput while HOLDING.
 */
#ifndef TIDE_TUNER_LIMIT_H
#define TIDE_TUNER_LIMIT_H

#include "tuner/tuner_sample.h"

enum tide_tuner_phase {
	TIDE_TUNER_FREE,
	TIDE_TUNER_DESCENDING,
	TIDE_TUNER_HOLDING,
	TIDE_TUNER_RETRYING,
};

/* Sums over consecutive samples. */
struct tide_tuner_trial {
	double elapsed, busy, finished;
};

/* Zero is the initial state. */
struct tide_tuner_limit {
	enum tide_tuner_phase phase;
	double threads;	     /* the size to have, unless FREE */
	double before_retry; /* the size to return to */
	double plateau;	     /* tasks a second that more threads did not improve on, unless FREE */
	struct tide_tuner_trial trial;	  /* being measured */
	struct tide_tuner_trial baseline; /* to compare it with; empty if none */
	unsigned int held;		  /* intervals spent HOLDING */
	unsigned int retries;
};

struct tide_tuner_range {
	double least, most;
};

/* Learn from an interval that had a backlog from start to end. */
void tide_tuner_limit_learn(struct tide_tuner_limit *limit, const struct tide_tuner_sample *sample,
			    double spread, struct tide_tuner_range range);

/* Note an interval that had not. */
void tide_tuner_limit_skip(struct tide_tuner_limit *limit);

#endif
