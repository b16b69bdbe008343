/* SPDX-License-Identifier: MIT */
/* Nobody waits for another thread's pthread_create(), unless its task would have no worker. */
#include "futures.h"

#define MANY 500

static int grow_to_many(void *unused)
{
	(void)unused;
	return tide_pool_resize(pool, MANY, MANY, 2);
}

static int prestart(void *unused)
{
	(void)unused;
	return tide_pool_prestart(pool);
}

/* Two workers are busy, and a third thread is stuck on its way to creating all the others. */
static void check_calls_return_and_create_nothing(size_t room)
{
	uint64_t creations = thread_fault.calls;
	struct tide_timing timing = TIDE_TIMING_INIT;

	submit_many(hold, &held, room);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK_EQ(stats().threads, 2);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_OK(tide_pool_get_config(pool, &config));
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_KEEP_ALIVE));
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	release(&held, 1);
	latch_wait(&held.started, 3);
	CHECK_EQ(thread_fault.calls, creations);
}

static void finish_creating_many(struct call *creator)
{
	creation_resume();
	CHECK_OK(call_join(creator));
	CHECK_EQ(stats().threads, MANY);
	CHECK_EQ(stats().threads_started, MANY);
	latch_wait(&held.started, MANY + 1);
}

static void open_with_a_backlog_of_many(void)
{
	config.stack_size = 256 * KIB;
	pool_open(2, 2, MANY);
	occupy(2);
	submit_many(hold, &held, MANY - 2);
}

TEST(a_slow_resize_holds_up_nobody)
{
	struct call resizer;

	open_with_a_backlog_of_many();
	call_start_creating(&resizer, grow_to_many, NULL);
	check_calls_return_and_create_nothing(2);
	finish_creating_many(&resizer);
}

TEST(a_slow_prestart_holds_up_nobody)
{
	struct call starter;

	config.stack_size = 256 * KIB;
	pool_open(MANY, MANY, 2);
	occupy(2);
	call_start_creating(&starter, prestart, NULL);
	check_calls_return_and_create_nothing(MANY);
	finish_creating_many(&starter);
}

TEST(a_slow_submit_holds_up_no_other_that_has_a_worker)
{
	struct call submitter;

	pool_open(3, 3, 10);
	occupy(1);
	call_start_creating(&submitter, submit_hold, &held);
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 1);
	creation_resume();
	CHECK_OK(call_join(&submitter));
}

TEST(a_shrink_overtakes_the_creations_that_remain)
{
	struct call resizer;

	open_with_a_backlog_of_many();
	call_start_creating(&resizer, grow_to_many, NULL);
	CHECK_OK(tide_pool_resize(pool, 4, 4, MANY));
	creation_resume();
	CHECK_OK(call_join(&resizer));
	CHECK_EQ(stats().threads_started, 4);
	latch_wait(&held.started, 4);
}

/* The second submit has no worker to count on but the one that the first is creating. */
static void submit_two_to_no_worker(struct call *submitters)
{
	pool_open(1, 1, 10);
	call_start_creating(&submitters[0], submit_run, &quick);
	call_start_blocked(&submitters[1], submit_run, &quick);
}

TEST(a_submit_with_no_worker_waits_for_the_first)
{
	struct call submitters[2];

	submit_two_to_no_worker(submitters);
	creation_resume();
	calls_join(submitters, 2, 0);
	latch_wait(&quick.finished, 2);
	CHECK_EQ(stats().threads_started, 1);
}

TEST(and_fails_with_it_if_no_thread_can_be_created)
{
	struct call submitters[2];

	submit_two_to_no_worker(submitters);
	fault_arm(&thread_fault, 0);
	creation_resume();
	calls_join(submitters, 2, -ENOMEM);
	CHECK_EQ(stats().accepted + stats().queued, 0);
}

TEST(and_creates_it_if_only_that_creation_fails)
{
	struct call submitters[2];

	submit_two_to_no_worker(submitters);
	fault_arm_once(&thread_fault, 0);
	creation_resume();
	CHECK_EQ(call_join(&submitters[0]), -ENOMEM);
	CHECK_OK(call_join(&submitters[1]));
	latch_wait(&quick.finished, 1);
}

TEST(no_worker_retires_in_favour_of_one_that_may_never_exist)
{
	struct call submitter;

	config.keep_alive = 0;
	pool_open(0, 2, 0);
	occupy(1);
	call_start_creating(&submitter, submit_run, &quick);
	release_all(&held);
	AWAIT(stats().completed == 1);
	sleep_for(BRIEF); /* in which the worker offers to leave, again and again */
	CHECK_EQ(stats().threads, 1);
	fault_arm(&thread_fault, 0);
	creation_resume();
	CHECK_OK(call_join(&submitter));
	latch_wait(&quick.finished, 1);
}

static int refuse_to_start(void *context, void **worker_data)
{
	(void)context;
	(void)worker_data;
	return -EIO;
}

TEST(nor_does_a_failing_one)
{
	struct call starter;
	uint64_t failures;

	config.on_thread_start = refuse_to_start;
	pool_open(2, 2, 0);
	CHECK_OK(submit_run(&quick));
	call_start_creating(&starter, prestart, NULL);
	failures = stats().thread_failures;
	AWAIT(stats().thread_failures >= failures + 2 || stats().threads == 0);
	CHECK_EQ(stats().threads, 1);
	creation_resume();
	CHECK_EQ(call_join(&starter), -EIO);
}

TEST(no_worker_times_out_while_the_pool_is_growing)
{
	struct call starter;

	config.keep_alive = 0;
	config.core_timeout = true;
	pool_open(3, 3, 0);
	occupy(1);
	call_start_creating(&starter, prestart, NULL);
	release_all(&held);
	sleep_for(BRIEF); /* in which the worker offers to leave, again and again */
	creation_resume();
	CHECK_OK(call_join(&starter));
	CHECK_EQ(stats().peak_threads, 3);
	AWAIT(stats().threads == 0);
}

TEST(termination_waits_for_a_thread_that_is_being_created)
{
	struct call starter;

	pool_open(3, 3, 0);
	call_start_creating(&starter, prestart, NULL);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(tide_pool_wait_terminated(pool, TIDE_NOWAIT), -ETIMEDOUT);
	creation_resume();
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(call_join(&starter), -ESHUTDOWN);
	CHECK_EQ(stats().threads_started, 1);
}
