// SPDX-License-Identifier: MIT
/* The memory that a deep backlog of tidepool's tasks with futures leaves behind. */
#include <stdlib.h>
#include <string.h>
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/memory.h"
#include "harness/shim.h"
#include "workloads/fixture.h"
#include "workloads/storage.h"

struct queued {
	struct tide_future *future;
};

struct backlog {
	struct tide_pool *pool;
	struct queued *tasks;
	size_t count;
};

/* The array is touched, so that it is no part of the memory that the tasks add. */
static struct backlog backlog_open(size_t count)
{
	struct queued *tasks = bench_alloc(count, sizeof(*tasks));

	memset(tasks, 0xff, count * sizeof(*tasks));
	return (struct backlog){ storage_open_stuck(count), tasks, count };
}

static void submit(struct backlog *backlog, size_t slot, void *token)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = task_run;
	task.arg = token;
	bench_check(tide_submit_task(backlog->pool, &task, &backlog->tasks[slot].future),
		    "tide_submit_task");
}

static void backlog_fill(struct backlog *backlog)
{
	for (size_t slot = 0; slot < backlog->count; slot++)
		submit(backlog, slot, task_token(TASK_EMPTY, slot));
}

static void backlog_drain(struct backlog *backlog)
{
	fixture_release(1);
	ledger_settle();
	for (size_t slot = 0; slot < backlog->count; slot++)
		tide_future_release(backlog->tasks[slot].future);
}

static void drained(void)
{
	struct backlog backlog = backlog_open(bench_sized(bench_arg("tasks", 1)));
	double before = resident_bytes(), peak;

	backlog_fill(&backlog);
	peak = resident_bytes() - before;
	bench_report(peak, "peak_bytes");
	backlog_drain(&backlog);
	nap(30 * DOZE);
	bench_report((resident_bytes() - before) / peak, "drained_ratio");
	fixture_close(backlog.pool);
	bench_report((resident_bytes() - before) / peak, "destroyed_ratio");
	free(backlog.tasks);
}

BENCH_CASES static void cases(void)
{
	bench_case(drained, "drained/tasks:2000000");
}
