// SPDX-License-Identifier: MIT
/* The field's usual tests of fork and join: skynet, and n-queens. */
#include "harness/cpus.h"
#include "harness/rounds.h"
#include "harness/shim.h"
#include "subjects/runner.h"

#define MOST_LEAVES 1000000000

static void time_calls(round_fn *run, size_t size, uint64_t expected)
{
	struct rounds rounds = { run, runner.create(cpu_count()), size, expected, .callers = 1 };

	bench_report(1e9 / rounds_per_second(&rounds), "call_ns");
	runner.destroy(rounds.context);
}

/* The leaves are rounded down to a whole number of levels. */
static void skynet(void)
{
	size_t wanted = bench_sized(bench_arg_within("leaves", 1, MOST_LEAVES));
	uint64_t leaves = 1;

	while (leaves * SKYNET_FAN_OUT <= wanted)
		leaves *= SKYNET_FAN_OUT;
	time_calls(runner.skynet, leaves, leaves * (leaves - 1) / 2);
}

static void queens(void)
{
	static const uint64_t solutions[MOST_QUEENS] = { 1,  0,	  0,   2,    10,    4,	   40,
							 92, 352, 724, 2680, 14200, 73712, 365596 };
	size_t size = bench_arg_within("n", 1, MOST_QUEENS);

	time_calls(runner.queens, size, solutions[size - 1]);
}

BENCH_CASES static void cases(void)
{
	bench_case(skynet, "skynet/leaves:1000000");
	bench_case(queens, "queens/n:11");
}
