// SPDX-License-Identifier: MIT
/* Loops and forks, on a tidepool with default settings. A team is a struct tide_pool. */
#include <tidepool.h>

#include "harness/shim.h"
#include "subjects/team.h"

const unsigned int team_schedules = 1;

void *team_create(unsigned int threads)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	if (threads)
		config.core_threads = threads;
	bench_check(tide_pool_create(&pool, &config), "tide_pool_create");
	return pool;
}

void team_destroy(void *team)
{
	pool_destroy(team);
}

void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	int error = tide_parallel_for(team, 0, count, 0, fn, arg);

	(void)schedule;
	if (error)
		bench_check(error, "tide_parallel_for");
}

void team_invoke(void *team, job_fn *job, void *left, void *right)
{
	int error = tide_parallel_invoke(team, job, left, job, right);

	if (error)
		bench_check(error, "tide_parallel_invoke");
}

struct term {
	struct tide_pool *pool;
	uint64_t value; /* n before the call, and its Fibonacci number after */
};

static void fibonacci(void *arg)
{
	struct term *term = arg, left, right;

	if (term->value < 2)
		return;
	left = (struct term){ term->pool, term->value - 1 };
	right = (struct term){ term->pool, term->value - 2 };
	if (tide_parallel_invoke(term->pool, fibonacci, &left, fibonacci, &right))
		bench_fail("a fork was refused");
	term->value = left.value + right.value;
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	struct term term = { team, n };

	fibonacci(&term);
	return term.value;
}

struct summand {
	sum_fn *fn;
	void *arg;
};

static void fold_sum(void *arg, void *sum, size_t begin, size_t end)
{
	const struct summand *summand = arg;

	*(double *)sum += summand->fn(summand->arg, begin, end);
}

static void join_sums(void *arg, void *left, const void *right)
{
	(void)arg;
	*(double *)left += *(const double *)right;
}

double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	double sum = 0;
	int error = tide_parallel_reduce(team, 0, count, 0, &sum, sizeof(sum), fold_sum, join_sums,
					 &(struct summand){ fn, arg });

	(void)schedule;
	if (error)
		bench_check(error, "tide_parallel_reduce");
	return sum;
}
