// SPDX-License-Identifier: MIT
/* Rounds.java and rounds.go measure in the same way. */
#include "harness/rounds.h"

#include <stdlib.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "harness/thread.h"

struct caller {
	const struct rounds *rounds;
	int64_t deadline;
	pthread_t thread;
	uint64_t count; /* read after the join */
};

static void *repeat(void *arg)
{
	struct caller *self = arg;
	const struct rounds *rounds = self->rounds;
	uint64_t count = 0;

	do {
		if (rounds->run(rounds->context, rounds->size) != rounds->expected)
			bench_fail("the result of a round is wrong");
		count++;
	} while (now() < self->deadline);
	self->count = count;
	return NULL;
}

static double rate_over(const struct rounds *rounds, int64_t span)
{
	struct caller *callers = bench_alloc(rounds->callers, sizeof(*callers));
	int64_t start = now();
	uint64_t count;

	for (unsigned int i = 0; i < rounds->callers; i++) {
		callers[i] = (struct caller){ .rounds = rounds, .deadline = start + span };
		if (i)
			callers[i].thread = thread_start(repeat, &callers[i]);
	}
	repeat(&callers[0]);
	count = callers[0].count;
	for (unsigned int i = 1; i < rounds->callers; i++) {
		thread_join(callers[i].thread);
		count += callers[i].count;
	}
	free(callers);
	return per_second(count, now() - start);
}

double rounds_per_second(const struct rounds *rounds)
{
	rate_over(rounds, bench_scaled(MS(30)));
	return rate_over(rounds, bench_scaled(MS(120)));
}
