// SPDX-License-Identifier: MIT
/* The baseline for loops and forks: the caller does it all. */
#include "subjects/team.h"

const struct subject subject = { "baseline", "", "no pool: each caller does its own work" };
const unsigned int team_schedules = 1;

void *team_create(unsigned int threads)
{
	(void)threads;
	return NULL;
}

void team_destroy(void *team)
{
	(void)team;
}

void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	(void)team;
	(void)schedule;
	fn(arg, 0, count);
}

void team_invoke(void *team, job_fn *job, void *left, void *right)
{
	(void)team;
	job(left);
	job(right);
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	return n < 2 ? n : team_fibonacci(team, n - 1) + team_fibonacci(team, n - 2);
}

double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	(void)team;
	(void)schedule;
	return fn(arg, 0, count);
}
