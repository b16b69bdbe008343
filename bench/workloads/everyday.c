// SPDX-License-Identifier: MIT
/* The tasks that programs submit most: closures, futures, small fan-outs, and a tree. */
#include "workloads/everyday.h"

#include <string.h>

#include "harness/cpus.h"
#include "harness/rounds.h"
#include "harness/shim.h"

#define MOST_TASKS 10000
#define MOST_LEVELS 30
#define MOST_CALLERS 1000

/* A round has @tasks, whose seeds count from 1. */
static void time_tasks(struct rounds rounds, uint64_t tasks)
{
	for (uint64_t seed = 1; seed <= tasks; seed++)
		rounds.expected += task_work(seed);
	bench_report(rounds_per_second(&rounds) * (double)tasks, "tasks_per_s");
}

void everyday_time_batches(round_fn *run, unsigned int callers)
{
	size_t tasks = bench_arg_within("tasks", 1, MOST_TASKS);
	void *pool = runner.create(cpu_count());

	time_tasks((struct rounds){ run, pool, tasks, .callers = callers }, tasks);
	runner.destroy(pool);
}

/* A closure adds to its slot, so one that runs twice spoils the sum as one that is lost does. */
uint64_t everyday_post_and_sum(post_fn *post, void *pool, size_t tasks)
{
	uint64_t sums[MOST_TASKS], sum = 0;

	memset(sums, 0, tasks * sizeof(*sums));
	post(pool, sums, 1, tasks);
	for (size_t i = 0; i < tasks; i++)
		sum += sums[i];
	return sum;
}

static uint64_t post_and_sum(void *pool, size_t tasks)
{
	return everyday_post_and_sum(runner.post, pool, tasks);
}

static void closures(void)
{
	everyday_time_batches(post_and_sum, 1);
}

static void futures(void)
{
	if (!bench_cannot(!runner.submit, "no futures"))
		everyday_time_batches(runner.submit, 1);
}

static void fan_out(void)
{
	everyday_time_batches(post_and_sum, bench_arg_within("callers", 1, MOST_CALLERS));
}

void everyday_time_tree(round_fn *tree, void *pool)
{
	size_t levels = bench_arg_within("levels", 1, MOST_LEVELS);

	time_tasks((struct rounds){ tree, pool, levels, .callers = 1 },
		   (UINT64_C(1) << levels) - 1);
}

static void task_tree(void)
{
	void *pool = runner.create(cpu_count());

	everyday_time_tree(runner.tree, pool);
	runner.destroy(pool);
}

/* With enough CPUs to show how the rate scales, also on 1, 2, 4 and so on. */
static void list(void (*workload)(void), const char *name)
{
	bench_case(workload, "%s", name);
	for (unsigned int cpus = 1; cpu_count() > 4 && cpus < cpu_count(); cpus *= 2)
		bench_case(workload, "%s/cpus:%u", name, cpus);
}

BENCH_CASES static void cases(void)
{
	list(closures, "closures/tasks:1000");
	list(futures, "futures/tasks:1000");
	list(fan_out, "fan_out/tasks:8/callers:4");
	list(task_tree, "task_tree/levels:16");
}
