/* SPDX-License-Identifier: MIT */
/* Random sequences of calls, on the model and on a real pool. */
#include <string.h>

#include "shrink.h"
#include "subject.h"

/* However slow the machine is. */
#define SEQUENCES_LEAST 10

TEST(the_pool_agrees_with_the_model)
{
	int64_t end = now() + TIDE_SEC(test_options.seconds);
	uint64_t random = test_options.seed;
	struct sequence sequence;
	struct verdict verdict;
	unsigned int count;

	for (count = 0; count < SEQUENCES_LEAST || now() < end; count++) {
		sequence_generate(&sequence, count % 3 == 0, &random);
		if (trial_passes(&sequence, &verdict))
			continue;
		test_note("sequence %u, step %u: %s", count + 1, verdict.steps, verdict.difference);
		shrink(&sequence, &verdict);
		sequence_print(&sequence);
		test_fail(__FILE__, __LINE__, "%s", verdict.difference);
	}
	test_note("%u sequences of %d steps", count, STEPS_MAX);
}

/* Leaves a queued task in the queue, but only in a pool that is draining. */
static int cancel_with_fault(struct tide_future *future)
{
	struct tide_stats before = stats();

	if (before.state == TIDE_STOPPING && before.queued)
		return 0;
	return tide_future_cancel(future);
}

/* The seed is fixed, since shrinking need not reach the very shortest from every start. */
TEST(a_planted_fault_is_found_and_shrunk_to_the_shortest_sequence)
{
	struct sequence sequence;
	struct verdict verdict;
	uint64_t random = 10;
	int tries = 0;

	subject_cancel = cancel_with_fault;
	do {
		CHECK_LE(++tries, 100);
		sequence_generate(&sequence, true, &random);
	} while (trial_passes(&sequence, &verdict));
	CHECK_GE(verdict.steps, 40);

	shrink(&sequence, &verdict);
	sequence_print(&sequence);
	CHECK_EQ(sequence.length, 4);
	CHECK_EQ(sequence.steps[0].kind, STEP_SUBMIT);
	CHECK_EQ(sequence.steps[1].kind, STEP_SUBMIT);
	CHECK_EQ(sequence.steps[2].kind, STEP_SHUTDOWN);
	CHECK_EQ(sequence.steps[3].kind, STEP_CANCEL_QUEUED);
	CHECK_EQ(strcmp(verdict.difference, "queued is 1, and the model has 0"), 0);
}
