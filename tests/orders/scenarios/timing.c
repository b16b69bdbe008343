/* SPDX-License-Identifier: MIT */
/* What is read of a worker while it runs. */
#include "scenario.h"
#include "task/stopwatch.h"
#include "workers/activity.h"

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

struct dumped {
	struct tide_activity activity;
	char label[2], awaited_label[2];
};

static void begin_and_block(void *shared)
{
	struct dumped *dumped = shared;
	struct tide_blockage why = { TIDE_ON_FUTURE, dumped, { NULL, dumped->awaited_label } };

	dumped->label[0] = 'a';
	tide_activity_begin(&dumped->activity, NULL, dumped->label);
	dumped->awaited_label[0] = 'b';
	tide_activity_block(&dumped->activity, why);
}

static void read_task(void *shared)
{
	struct tide_task_name task = tide_activity_task(&((struct dumped *)shared)->activity);

	CHECK(!task.label || task.label[0] == 'a');
}

static void read_blockage(void *shared)
{
	struct tide_blockage why = tide_activity_blockage(&((struct dumped *)shared)->activity);

	CHECK(!why.awaited.label || why.awaited.label[0] == 'b');
	CHECK(why.on == TIDE_ON_NOTHING || why.object == shared);
}

SCENARIO(dump_reads_finished_labels, .executions = 3000)
{
	TOGETHER(&(struct dumped){ .label = "" }, begin_and_block, read_task, read_blockage);
}
