/* SPDX-License-Identifier: MIT */
/* Waiting for one task, and who may outlive whom. */
#include "futures.h"

TEST(a_wait_times_out_and_never_early)
{
	struct tide_future *future;

	pool_open(1, 1, 0);
	future = future_of(held_task_for(&held));
	CHECK_EQ(tide_future_wait(future, 0, NULL), -ETIMEDOUT);
	CHECK_TIMES_OUT(tide_future_wait(future, BRIEF, NULL), BRIEF);
	release_all(&held);
	CHECK_OK(tide_future_wait(future, TIDE_FOREVER - 1, NULL));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

static int wait_for(void *future)
{
	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
	return (int)reports(&held);
}

TEST(every_waiter_is_woken)
{
	struct tide_future *future;
	struct call waiters[8];

	pool_open(1, 1, 0);
	future = future_of(held_task_for(&held));
	calls_start(waiters, 8, wait_for, future);
	await_quiet();
	CHECK_EQ(calls_returned(waiters, 8), 0);
	release_all(&held);
	calls_join(waiters, 8, 1);
	tide_future_release(future);
}

static void increment(void *number)
{
	++*(int *)number;
}

TEST(a_wait_shows_what_the_task_wrote_and_frees_its_place)
{
	struct tide_task task = TIDE_TASK_INIT;
	int number = 0;

	task.fn = increment;
	task.arg = &number;
	pool_open(1, 1, 0);
	for (int round = 1; round <= ROUNDS(10000); round++) {
		CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
		CHECK_EQ(number, round);
		test_progress();
	}
}

TEST(release_before_the_end_does_not_cancel)
{
	pool_open(1, 1, 1);
	tide_future_release(future_of(held_task_for(&held)));
	tide_future_release(future_of(task_for(&quick)));
	pool_close();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
	CHECK(!held.told_to_stop);
}

TEST(a_kept_future_is_not_reused_and_outlives_its_pool)
{
	struct tide_future *completed, *cancelled;

	pool_open(1, 1, 1);
	completed = future_of(held_task_for(&held));
	cancelled = future_of(task_for(&quick));
	CHECK_OK(tide_future_cancel(cancelled));
	release_all(&held);
	for (int i = 0; i < 500; i++)
		CHECK_EQ(take_outcome(future_of(task_for(&quick))), TIDE_COMPLETED);
	pool_close();
	CHECK_EQ(tide_future_cancel(completed), -EALREADY);
	CHECK_EQ(take_outcome(completed), TIDE_COMPLETED);
	CHECK_EQ(take_outcome(cancelled), TIDE_CANCELLED);
}

TEST(a_refused_task_has_no_future)
{
	struct tide_future *future = (struct tide_future *)&config;
	struct tide_task task = task_for(&quick);

	pool_open_full(1, 0);
	CHECK_EQ(tide_submit_task(pool, &task, &future), -EAGAIN);
	CHECK(future == NULL);
	CHECK_EQ(tide_future_wait(future, 0, NULL), -EINVAL);
	CHECK_EQ(tide_future_cancel(future), -EINVAL);
	tide_future_release(future);
}

static void run_batch(struct tide_task task)
{
	struct tide_future *futures[200];

	occupy(1);
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++)
		futures[i] = future_of(task);
	release(&held, 1);
	CHECK_OK(tide_group_wait(task.group, TIDE_FOREVER));
	pool_wait_idle();
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++)
		CHECK_EQ(take_outcome(futures[i]), TIDE_COMPLETED);
}

TEST(futures_and_groups_do_not_allocate_in_steady_state)
{
	struct tide_task task = task_for(&quick);
	uint64_t allocations;

	CHECK_OK(tide_group_create(&task.group));
	pool_open(1, 1, 1024);
	for (int round = 0; round < 100; round++)
		run_batch(task);
	allocations = memory_fault.calls;
	for (int round = 0; round < ROUNDS(1000); round++)
		run_batch(task);
	CHECK_EQ(memory_fault.calls - allocations, 0);
	tide_group_release(task.group);
}

static struct tide_future *own_future;

static void wait_for_self(void *job)
{
	CHECK_EQ(tide_future_wait(own_future, TIDE_FOREVER, NULL), -EDEADLK);
	run(job);
}

static void wait_for_self_in_done(void *job, enum tide_outcome outcome)
{
	(void)outcome;
	CHECK_EQ(tide_future_cancel(own_future), -EALREADY);
	wait_for_self(job);
}

TEST(a_task_has_its_future_before_submit_returns_but_may_not_wait_for_it)
{
	struct tide_task task = task_for(&quick);

	config.overflow = TIDE_CALLER_RUNS;
	task.fn = wait_for_self;
	task.done = wait_for_self_in_done;
	pool_open(1, 1, 0);
	CHECK_OK(tide_submit_task(pool, &task, &own_future));
	CHECK_EQ(take_outcome(own_future), TIDE_COMPLETED);
	occupy(1);
	CHECK_OK(tide_submit_task(pool, &task, &own_future));
	CHECK_EQ(runs(&quick), 4);
	tide_future_release(own_future);
}

static void check_calls_are_refused(void)
{
	struct tide_task task = task_for(&quick);

	CHECK_EQ(tide_submit_task(pool, &task, NULL), -ECHILD);
	CHECK_EQ(tide_future_wait(own_future, TIDE_FOREVER, NULL), -ECHILD);
	CHECK_EQ(tide_future_cancel(own_future), -ECHILD);
}

TEST(a_forked_child_is_refused)
{
	pool_open(1, 1, 0);
	own_future = future_of(held_task_for(&held));
	await_quiet();
	run_in_child(check_calls_are_refused);
	tide_future_release(own_future);
}
