/* SPDX-License-Identifier: MIT */
/*
 * Find the size beyond which threads bring no throughput. Only a pool with a backlog shows what it
 * can do, so only such intervals are measured.
 *
 *   NONE --growing did not help--> DESCENDING --throughput fell--> HOLDING --in time--> RETRYING
 *
 * A retry that does not help leads back to HOLDING. One that helps leads to NONE, and so does a
 * change of throughput while HOLDING.
 */
#ifndef TIDE_ADMIN_SATURATION_H
#define TIDE_ADMIN_SATURATION_H

#include "tuner/interval.h"

enum tide_saturation_phase {
	TIDE_SATURATION_NONE,
	TIDE_SATURATION_DESCENDING,
	TIDE_SATURATION_HOLDING,
	TIDE_SATURATION_RETRYING,
};

/* A measurement of throughput at one size: sums over consecutive intervals. */
struct tide_saturation_trial {
	double elapsed, busy, finished;
};

/* Zero is the initial state. */
struct tide_saturation {
	enum tide_saturation_phase phase;
	double threads;	     /* the size to have, unless NONE */
	double before_retry; /* the size to return to if a retry does not help */
	double plateau;	     /* tasks a second that more threads did not improve on, unless NONE */
	struct tide_saturation_trial trial;    /* being measured */
	struct tide_saturation_trial baseline; /* to compare it with; empty if none */
	unsigned int held;		       /* intervals spent HOLDING */
	unsigned int retries;		       /* each doubles the pause before the next */
};

struct tide_size_range {
	double least, most;
};

/* Learn from an interval that had a backlog from start to end. */
void tide_saturation_learn(struct tide_saturation *saturation, const struct tide_interval *interval,
			   double spread, struct tide_size_range range);

/* Drop the trial in progress, after an interval without such a backlog. */
void tide_saturation_skip(struct tide_saturation *saturation);

#endif
