// SPDX-License-Identifier: MIT
/* What a pool's storage costs in memory, and in time as it grows. */
#include "workloads/storage.h"

#include "harness/clock.h"
#include "harness/memory.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

/* Enough pools that malloc's own rounding does not hide what one takes. */
#define UNUSED_POOLS 64

static void unused(void)
{
	struct pool_settings settings = { .workers = 4, .capacity = bench_arg("capacity", 0) };
	double resident = resident_bytes(), mapped = mapped_bytes();
	void *pools[UNUSED_POOLS];

	if (bench_cannot(!pool_can.bounded, "no bounded queue"))
		return;
	for (int i = 0; i < UNUSED_POOLS; i++)
		pools[i] = pool_create(&settings);
	bench_report((resident_bytes() - resident) / UNUSED_POOLS, "resident_bytes");
	bench_report((mapped_bytes() - mapped) / UNUSED_POOLS, "mapped_bytes");
	for (int i = 0; i < UNUSED_POOLS; i++)
		pool_destroy(pools[i]);
}

void *storage_open_stuck(size_t tasks)
{
	void *pool = fixture_cannot_hold(tasks) ? NULL : fixture_open(1, UNBOUNDED);

	if (pool)
		fixture_hold(pool, 1);
	return pool;
}

static void time_backlog(void *pool, size_t tasks)
{
	double resident = resident_bytes();
	int64_t start = now();

	fixture_send(pool, TASK_EMPTY, 0, tasks - 1);
	fixture_send(pool, TASK_SIGNAL, 0, 1);
	bench_report((double)(now() - start) / (double)tasks, "submit_ns");
	bench_report((resident_bytes() - resident) / (double)tasks, "task_bytes");

	start = now();
	fixture_release(1);
	event_wait(&task_signal, "the last task of the backlog");
	ledger_settle();
	bench_report((double)(now() - start) / (double)tasks, "drain_ns");
	fixture_close(pool);
}

static void backlog(void)
{
	size_t tasks = bench_arg("tasks", 1);
	void *pool = storage_open_stuck(tasks);

	if (pool)
		time_backlog(pool, tasks);
}

static void grow_stall(void)
{
	size_t tasks = bench_arg("tasks", 1);
	void *pool = storage_open_stuck(tasks);
	struct samples samples;

	if (!pool)
		return;
	samples = samples_create(tasks);
	while (samples_wanted(&samples))
		fixture_time_submit(pool, &samples);
	fixture_release(1);
	fixture_close(pool);
	samples_report(&samples, "submit_ns");
}

BENCH_CASES static void cases(void)
{
	bench_case(grow_stall, "grow_stall/tasks:1000000");
	bench_case(backlog, "backlog/tasks:1000000");
	bench_case(unused, "unused/capacity:1000000000");
}
