// SPDX-License-Identifier: MIT
/* Sums of doubles, back to back, by each library's own reduce. */
#include <stdlib.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "subjects/team.h"

struct sums {
	void *team;
	double *terms;
	size_t count;
	double expected;
	int64_t span;
	unsigned int schedule;
	double call_ns;
};

/* Every subject calls this same code. It is aligned so that its speed does not depend on the link. */
__attribute__((aligned(64))) static double add_terms(void *terms, size_t begin, size_t end)
{
	double sum = 0;

	for (size_t i = begin; i < end; i++)
		sum += ((const double *)terms)[i];
	return sum;
}

static void repeat_sum(void *arg)
{
	struct sums *self = arg;
	int64_t start = now(), took;
	uint64_t calls = 0;

	do {
		if (team_sum(self->team, self->schedule, self->count, add_terms, self->terms) !=
		    self->expected)
			bench_fail("the sum is wrong");
		calls++;
	} while ((took = now() - start) < self->span);
	self->call_ns = (double)took / (double)calls;
}

/* In turns, so that one disturbance does not rule a schedule out. The first turn is the warm-up. */
static unsigned int best_schedule(struct sums trial)
{
	unsigned int best = 0;
	double least = 0;

	trial.span /= 16;
	for (unsigned int turn = 0; turn < 3 * team_schedules; turn++) {
		trial.schedule = turn % team_schedules;
		team_enter(trial.team, repeat_sum, &trial);
		if (!turn || trial.call_ns < least) {
			least = trial.call_ns;
			best = trial.schedule;
		}
	}
	return best;
}

static void fork_reduce(void)
{
	struct sums sums = { .count = bench_arg("items", 1), .span = bench_scaled(MS(40)) };

	/* Whole numbers, whose sum is exact in any order. */
	sums.terms = bench_alloc(sums.count, sizeof(*sums.terms));
	for (size_t i = 0; i < sums.count; i++)
		sums.terms[i] = (double)(1 + i % 1000);
	sums.expected = add_terms(sums.terms, 0, sums.count);
	sums.team = team_create(0);
	sums.schedule = best_schedule(sums);
	team_enter(sums.team, repeat_sum, &sums);
	bench_report(sums.call_ns, "call_ns");
	bench_report(sums.schedule, "schedule");
	team_destroy(sums.team);
	free(sums.terms);
}

BENCH_CASES static void cases(void)
{
	bench_case(fork_reduce, "fork_reduce/items:1000000");
}
