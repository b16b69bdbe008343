/* SPDX-License-Identifier: MIT */
/* One sequence, run on the model and on a real pool side by side. */
#ifndef TEST_TRIAL_H
#define TEST_TRIAL_H

#include "steps.h"

struct verdict {
	unsigned int steps;   /* that were made, the one that failed included */
	char difference[128]; /* the first one; empty if there was none */
};

/* Whether the two agree after every step. */
bool trial_passes(const struct sequence *sequence, struct verdict *verdict);

#endif
