/* SPDX-License-Identifier: MIT */
/* A start that failed is tried again by whoever waits, and says why it failed. */
#include <string.h>

#include "futures.h"

static struct tide_future *future;
static struct tide_group *group;

static int for_future(void *timeout)
{
	return tide_future_wait(future, *(int64_t *)timeout, NULL);
}

static int for_group(void *timeout)
{
	return tide_group_wait(group, *(int64_t *)timeout);
}

static int for_idleness(void *timeout)
{
	return tide_pool_wait_idle(pool, *(int64_t *)timeout);
}

static int (*const waits[])(void *timeout) = { for_future, for_group, for_idleness };
static int64_t forever = TIDE_FOREVER;

static void release_held(void *unused)
{
	(void)unused;
	release(&held, 1);
}

/* The only worker runs the awaited task, which ends once a second worker has run its rescue. */
static void open_with_a_stuck_task(size_t queue_capacity)
{
	struct tide_task task = held_task_for(&held);
	unsigned int target = runs(&held) + 1;

	pool_open(2, 2, queue_capacity);
	CHECK_OK(tide_group_create(&group));
	task.group = group;
	future = future_of(task);
	latch_wait(&held.started, target);
}

static void submit_rescue_with_no_thread(void)
{
	fault_arm(&thread_fault, 0);
	CHECK_OK(tide_submit(pool, release_held, NULL));
	CHECK_EQ(stats().threads, 1);
}

static void forget_pool(void)
{
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	tide_group_release(group);
	pool_destroy();
}

TEST(a_wait_starts_the_worker_that_its_task_needs)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		open_with_a_stuck_task(10);
		submit_rescue_with_no_thread();
		fault_disarm(&thread_fault);
		CHECK_OK(waits[i](&forever));
		forget_pool();
	}
}

TEST(so_does_a_poll)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		open_with_a_stuck_task(10);
		submit_rescue_with_no_thread();
		fault_disarm(&thread_fault);
		AWAIT(waits[i](&(int64_t){ TIDE_NOWAIT }) == 0);
		forget_pool();
	}
}

TEST(a_wait_that_began_before_the_failure_keeps_trying_with_pauses)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		struct call waiter;
		int64_t start;

		open_with_a_stuck_task(10);
		call_start_blocked(&waiter, waits[i], &forever);
		start = now();
		submit_rescue_with_no_thread();
		AWAIT(stats().thread_failures >= 6);
		CHECK_GE(now() - start, TIDE_MS(1 + 2 + 4 + 8));
		fault_disarm(&thread_fault);
		CHECK_OK(call_join(&waiter));
		forget_pool();
	}
}

TEST(a_wait_still_times_out_while_starts_fail)
{
	open_with_a_stuck_task(10);
	submit_rescue_with_no_thread();
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		CHECK_TIMES_OUT(waits[i](&(int64_t){ BRIEF }), BRIEF);
	fault_disarm(&thread_fault);
	forget_pool();
}

TEST(a_submit_that_is_refused_tries_again)
{
	open_with_a_stuck_task(0);
	submit_rescue_with_no_thread();
	fault_disarm(&thread_fault);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	latch_wait(&held.finished, 1);
	forget_pool();
}

TEST(a_blocked_submit_keeps_trying)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	open_with_a_stuck_task(0);
	submit_rescue_with_no_thread();
	call_start(&submitter, submit_run, &quick);
	AWAIT(stats().thread_failures >= 4);
	fault_disarm(&thread_fault);
	CHECK_OK(call_join(&submitter));
	forget_pool();
}

static int submit_rescue(void *unused)
{
	return tide_submit(pool, release_held, unused);
}

TEST(and_so_does_one_that_blocked_before_the_failure)
{
	struct call rescuer, submitter;

	config.overflow = TIDE_BLOCK;
	open_with_a_stuck_task(0);
	call_start_creating(&rescuer, submit_rescue, NULL);
	call_start_blocked(&submitter, submit_run, &quick);
	fault_arm_once(&thread_fault, 0);
	creation_resume();
	CHECK_OK(call_join(&rescuer));
	CHECK_OK(call_join(&submitter));
	forget_pool();
}

static void run_in_group_on(struct tide_pool *other)
{
	struct tide_task task = task_for(&quick);

	task.group = group;
	CHECK_OK(tide_submit_task(other, &task, NULL));
	CHECK_OK(tide_pool_wait_idle(other, TIDE_FOREVER));
}

TEST(a_group_knows_each_of_its_pools_and_outlives_them)
{
	struct tide_task task = held_task_for(&held);
	struct tide_pool *others[3];
	struct call waiter;

	CHECK_OK(tide_group_create(&group));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		CHECK_OK(tide_pool_create(&others[i], NULL));
		run_in_group_on(others[i]);
	}
	CHECK_OK(tide_pool_destroy(others[1]));
	pool_open(2, 2, 10);
	task.group = group;
	future = future_of(task);
	CHECK_OK(tide_pool_destroy(others[0]));
	call_start_blocked(&waiter, for_group, &forever);
	submit_rescue_with_no_thread();
	fault_disarm(&thread_fault);
	CHECK_OK(call_join(&waiter));
	CHECK_OK(tide_pool_destroy(others[2]));
	forget_pool();
}

TEST(a_lasting_group_keeps_nothing_for_each_pool_that_it_outlives)
{
	struct holdings first = { 0 };

	CHECK_OK(tide_group_create(&group));
	for (int round = 0; round < 10; round++) {
		pool_open(1, 1, 1);
		run_in_group_on(pool);
		pool_close();
		if (round == 0)
			first = holdings();
	}
	check_nothing_leaked(first);
	tide_group_release(group);
}

static void check_error_says(const char *words, int code)
{
	if (!strstr(tide_last_error(), words) || !strstr(tide_last_error(), strerror(code)))
		test_fail(__FILE__, __LINE__, "\"%s\" lacks %s or %s", tide_last_error(), words,
			  strerror(code));
	tide_set_last_error(NULL);
}

TEST(a_thread_that_cannot_be_created_is_explained)
{
	pool_open(2, 2, 10);
	fault_arm(&thread_fault, 0);
	CHECK_EQ(submit_run(&quick), -ENOMEM);
	check_error_says("thread", EAGAIN);
	CHECK_EQ(tide_pool_prestart(pool), -ENOMEM);
	check_error_says("thread", EAGAIN);
	fault_disarm(&thread_fault);
	fault_arm_once(&memory_fault, 0);
	CHECK_EQ(tide_pool_prestart(pool), -ENOMEM);
	check_error_says("thread", ENOMEM);
}

TEST(a_submit_that_succeeds_all_the_same_leaves_the_last_error_alone)
{
	open_with_a_stuck_task(10);
	tide_set_last_error("earlier");
	submit_rescue_with_no_thread();
	CHECK(strcmp(tide_last_error(), "earlier") == 0);
	fault_disarm(&thread_fault);
	forget_pool();
}

static int start_with(void *result, void **worker_data)
{
	(void)worker_data;
	return *(atomic_int *)result;
}

TEST(a_start_hook_that_fails_is_explained)
{
	static atomic_int result = -ECONNREFUSED;

	config.context = &result;
	config.on_thread_start = start_with;
	pool_open(1, 1, 0);
	CHECK_EQ(tide_pool_prestart(pool), -ECONNREFUSED);
	check_error_says("on_thread_start", ECONNREFUSED);
	result = 7;
	CHECK_EQ(tide_pool_prestart(pool), -ENOMEM);
	CHECK(strcmp(tide_last_error(), "on_thread_start returned 7") == 0);
}
