// SPDX-License-Identifier: MIT
/* The allocations of tidepool's loops and forks, once every worker has helped with one. */
#include "harness/allocations.h"
#include "harness/clock.h"
#include "harness/cpus.h"
#include "harness/shim.h"
#include "workloads/fixture.h"
#include "workloads/items.h"

/* While one thread sleeps here, the others have time to wake and join the loop. */
static void doze(void *unused, size_t begin, size_t end)
{
	(void)unused;
	nap(2 * DOZE * (int64_t)(end - begin));
}

static void split_for(struct item_loop *loop, int64_t span)
{
	int64_t deadline = now() + span;
	uint64_t loops = 0;

	do {
		items_run(loop);
		loops++;
		if (team_fibonacci(loop->team, 20) != 6765)
			bench_fail("the Fibonacci number is wrong");
	} while (now() < deadline);
	items_check(loop, loops);
}

static void fork_steady(void)
{
	struct item_loop loop = items_from_arguments();
	uint64_t allocations;

	loop.team = fixture_open(cpu_count(), UNBOUNDED);
	team_for(loop.team, 0, 4 * (size_t)cpu_count(), doze, NULL);
	split_for(&loop, bench_scaled(MS(5)));
	allocations = allocation_count();
	split_for(&loop, bench_scaled(MS(20)));
	bench_report((double)(allocation_count() - allocations), "allocations");
	fixture_close(loop.team);
}

BENCH_CASES static void cases(void)
{
	bench_case(fork_steady, "fork_steady/outer:16/items:16");
}
