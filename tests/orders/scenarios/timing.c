/* SPDX-License-Identifier: MIT */
/* What is read of a worker while it runs. */
#include "scenario.h"
#include "task/stopwatch.h"

/* Each field says which task it is of. Nothing is called or followed. */
static void time_tasks(void *watch)
{
	for (uintptr_t task = 1; task <= 2; task++) {
		tide_stopwatch_start(watch, (struct tide_item){ (tide_fn *)task, (void *)task },
				     (const char *)task, (int64_t)task);
		tide_stopwatch_stop(watch);
	}
}

static void describe_task(void *watch)
{
	struct tide_worker_info info = { 0 };

	tide_stopwatch_read(watch, &info);
	CHECK(info.arg == (void *)(uintptr_t)info.fn && info.arg == info.label);
	CHECK(!info.running_for == !info.fn);
}

SCENARIO(running_task_is_described_whole, .executions = 5000)
{
	TOGETHER(&(struct tide_stopwatch){ 0 }, time_tasks, describe_task);
}
