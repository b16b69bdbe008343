/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "shrink.h"

static struct sequence without(struct sequence sequence, unsigned int first, unsigned int count)
{
	sequence.length -= count;
	memmove(&sequence.steps[first], &sequence.steps[first + count],
		(sequence.length - first) * sizeof(struct step));
	return sequence;
}

static bool adopt_if_failing(struct sequence *best, struct verdict *verdict,
			     struct sequence candidate)
{
	struct verdict found;

	if (trial_passes(&candidate, &found))
		return false;
	*best = candidate;
	best->length = found.steps;
	*verdict = found;
	return true;
}

static bool remove_runs(struct sequence *best, struct verdict *verdict)
{
	unsigned int before = best->length;

	for (unsigned int count = (before + 1) / 2; count; count /= 2) {
		for (unsigned int first = 0; first + count <= best->length;)
			if (!adopt_if_failing(best, verdict, without(*best, first, count)))
				first += count;
	}
	return best->length < before;
}

/* Such as a submit, and the finish that undoes it. */
static bool remove_a_pair(struct sequence *best, struct verdict *verdict)
{
	for (unsigned int second = 1; second < best->length; second++)
		for (unsigned int first = 0; first < second; first++)
			if (adopt_if_failing(best, verdict,
					     without(without(*best, second, 1), first, 1)))
				return true;
	return false;
}

static bool lower_an_argument(struct sequence *best, struct verdict *verdict)
{
	for (unsigned int i = 0; i < best->length * STEP_ARGS; i++) {
		struct sequence candidate = *best;
		unsigned int *arg = &candidate.steps[i / STEP_ARGS].args[i % STEP_ARGS];
		unsigned int was = *arg;

		for (*arg = 0; *arg < was; ++*arg)
			if (adopt_if_failing(best, verdict, candidate))
				return true;
	}
	return false;
}

void shrink(struct sequence *sequence, struct verdict *verdict)
{
	sequence->length = verdict->steps;
	while (remove_runs(sequence, verdict) || lower_an_argument(sequence, verdict) ||
	       remove_a_pair(sequence, verdict))
		;
}
