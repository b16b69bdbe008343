/* SPDX-License-Identifier: MIT */
/* A spawner or a thief is held in one narrow window, while the rival call is made. */
#include "futures.h"
#include "races.h"

static struct tide_future *future;

static int spawn_quick(void *group)
{
	struct tide_task task = task_for(&quick);

	task.group = group;
	return tide_spawn(pool, &task, &future);
}

static int cancel_group(void *group)
{
	return tide_group_cancel(group);
}

TEST(a_cancel_finds_a_member_that_is_half_queued)
{
	struct call spawner, canceller;
	struct tide_group *group;

	CHECK_OK(tide_group_create(&group));
	pool_open_full(1, 0);
	call_start_frozen(race_named("spawn: counted, not linked"), &spawner, spawn_quick, group);
	call_start(&canceller, cancel_group, group);
	await_quiet();
	thaw();
	CHECK_OK(call_join(&spawner));
	CHECK_OK(call_join(&canceller));
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
	CHECK_EQ(stats().queued, 0);
	tide_group_release(group);
}

TEST(a_drain_runs_a_spawn_that_nobody_was_told_of)
{
	struct call spawner;

	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_prestart(pool));
	await_quiet();
	call_start_frozen(race_named("spawn: pushed, nobody told"), &spawner, spawn_quick, NULL);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	await_quiet();
	thaw();
	CHECK_OK(call_join(&spawner));
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

static _Thread_local bool is_to_thaw;

static void let_the_worker_take_it(void)
{
	if (!is_to_thaw)
		return;
	is_to_thaw = false;
	thaw();
	await_quiet();
}

TEST(a_spawn_that_is_taken_as_the_load_is_counted_starts_no_second_worker)
{
	struct tide_task task = task_for(&held);

	task.fn = hold;
	config.growth = TIDE_THREADS_FIRST;
	pool_open(1, 2, 0);
	race_freeze(race_named("spawn: seen, not popped"));
	CHECK_OK(tide_spawn(pool, &task, NULL));
	await_frozen();
	race_named("spawn: some counted, not all")->on_arrival = let_the_worker_take_it;
	is_to_thaw = true;
	CHECK_OK(tide_pool_prestart(pool));
	CHECK(!is_to_thaw);
	latch_wait(&held.started, 1);
	CHECK_EQ(stats().threads_started, 1);
}

TEST(a_woken_worker_that_takes_a_task_starts_another_for_the_spawn_that_counted_on_it)
{
	struct tide_task urgent = task_for(&held);

	urgent.fn = hold;
	urgent.priority = TIDE_PRIORITY_HIGH;
	pool_open(2, 2, 0);
	run_in_pool(run, &quick);
	await_quiet();
	race_freeze(race_named("waitlist: about to be unlisted"));
	CHECK_OK(tide_submit_task(pool, &urgent, NULL));
	await_frozen();
	CHECK_OK(spawn_quick(NULL));
	CHECK_EQ(stats().threads, 1);
	thaw();
	latch_wait(&quick.finished, 1);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

TEST(a_worker_that_goes_for_a_spawn_in_vain_leaves_the_pool_idle)
{
	struct call waiter;

	pool_open(1, 1, 0);
	race_freeze(race_named("spawn: seen, not popped"));
	CHECK_OK(spawn_quick(NULL));
	await_frozen();
	CHECK_OK(tide_future_cancel(future));
	call_start(&waiter, wait_idle, NULL);
	await_quiet();
	thaw();
	CHECK_OK(call_join(&waiter));
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
}
