/* SPDX-License-Identifier: MIT */
/* The pool survives threads that fail to start, or exit. */
#include "fixture.h"

TEST(with_no_worker_and_no_thread_a_submit_fails_cleanly)
{
	pool_open(2, 2, 0);
	fault_arm(&thread_fault, 0);
	for (int i = 0; i < 5; i++)
		CHECK_EQ(submit_run(&quick), -ENOMEM);
	CHECK_GE(stats().thread_failures, 5);
	CHECK_EQ(stats().threads + stats().accepted + stats().queued, 0);
	CHECK_EQ(tide_pool_prestart(pool), -ENOMEM);
	fault_disarm(&thread_fault);
	occupy(2);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

/* Three tasks that call for three workers, of which one could be created. */
static void open_short_of_threads(void)
{
	pool_open(3, 3, 10);
	fault_arm(&thread_fault, 1);
	submit_many(hold, &held, 3);
	await_quiet();
	CHECK_EQ(stats().threads, 1);
	CHECK_GE(stats().thread_failures, 2);
	fault_disarm(&thread_fault);
}

TEST(the_next_submit_tries_again)
{
	open_short_of_threads();
	CHECK_OK(submit_run(&quick));
	latch_wait(&held.started, 3);
}

TEST(the_next_change_tries_again)
{
	open_short_of_threads();
	CHECK_OK(tide_pool_resize(pool, 3, 3, 11));
	latch_wait(&held.started, 3);
}

TEST(the_next_wait_tries_again)
{
	open_short_of_threads();
	CHECK_EQ(tide_pool_wait_idle(pool, 1), -ETIMEDOUT);
	latch_wait(&held.started, 3);
}

static atomic_int hook_result;

static int start_as_told(void *context, void **worker_data)
{
	(void)context;
	(void)worker_data;
	return hook_result;
}

static void count_stop(void *job, void *worker_data)
{
	(void)worker_data;
	run(job);
}

static struct job stops;

static void open_with_failing_hook(unsigned int core_threads)
{
	hook_result = -ECONNREFUSED;
	config.context = &stops;
	config.on_thread_start = start_as_told;
	config.on_thread_stop = count_stop;
	pool_open(core_threads, 1, 10);
}

TEST(a_failed_start_hook_takes_no_task_and_tries_again)
{
	open_with_failing_hook(1);
	CHECK_OK(submit_run(&quick));
	AWAIT(stats().thread_failures >= 3);
	CHECK_EQ(runs(&quick), 0);
	hook_result = 0;
	latch_wait(&quick.finished, 1);
	pool_close();
	CHECK_EQ(runs(&stops), 1);
}

TEST(a_failing_worker_takes_up_new_hooks)
{
	open_with_failing_hook(1);
	CHECK_OK(submit_run(&quick));
	AWAIT(stats().thread_failures >= 1);
	config.on_thread_start = NULL;
	config.on_thread_stop = NULL;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_THREAD_HOOKS));
	pool_close();
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(runs(&stops), 0);
}

static struct job starting;

static int hold_then_fail(void *context, void **worker_data)
{
	(void)context;
	(void)worker_data;
	hold(&starting);
	return -ECONNREFUSED;
}

TEST(no_worker_retires_in_favour_of_one_that_is_still_starting)
{
	pool_open(2, 2, 10);
	occupy(1);
	config.on_thread_start = hold_then_fail;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_THREAD_HOOKS));
	CHECK_OK(submit_run(&quick));
	latch_wait(&starting.started, 1);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	release_all(&held);
	latch_wait(&quick.finished, 1);
	CHECK_EQ(quick.ran_on, held.ran_on);
	release_all(&starting);
}

TEST(a_failed_start_hook_backs_off)
{
	int64_t start = now();

	open_with_failing_hook(1);
	CHECK_OK(submit_run(&quick));
	AWAIT(stats().thread_failures >= 6);
	CHECK_GE(now() - start, TIDE_MS(1 + 2 + 4 + 8 + 16));
}

TEST(prestart_reports_a_failed_hook_which_stops_when_not_needed)
{
	open_with_failing_hook(1);
	CHECK_EQ(tide_pool_prestart(pool), -ECONNREFUSED);
	CHECK_OK(tide_pool_resize(pool, 0, 1, 10));
	AWAIT(stats().threads == 0);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	hook_result = 1;
	CHECK_EQ(tide_pool_prestart(pool), -ENOMEM);
}

TEST(shutdown_abandons_what_a_failing_hook_leaves)
{
	open_with_failing_hook(1);
	submit_many(run, &quick, 5);
	pool_close();
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 5);
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(runs(&stops), 0);
}

static void hold_then_exit(void *job)
{
	hold(job);
	pthread_exit(NULL);
}

static void open_with_exiting_task(void)
{
	pool_open(1, 1, 10);
	CHECK_OK(tide_submit(pool, hold_then_exit, &held));
	submit_many(run, &quick, 5);
}

TEST(a_task_that_exits_has_completed_and_its_worker_is_replaced)
{
	open_with_exiting_task();
	release_all(&held);
	latch_wait(&quick.finished, 5);
	pool_wait_idle();
	CHECK_EQ(stats().completed, 6);
	CHECK_EQ(stats().threads_started, 2);
	CHECK(quick.ran_on != held.ran_on);
}

TEST(a_worker_that_exits_is_replaced_during_a_drain)
{
	open_with_exiting_task();
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	pool_close();
	CHECK_EQ(runs(&quick), 5);
}

TEST(shutdown_abandons_what_no_thread_can_be_created_for)
{
	open_with_exiting_task();
	fault_arm(&thread_fault, 0);
	pool_close();
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 5);
}
