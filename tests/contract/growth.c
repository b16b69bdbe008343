/* SPDX-License-Identifier: MIT */
/* Enough workers and no more, under both growth orders. */
#include <sys/param.h>

#include "fixture.h"

static int workers_promised(int core, int max, int capacity, int places)
{
	int below_core = MIN(places, MAX(core, 1));
	int beyond_queue = places - capacity;

	if (config.growth == TIDE_THREADS_FIRST)
		return MIN(max, places);
	return MIN(max, MAX(below_core, beyond_queue));
}

static void check_each_submit(int core, int max, int capacity)
{
	struct job job = { 0 };

	pool_open(core, max, capacity);
	CHECK_EQ(stats().threads, 0);
	for (int places = 1; places <= max + capacity; places++) {
		int workers = workers_promised(core, max, capacity, places);

		CHECK_OK(submit_hold(&job));
		CHECK_EQ(stats().threads, workers);
		latch_wait(&job.started, workers);
	}
	release_all(&job);
	pool_close();
}

static void check_every_shape(void)
{
	for (int max = 1; max <= 4; max++)
		for (int core = 0; core <= max; core++)
			for (int capacity = 0; capacity <= 3; capacity++)
				check_each_submit(core, max, capacity);
}

TEST(queue_first_follows_the_formula)
{
	check_every_shape();
}

TEST(threads_first_follows_the_formula)
{
	config.growth = TIDE_THREADS_FIRST;
	check_every_shape();
}

static void check_running(unsigned int workers)
{
	CHECK_EQ(stats().threads, workers);
	latch_wait(&held.started, workers);
}

TEST(each_change_starts_the_workers_that_it_calls_for)
{
	pool_open(1, 6, 100);
	submit_many(hold, &held, 10);
	check_running(1);
	CHECK_OK(tide_pool_resize(pool, 3, 6, 100));
	check_running(3);
	CHECK_OK(tide_pool_resize(pool, 3, 6, 6));
	check_running(4);
	config.growth = TIDE_THREADS_FIRST;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_GROWTH));
	check_running(6);
	CHECK_OK(tide_pool_resize(pool, 20, 20, 6));
	check_running(10);
}

TEST(an_idle_worker_is_used_before_another_is_started)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(4, 8, 10);
	for (int i = 0; i < 100; i++)
		run_in_pool(run, &quick);
	CHECK_OK(tide_pool_resize(pool, 8, 8, 10));
	CHECK_EQ(stats().threads_started, 1);
}

TEST(prestart_starts_just_the_core)
{
	pool_open(3, 8, 10);
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_EQ(stats().threads, 3);
	CHECK_EQ(stats().threads_started, 3);
}

#define PARTY 6

static void meet(void *arrivals)
{
	latch_add(arrivals, 1);
	latch_wait(arrivals, PARTY);
}

static void check_parties_meet(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		struct latch arrivals = { 0 };

		submit_many(meet, &arrivals, PARTY);
		pool_wait_idle();
		CHECK_EQ(arrivals.count, PARTY);
		test_progress();
	}
}

TEST(tasks_that_wait_for_each_other_wake_every_sleeper)
{
	pool_open(PARTY, PARTY, 100);
	check_parties_meet(ROUNDS(2000));
}

TEST(tasks_that_wait_for_each_other_replace_retiring_workers)
{
	config.growth = TIDE_THREADS_FIRST;
	config.keep_alive = 0;
	pool_open(0, PARTY, 100);
	check_parties_meet(ROUNDS(1000));
}

TEST(a_task_is_not_stranded_as_the_last_worker_retires)
{
	config.keep_alive = 0;
	pool_open(0, 1, 10);
	for (unsigned int round = 1; round <= ROUNDS(4000); round++) {
		CHECK_OK(submit_run(&quick));
		latch_wait(&quick.finished, round); /* a wait for the pool might start a worker */
		test_progress();
	}
	CHECK_EQ(runs(&quick), ROUNDS(4000));
}
