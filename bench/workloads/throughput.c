// SPDX-License-Identifier: MIT
/* Tasks a second through a pool. */
#include "harness/shim.h"
#include "workloads/fixture.h"

static void throughput(void)
{
	struct producers producers = { .count = bench_arg("producers", 1),
				       .send = fixture_send,
				       .kind = task_lasting(bench_arg_or("task_ns", 0)) };
	unsigned int workers = bench_arg("workers", 1);

	producers.target = fixture_open(workers, bench_arg_or("capacity", UNBOUNDED));
	if (!producers.target)
		return;
	batch_measure(producers_run, &producers, producers.count + workers);
	fixture_close(producers.target);
}

BENCH_CASES static void cases(void)
{
	const char *empty = "throughput/task_ns:0";

	batch_list_throughput(throughput);
	batch_list_shapes(throughput, empty, "/capacity:1024");
	bench_case(throughput, "%s/producers:1/workers:1/cpus:1", empty);
	bench_case(throughput, "%s/producers:1/workers:1/capacity:1024/cpus:1", empty);
}
