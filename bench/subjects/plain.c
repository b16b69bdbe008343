// SPDX-License-Identifier: MIT
/* The limit for any pool: as many threads as it has workers, each looping over its own tasks. */
#include "harness/batch.h"
#include "harness/shim.h"

const struct subject subject = { "limit", "", "plain threads, with no queue" };

static void run_inline(void *unused, enum task_kind kind, uint64_t first, uint64_t count)
{
	(void)unused;
	for (uint64_t i = first; i < first + count; i++)
		task_run(task_token(kind, i));
}

static void throughput(void)
{
	struct producers workers = { .count = bench_arg("workers", 1),
				     .send = run_inline,
				     .kind = task_lasting(bench_arg_or("task_ns", 0)) };

	/* With no queue, these make no difference. */
	bench_arg_or("producers", 0);
	bench_arg_or("capacity", 0);
	batch_measure(producers_run, &workers, workers.count);
}

BENCH_CASES static void cases(void)
{
	batch_list_throughput(throughput);
}
