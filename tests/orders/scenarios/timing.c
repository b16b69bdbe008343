/* SPDX-License-Identifier: MIT */
/* What is read of a worker while it runs. */
#include "scenario.h"
#include "task/stopwatch.h"

/* Each field says which task it is of. Nothing is called. */
static void time_tasks(void *watch)
{
	static const char names[2][2] = { "a", "b" };
	struct tide_labels labels = { NULL };

	for (int i = 0; i < 2; i++) {
		uintptr_t task = (uintptr_t)names[i];

		tide_stopwatch_start(watch, (struct tide_item){ (tide_fn *)task, (void *)task },
				     names[i], 1 + i);
		tide_stopwatch_stop(watch, &labels);
	}
	tide_labels_retire(&labels, &((struct tide_stopwatch *)watch)->labels);
	tide_labels_destroy(&labels);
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
