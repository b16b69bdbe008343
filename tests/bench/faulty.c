// SPDX-License-Identifier: MIT
/* A pool that mishandles one task, piece or fork as $FAULT says, to show that the benchmark notices. */
#include <stdlib.h>
#include <string.h>

#include "harness/task.h"
#include "subjects/team.h"

#define VICTIM 100

const struct subject subject = { "peer", "", "runs each task inside its submit" };
const struct pool_abilities pool_can = { 0 };

static bool fault_is(const char *name)
{
	const char *fault = getenv("FAULT");

	return fault && !strcmp(fault, name);
}

void *pool_create(const struct pool_settings *settings)
{
	static char pool;

	/* The fixture holds each worker in a task and then releases it, which must not block. */
	for (unsigned int i = 0; i < settings->workers; i++)
		event_post(&task_release);
	return &pool;
}

/* For one submitter at a time. */
void pool_submit(void *pool, void *token)
{
	static unsigned long submits;
	static void *previous;

	(void)pool;
	if (++submits == VICTIM && fault_is("repeat"))
		task_run(previous);
	task_run(submits == VICTIM && fault_is("swap") ? previous : token);
	previous = token;
}

void pool_destroy(void *pool)
{
	(void)pool;
}

void *keys_create(void *pool, size_t count)
{
	(void)count;
	return pool;
}

/* Lets the task after the victim overtake it, which the ledger alone cannot see. */
void keys_submit(void *keys, size_t key, void *token)
{
	static unsigned long submits;
	static void *overtaken;

	(void)keys;
	(void)key;
	if (++submits == VICTIM && fault_is("overtake")) {
		overtaken = token;
		return;
	}
	task_run(token);
	if (overtaken)
		task_run(overtaken);
	overtaken = NULL;
}

void keys_destroy(void *keys)
{
	(void)keys;
}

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

/* For one caller at a time. The victim is the second loop. */
void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	static unsigned long loops;
	bool victim = ++loops == 2;

	(void)team;
	(void)schedule;
	fn(arg, 0, count - (victim && (fault_is("skip") || fault_is("swap"))));
	if (victim && (fault_is("repeat") || fault_is("swap")))
		fn(arg, 0, 1);
}

void team_invoke(void *team, job_fn *job, void *left, void *right)
{
	(void)team;
	job(left);
	if (!fault_is("skip"))
		job(right);
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	if (n < 2)
		return fault_is("skip") ? 0 : n;
	return team_fibonacci(team, n - 1) + team_fibonacci(team, n - 2);
}

double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	(void)team;
	(void)schedule;
	return fn(arg, 0, count - fault_is("skip"));
}

/* Right only for keys that are sorted already. */
void team_sort(void *team, uint32_t *keys, size_t count)
{
	(void)team;
	if (fault_is("repeat"))
		keys[count - 1] = keys[count - 2];
}
