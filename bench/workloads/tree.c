// SPDX-License-Identifier: MIT
/* Tree.java and tree.go have a copy of this. */
#include "workloads/tree.h"

#include "harness/clock.h"
#include "harness/shim.h"

/* Five cycles each. Reading a clock would take much of the time, and more in some languages. */
#define STEPS 64

uint64_t tree_work(uint64_t node)
{
	for (int i = 0; i < STEPS; i++)
		node = (node ^ node >> 29) * UINT64_C(0x5851f42d4c957f2d);
	return node;
}

static double trees_per_s(tree_fn *run, void *runner, unsigned int levels, uint64_t sum,
			  int64_t span)
{
	int64_t start = now(), took;
	uint64_t trees = 0;

	do {
		if (run(runner, levels) != sum)
			bench_fail("the sum of the tree is wrong");
		trees++;
	} while ((took = now() - start) < span);
	return 1e9 * (double)trees / (double)took;
}

void tree_measure(tree_fn *run, void *runner)
{
	unsigned int levels = bench_arg("levels", 1);
	uint64_t tasks, sum = 0;
	double rate;

	if (levels > 30)
		bench_fail("a tree has at most 30 levels");
	tasks = (UINT64_C(1) << levels) - 1;
	for (uint64_t node = 1; node <= tasks; node++)
		sum += tree_work(node);
	trees_per_s(run, runner, levels, sum, bench_scaled(MS(30)));
	rate = trees_per_s(run, runner, levels, sum, bench_scaled(MS(120)));
	bench_report(rate * (double)tasks, "tasks_per_s");
}

BENCH_CASES static void cases(void)
{
	bench_case(tree, "tree/levels:16");
}
