/* SPDX-License-Identifier: MIT */
/* The pool comes back down, under load too. */
#include "fixture.h"

static void reach_peak(unsigned int threads)
{
	occupy(threads);
	CHECK_EQ(stats().threads, threads);
	release(&held, threads);
	pool_wait_idle();
}

TEST(the_most_recently_idle_worker_is_woken_first)
{
	static struct job jobs[4];

	pool_open(4, 4, 0);
	for (int i = 0; i < 4; i++) {
		CHECK_OK(submit_hold(&jobs[i]));
		latch_wait(&jobs[i].started, 1);
	}
	for (int i = 0; i < 4; i++) {
		release(&jobs[i], 1);
		await_quiet();
	}
	for (int i = 0; i < 10; i++) {
		run_in_pool(run, &quick);
		CHECK_EQ(quick.ran_on, jobs[3].ran_on);
		await_quiet();
	}
}

TEST(idle_workers_time_out_exactly_to_core)
{
	config.keep_alive = BRIEF;
	pool_open(3, 16, 0);
	reach_peak(16);
	AWAIT(stats().threads <= 3);
	sleep_for(3 * BRIEF);
	CHECK_EQ(stats().threads, 3);
	CHECK_EQ(stats().threads_retired, 13);
	AWAIT(take_census("tide").threads == 3);
}

TEST(core_timeout_goes_to_zero_and_comes_back)
{
	config.keep_alive = BRIEF;
	config.core_timeout = true;
	pool_open(4, 4, 0);
	reach_peak(4);
	AWAIT(stats().threads == 0);
	run_in_pool(run, &quick);
	CHECK_EQ(stats().threads_started, 5);
}

TEST(no_keep_alive_retires_at_once)
{
	config.keep_alive = 0;
	pool_open(1, 4, 0);
	reach_peak(4);
	await_quiet();
	CHECK_EQ(stats().threads, 1);
}

TEST(idle_time_counts_from_the_last_task)
{
	int64_t released;

	config.keep_alive = 3 * BRIEF;
	pool_open(0, 1, 0);
	occupy(1);
	sleep_for(config.keep_alive);
	released = now();
	release_all(&held);
	AWAIT(stats().threads == 0);
	CHECK_GE(now() - released, config.keep_alive);
}

/*
 * A 500 ms task every 20 ms keeps 25 workers busy. Latches stand in for the times: each step ends
 * the oldest of 25 tasks and submits another. Waking in turn would reach each of the 300 workers
 * well within the keep-alive, and the pool would stay at its peak.
 */
TEST(steady_load_after_a_peak_comes_down_to_core)
{
	int64_t peak_end;

	config.keep_alive = TIDE_MS(500);
	config.stack_size = 256 * KIB;
	pool_open(50, 300, 0);
	occupy(300);
	peak_end = now();
	release(&held, 275);
	AWAIT(stats().active == 25);
	while (stats().threads > 50) {
		unsigned int finished = held.finished.count;

		release(&held, 1);
		latch_wait(&held.finished, finished + 1);
		sleep_for(TIDE_MS(0.2)); /* the pace of the load; the worker goes to sleep */
		occupy(1);
	}
	CHECK_GE(now() - peak_end, config.keep_alive);
	CHECK_EQ(stats().threads, 50);
	CHECK_EQ(stats().peak_threads, 300);
}

TEST(trim_retires_the_idle_surplus_over_core)
{
	config.keep_alive = TIDE_FOREVER;
	pool_open(2, 8, 0);
	for (int round = 0; round < 2; round++) {
		reach_peak(8);
		await_quiet();
		CHECK_EQ(stats().threads, 8);
		CHECK_OK(tide_pool_trim(pool));
		await_quiet();
		CHECK_EQ(stats().threads, 2);
	}
}

TEST(trim_keeps_the_workers_that_tasks_require)
{
	config.keep_alive = TIDE_FOREVER;
	pool_open(1, 8, 0);
	reach_peak(8);
	occupy(3);
	CHECK_OK(tide_pool_trim(pool));
	await_quiet();
	CHECK_EQ(stats().threads, 3);
}

TEST(trim_retires_busy_workers_after_their_task)
{
	config.keep_alive = TIDE_FOREVER;
	pool_open_full(4, 0);
	CHECK_OK(tide_pool_resize(pool, 1, 4, 100));
	CHECK_OK(tide_pool_trim(pool));
	release_all(&held);
	await_quiet();
	CHECK_EQ(stats().threads, 1);
}
