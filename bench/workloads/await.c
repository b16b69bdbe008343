// SPDX-License-Identifier: MIT
/* Waiting for tasks with tidepool's futures and groups. */
#include "workloads/await.h"

#include "harness/allocations.h"
#include "harness/clock.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

struct round {
	struct tide_pool *pool;
	struct tide_group *group;
	size_t tasks;
};

static void submit(const struct round *round, uint64_t index, struct tide_future **future)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = task_run;
	task.arg = task_token(TASK_EMPTY, index);
	task.group = round->group;
	bench_check(tide_submit_task(round->pool, &task, future), "tide_submit_task");
}

static void await_future(const struct round *round)
{
	struct tide_future *future;
	enum tide_outcome outcome;

	submit(round, 0, &future);
	bench_check(tide_future_wait(future, WATCHDOG, &outcome), "tide_future_wait");
	if (outcome != TIDE_COMPLETED)
		bench_fail("a task ended without running");
	tide_future_release(future);
}

static void await_group(const struct round *round)
{
	for (size_t i = 0; i < round->tasks; i++)
		submit(round, i, NULL);
	bench_check(tide_group_wait(round->group, WATCHDOG), "tide_group_wait");
}

static void time_rounds(struct round *round, void (*await)(const struct round *))
{
	struct samples samples = samples_create(bench_scaled(50000));
	int64_t deadline, busy = 0, cpu;
	uint64_t allocations;

	/* Long enough to reach the deepest backlog, and to go round the backend's first blocks. */
	for (deadline = now() + bench_scaled(MS(60)); now() < deadline;)
		await(round);
	allocations = allocation_count();
	cpu = -clock_read(CLOCK_PROCESS_CPUTIME_ID);
	deadline = now() + bench_scaled(MS(60));
	do {
		int64_t start = now();

		await(round);
		samples_add(&samples, now() - start);
		busy += samples.ns[samples.count - 1];
		if (ledger_pending())
			bench_fail("a wait returned before its tasks had run");
	} while (samples_wanted(&samples) && now() < deadline);
	cpu += clock_read(CLOCK_PROCESS_CPUTIME_ID);
	bench_report((double)(allocation_count() - allocations), "allocations");
	bench_report((double)cpu / (double)samples.count, "cpu_ns");
	fixture_close(round->pool);
	bench_report(per_second(samples.count * round->tasks, busy), "tasks_per_s");
	samples_report(&samples, "round_ns");
}

void await_time_futures(struct tide_pool *pool)
{
	time_rounds(&(struct round){ .pool = pool, .tasks = 1 }, await_future);
}

static void future(void)
{
	await_time_futures(fixture_open(bench_arg("workers", 1), UNBOUNDED));
}

static void group(void)
{
	struct round round = { .tasks = bench_arg("tasks", 1) };

	round.pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	bench_check(tide_group_create(&round.group), "tide_group_create");
	time_rounds(&round, await_group);
	tide_group_release(round.group);
}

BENCH_CASES static void cases(void)
{
	bench_case(future, "future/workers:4");
	bench_case(group, "group/tasks:1000/workers:4");
}
