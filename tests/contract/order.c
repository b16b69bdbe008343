/* SPDX-License-Identifier: MIT */
/* Order and visibility. The data here is not atomic, for ThreadSanitizer to judge. */
#include "shorthand.h"

static uintptr_t next_expected;

static void expect_in_order(void *number)
{
	CHECK_EQ((uintptr_t)number, next_expected++);
}

TEST(one_worker_runs_tasks_in_order_through_resizes)
{
	uint64_t random = test_options.seed;
	uintptr_t count = ROUNDS(200000);

	config.overflow = TIDE_BLOCK;
	pool_open(1, 1, 100);
	for (uintptr_t i = 0; i < count; i++) {
		if (i % 1000 == 0)
			CHECK_OK(tide_pool_resize(pool, 1, 1, 16u << random_below(&random, 12)));
		CHECK_OK(tide_submit(pool, expect_in_order, (void *)i));
	}
	pool_wait_idle();
	CHECK_EQ(next_expected, count);
}

static int submit_in_turn(void *unused)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	static uintptr_t next;

	(void)unused;
	for (int i = 0; i < ROUNDS(40000); i++) {
		pthread_mutex_lock(&turn);
		CHECK_OK(tide_submit(pool, expect_in_order, (void *)next++));
		pthread_mutex_unlock(&turn);
	}
	return 0;
}

TEST(order_holds_across_submitting_threads)
{
	struct call submitters[4];

	pool_open(1, 1, TIDE_UNBOUNDED);
	calls_start(submitters, 4, submit_in_turn, NULL);
	calls_join(submitters, 4, 0);
	pool_wait_idle();
	CHECK_EQ(next_expected, 4 * ROUNDS(40000));
}

TEST(many_workers_take_the_oldest_task_first)
{
	static struct job jobs[20];

	pool_open(3, 3, 20);
	occupy(3);
	for (int i = 0; i < 20; i++)
		CHECK_OK(submit_hold(&jobs[i]));
	for (int i = 0; i < 20; i++) {
		release(i < 3 ? &held : &jobs[i - 3], 1);
		latch_wait(&jobs[i].started, 1);
		CHECK_EQ(jobs[i].turn, 4 + i);
	}
	for (int i = 17; i < 20; i++)
		release(&jobs[i], 1);
}

static void negate(void *number)
{
	*(int *)number = -*(int *)number;
}

static void check_writes_cross(int (*wait)(void *unused))
{
	int numbers[64];

	for (int i = 0; i < 64; i++) {
		numbers[i] = i;
		CHECK_OK(tide_submit(pool, negate, &numbers[i]));
	}
	CHECK_OK(wait(NULL));
	for (int i = 0; i < 64; i++)
		CHECK_EQ(numbers[i], -i);
}

static int drain(void *unused)
{
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	return wait_terminated(unused);
}

TEST(writes_reach_the_task_and_come_back_with_a_wait)
{
	pool_open(4, 4, 64);
	for (int round = 0; round < 200; round++)
		check_writes_cross(wait_idle);
	check_writes_cross(drain);
}

/* With @successes allocations left for the first of two submits. False if that was enough. */
static bool keeps_order_without_memory(struct tide_task first, uint64_t successes)
{
	uint64_t strikes = peek(&memory_fault.strikes);
	struct tide_future *future;
	int error;

	config.paused = true;
	pool_open(1, 1, 10);
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_OK(tide_group_create(&first.group));
	await_quiet();
	fault_arm(&memory_fault, successes);
	error = tide_submit_task(pool, &first, &future);
	fault_disarm(&memory_fault);
	if (error) {
		CHECK_EQ(error, -ENOMEM);
		CHECK_OK(tide_group_wait(first.group, TIDE_NOWAIT));
		CHECK_LOAD(0, 0, 0);
		CHECK_OK(tide_submit_task(pool, &first, &future));
	}
	CHECK_OK(tide_submit(pool, expect_in_order, (void *)1));
	next_expected = 0;
	SET(PAUSED, paused, false);
	CHECK_OK(wait_idle(NULL));
	CHECK_EQ(next_expected, 2);
	tide_future_release(future);
	tide_group_release(first.group);
	pool_close();
	return peek(&memory_fault.strikes) != strikes;
}

static void check_order_without_memory(struct tide_task first)
{
	uint64_t successes = 0;

	while (keeps_order_without_memory(first, successes))
		successes++;
	CHECK_GE(successes, 1);
}

TEST(a_task_whose_key_is_free_keeps_its_turn_or_is_refused_for_lack_of_memory)
{
	check_order_without_memory(BARE(.fn = expect_in_order, .key = 1));
}

TEST(so_does_one_that_expires_on_time)
{
	config.expire_on_time = true;
	check_order_without_memory(BARE(.fn = expect_in_order, .queue_timeout = TIDE_SEC(3600)));
}
