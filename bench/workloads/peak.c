// SPDX-License-Identifier: MIT
/* Whether a pool that a peak drove to its maximum comes down again under light, steady traffic. */
#include "harness/clock.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

#define CAPACITY 10
/* A task of 5 ms every millisecond needs five or six workers. */
#define TASK_LENGTH MS(5)
#define SAMPLE_EVERY_MS 10

static void sleep_in_task(void *context, uint64_t index)
{
	(void)context;
	(void)index;
	nap(TASK_LENGTH);
}

static void drive_to_maximum(void *pool, unsigned int max_workers)
{
	task_setup.worker_cpus = ALL_CPUS;
	fixture_send(pool, TASK_HOLD, 0, max_workers + CAPACITY);
	for (unsigned int i = 0; i < max_workers; i++)
		event_wait(&task_held, "the pool to reach its maximum");
	fixture_release(max_workers + CAPACITY);
	ledger_settle();
	event_clear(&task_held);
}

static void peak(void)
{
	int64_t keep_alive_ms = (int64_t)bench_arg("keep_alive_ms", 1), start;
	struct pool_settings settings = { .workers = bench_arg("core", 1),
					  .capacity = CAPACITY,
					  .max_workers = bench_arg("max", 1),
					  .keep_alive = MS(keep_alive_ms) };
	void *pool;

	if (bench_cannot(!pool_can.count_threads, "no core size with a keep-alive"))
		return;
	pool = pool_create(&settings);
	drive_to_maximum(pool, settings.max_workers);
	bench_report(pool_can.count_threads(pool), "peak_threads");

	task_setup.custom = sleep_in_task;
	start = now();
	for (int64_t ms = 0; ms <= keep_alive_ms * 5 / 2; ms++) {
		sleep_until(start + MS(ms));
		if (ms % SAMPLE_EVERY_MS == 0)
			bench_report_point("threads", (double)ms, pool_can.count_threads(pool));
		fixture_send(pool, TASK_CUSTOM, ms, 1);
	}
	bench_report(pool_can.count_threads(pool), "final_threads");
	fixture_close(pool);
}

BENCH_CASES static void cases(void)
{
	bench_case(peak, "peak/core:10/max:60/keep_alive_ms:200");
}
