/* SPDX-License-Identifier: MIT */
/* It always ends. */
#include <stdlib.h>

#include "fixture.h"

TEST(drain_runs_what_was_accepted)
{
	pool_open_full(2, 10);
	CHECK_EQ(stats().state, TIDE_RUNNING);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(stats().state, TIDE_STOPPING);
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	CHECK_EQ(tide_pool_prestart(pool), -ESHUTDOWN);
	pool_close();
	CHECK_EQ(runs(&held), 12);
	CHECK(!held.told_to_stop);
}

TEST(abandon_may_follow_drain_and_is_not_undone)
{
	pool_open_full(2, 10);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(stats().abandoned, 10);
	CHECK(!tide_should_stop());
	pool_close();
	CHECK_EQ(runs(&held), 2);
	CHECK_EQ(held.reported[TIDE_ABANDONED], 10);
	CHECK(held.told_to_stop);
}

TEST(an_unused_pool_terminates_with_no_thread)
{
	pool_open(2, 2, 2);
	CHECK_OK(tide_pool_wait_idle(pool, TIDE_NOWAIT));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(tide_pool_wait_terminated(pool, TIDE_NOWAIT));
	CHECK_EQ(thread_fault.calls, 0);
}

TEST(shutdown_wakes_blocked_submitters)
{
	struct call submitters[4];

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 1);
	block_submitters(submitters, 4, &quick);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	calls_join(submitters, 4, -ESHUTDOWN);
	CHECK_EQ(stats().accepted, 2);
}

TEST(waits_time_out_and_never_early)
{
	pool_open(1, 1, 0);
	CHECK_TIMES_OUT(tide_pool_wait_terminated(pool, BRIEF), BRIEF);
	occupy(1);
	CHECK_TIMES_OUT(tide_pool_wait_idle(pool, BRIEF), BRIEF);
	CHECK_EQ(tide_pool_wait_idle(pool, 0), -ETIMEDOUT);
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(tide_pool_wait_terminated(pool, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_EQ(tide_pool_wait_terminated(pool, INT64_MIN), -ETIMEDOUT);
}

static void shut_own_pool_down(void *unused)
{
	(void)unused;
	CHECK(!tide_should_stop());
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK(tide_should_stop());
}

TEST(a_task_may_shut_its_pool_down)
{
	pool_open(1, 1, 0);
	CHECK_OK(tide_submit(pool, shut_own_pool_down, NULL));
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(stats().completed, 1);
}

static int destroy(void *unused)
{
	(void)unused;
	return tide_pool_destroy(pool);
}

static void hold_then_call_the_pool(void *job)
{
	hold(job);
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	CHECK_EQ(stats().state, TIDE_STOPPING);
}

TEST(destroy_drains_and_waits_out_blocked_calls)
{
	struct call submitters[3], waiters[3];

	config.overflow = TIDE_BLOCK;
	pool_open(1, 1, 4);
	submit_many(hold_then_call_the_pool, &held, 5);
	block_submitters(submitters, 3, &quick);
	call_start_blocked(&waiters[0], wait_idle, NULL);
	call_start_blocked(&waiters[1], wait_terminated, NULL);
	test_set_fixture(NULL, NULL);
	call_start_blocked(&waiters[2], destroy, NULL);
	calls_join(submitters, 3, -ESHUTDOWN);
	release_all(&held);
	calls_join(waiters, 3, 0);
	CHECK_EQ(runs(&held), 5);
}

TEST(destroy_of_an_idle_pool_waits_out_its_waiters)
{
	for (int round = 0; round < 20; round++) {
		struct call waiters[4];

		pool_open(1, 1, 0);
		calls_start(waiters, 4, wait_terminated, NULL);
		await_quiet();
		pool_destroy();
		calls_join(waiters, 4, 0);
	}
}

static pthread_key_t exit_key;

/* The destructor of a key runs after the worker's last line of library code. */
static void exit_slowly(void *job)
{
	sleep_for(BRIEF);
	run(job);
}

static void hold_and_watch_exit(void *job)
{
	CHECK_OK(pthread_setspecific(exit_key, &quick));
	hold(job);
}

TEST(no_thread_outlives_destroy_not_even_a_retired_one)
{
	CHECK_OK(pthread_key_create(&exit_key, exit_slowly));
	config.keep_alive = 0;
	pool_open(2, 6, 0);
	submit_many(hold_and_watch_exit, &held, 6);
	latch_wait(&held.started, 6);
	release_all(&held);
	AWAIT(stats().threads == 2);
	pool_destroy();
	CHECK_EQ(runs(&quick), 6);
	AWAIT(take_census("tide").threads == 0);
}

static void stick_at_exit(void *job)
{
	CHECK_OK(pthread_setspecific(exit_key, job));
}

/* One thread waits to join the slow one. The rest must not line up behind that. */
TEST(workers_that_leave_do_not_pile_up_behind_a_slow_one)
{
	CHECK_OK(pthread_key_create(&exit_key, hold));
	config.keep_alive = 0;
	pool_open(0, 1, 1);
	CHECK_OK(tide_submit(pool, stick_at_exit, &held));
	latch_wait(&held.started, 1);
	for (unsigned int i = 1; i <= 20; i++) {
		CHECK_OK(tide_submit(pool, run, &quick));
		latch_wait(&quick.finished, i);
		AWAIT(take_census("tide").threads <= 2 && !stats().threads);
	}
}

TEST(a_process_may_exit_with_its_pool_running)
{
	pool_open_full(2, 2);
	CHECK_EQ(stats().active, 2);
	exit(EXIT_SUCCESS);
}

static void abandon_again(void *arg, enum tide_outcome outcome)
{
	static _Thread_local unsigned int depth;

	CHECK_EQ(++depth, 1);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	report(arg, outcome);
	depth--;
}

TEST(abandoning_from_the_callback_of_an_abandoned_task_does_not_recurse)
{
	struct tide_task task = task_for(&quick);

	task.done = abandon_again;
	pool_open(1, 1, 10);
	occupy(1);
	for (int i = 0; i < 10; i++)
		CHECK_OK(tide_submit_task(pool, &task, NULL));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 10);
}
