/* SPDX-License-Identifier: MIT */
/* Waiting for a batch. */
#include "futures.h"

static struct tide_group *group;

static int submit_to(struct tide_pool *target, struct tide_task task)
{
	task.group = group;
	return tide_submit_task(target, &task, NULL);
}

static int wait_for_group(void *unused)
{
	(void)unused;
	return tide_group_wait(group, TIDE_FOREVER);
}

static void close_all(void)
{
	pool_close();
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	tide_group_release(group);
}

TEST(a_batch_is_awaited_while_the_pool_serves_others_and_again)
{
	CHECK_OK(tide_group_create(&group));
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	pool_open(3, 3, 50);
	occupy(1);
	for (unsigned int batch = 1; batch <= 100; batch++) {
		for (int i = 0; i < 50; i++)
			CHECK_OK(submit_to(pool, task_for(&quick)));
		CHECK_OK(wait_for_group(NULL));
		CHECK_EQ(reports(&quick), 50 * batch);
	}
	close_all();
}

TEST(every_waiter_waits_for_the_last_task_in_any_pool)
{
	static struct job last;
	struct tide_pool *other;
	struct call waiters[4];

	CHECK_OK(tide_group_create(&group));
	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(submit_to(pool, held_task_for(&held)));
	CHECK_OK(submit_to(other, held_task_for(&last)));
	calls_start(waiters, 4, wait_for_group, NULL);
	release_all(&held);
	await_quiet();
	CHECK_EQ(calls_returned(waiters, 4), 0);
	CHECK_TIMES_OUT(tide_group_wait(group, BRIEF), BRIEF);
	release_all(&last);
	calls_join(waiters, 4, 0);
	CHECK_OK(tide_pool_destroy(other));
	close_all();
}

static int submit_patiently(void *unused)
{
	struct tide_task task = task_for(&quick);

	(void)unused;
	task.submit_timeout = TIDE_FOREVER;
	return submit_to(pool, task);
}

TEST(a_refused_task_never_joins_not_even_while_it_waits)
{
	struct call submitter;

	CHECK_OK(tide_group_create(&group));
	pool_open_full(1, 0);
	CHECK_EQ(submit_to(pool, task_for(&quick)), -EAGAIN);
	call_start_blocked(&submitter, submit_patiently, NULL);
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(call_join(&submitter), -ESHUTDOWN);
	close_all();
}

TEST(dropped_tasks_leave_their_group)
{
	config.overflow = TIDE_DISCARD_OLDEST;
	CHECK_OK(tide_group_create(&group));
	pool_open(1, 1, 2);
	occupy(1);
	for (int i = 0; i < 5; i++)
		CHECK_OK(submit_to(pool, task_for(&quick)));
	CHECK_EQ(tide_group_wait(group, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	CHECK_EQ(reports(&quick), 5);
	close_all();
}

static void branch(void *depth)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = branch;
	task.arg = (void *)((uintptr_t)depth - 1);
	for (int child = 0; depth && child < 2; child++)
		CHECK_OK(submit_to(pool, task));
	run(&quick);
}

TEST(tasks_may_add_to_their_own_group)
{
	config.overflow = TIDE_CALLER_RUNS;
	CHECK_OK(tide_group_create(&group));
	pool_open(4, 4, 16);
	branch((void *)12);
	CHECK_OK(wait_for_group(NULL));
	CHECK_EQ(runs(&quick), (1 << 13) - 1);
	close_all();
}

static void wait_for_own_group(void *job)
{
	CHECK_EQ(wait_for_group(NULL), -EDEADLK);
	run(job);
}

TEST(a_task_may_not_wait_for_its_own_group)
{
	struct tide_task task = task_for(&quick);

	task.fn = wait_for_own_group;
	CHECK_OK(tide_group_create(&group));
	pool_open(1, 1, 0);
	CHECK_OK(submit_to(pool, task));
	close_all();
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_group_may_be_released_with_tasks_in_it)
{
	CHECK_OK(tide_group_create(&group));
	pool_open(2, 2, 8);
	for (int i = 0; i < 10; i++)
		CHECK_OK(submit_to(pool, held_task_for(&held)));
	tide_group_release(group);
	group = NULL; /* so that a leak is seen */
	pool_close();
	CHECK_EQ(held.reported[TIDE_COMPLETED], 10);
}

TEST(bad_arguments_and_lack_of_memory_are_reported)
{
	CHECK_EQ(tide_group_create(NULL), -EINVAL);
	CHECK_EQ(tide_group_wait(NULL, 0), -EINVAL);
	tide_group_release(NULL);
	fault_arm(&memory_fault, 0);
	CHECK_EQ(tide_group_create(&group), -ENOMEM);
}
