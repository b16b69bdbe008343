/* SPDX-License-Identifier: MIT */
/* Once a pool has seen a load, the same load allocates nothing. */
#include "shorthand.h"

#define TASKS 200

static struct tide_group *group;
static struct tide_inbox *inbox;
static struct tide_work *work;
static uint64_t next_key = 1;

static void run_rounds(void (*load)(void), int rounds)
{
	while (rounds--) {
		occupy(1);
		load();
		release(&held, 1);
		pool_wait_idle();
		CHECK_GE(tide_inbox_dispatch(inbox, SIZE_MAX), 0);
	}
}

static void check_allocates_nothing(void (*load)(void))
{
	uint64_t allocations;

	group = new_group();
	inbox = new_inbox();
	pool_open(1, 1, TASKS);
	work = new_work(run, &quick);
	run_rounds(load, 200); /* until every store has gone past the end of its first block */
	allocations = memory_fault.calls;
	run_rounds(load, ROUNDS(200));
	CHECK_EQ(memory_fault.calls - allocations, 0);
	tide_work_release(work);
	tide_group_release(group);
	CHECK_OK(tide_inbox_destroy(inbox));
}

#define TEST_STEADY(name)                      \
	static void name(void);                \
	TEST(name##_allocate_nothing)          \
	{                                      \
		check_allocates_nothing(name); \
	}                                      \
	static void name(void)

TEST_STEADY(priorities)
{
	for (int i = 0; i < TASKS; i++)
		SUBMIT(BARE(.fn = run, .arg = &quick, .priority = LOW + i % 3));
}

TEST_STEADY(delays)
{
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .delay = AGES, .group = group));
	CHECK_OK(tide_group_cancel(group));
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .delay = 1000));
	AWAIT(stats().parked == 0);
}

TEST_STEADY(deadlines)
{
	SET(EXPIRE_ON_TIME, expire_on_time, true);
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .queue_timeout = AGES));
}

TEST_STEADY(fresh_keys)
{
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .key = next_key++ / 2 + 1));
}

TEST_STEADY(stages)
{
	CHECK_OK(tide_group_enter(group));
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .after = group));
	CHECK_OK(tide_group_leave(group));
}

TEST_STEADY(batches)
{
	static struct tide_task batch[TASKS];

	for (int i = 0; i < TASKS; i++)
		batch[i] = i % 2 ? task_for(&quick) : BARE(.fn = run, .arg = &quick);
	CHECK_OK(tide_submit_all(pool, batch, TASKS));
}

TEST_STEADY(inboxes)
{
	for (int i = 0; i < TASKS; i++)
		SUBMIT(TASK(&quick, .inbox = inbox));
}

TEST_STEADY(work_items)
{
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	CHECK_OK(tide_work_queue(work));
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	CHECK_OK(tide_work_queue(work));
}
