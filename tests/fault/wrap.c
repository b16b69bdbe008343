/* SPDX-License-Identifier: MIT */
/*
 * The gate's counts, a group's round, and a store's counts, indices and moves start a few steps
 * short of their limit. Each scenario is played with the wrap falling on each of its first steps.
 */
#include <string.h>

#include "futures.h"
#include "line.h"
#include "races.h"

static void at_each_headroom(uint64_t most, void (*scenario)(void))
{
	for (race_headroom = 1; race_headroom <= most; race_headroom++) {
		memset(&held, 0, sizeof(held));
		memset(&quick, 0, sizeof(quick));
		scenario();
	}
}

static void fill_and_empty_line(size_t capacity)
{
	CHECK_OK(tide_queue_resize(line, capacity));
	put_many(capacity);
	CHECK_EQ(line_put(TIDE_NOWAIT), -EAGAIN);
	for (size_t left = capacity; left; left--) {
		CHECK_EQ(tide_queue_length(line), left);
		CHECK_OK(line_take(TIDE_NOWAIT));
	}
	CHECK_EQ(line_take(TIDE_NOWAIT), -EAGAIN);
}

/* The larger sizes move a ring's backlog up twice, and the small ones move it down. */
static void cycle_line(void)
{
	static const size_t capacities[] = { 1, 3, 600, 2, 300, 1 };

	CHECK_OK(line_open(1));
	for (size_t i = 0; i < ARRAY_SIZE(capacities); i++)
		fill_and_empty_line(capacities[i]);
	line_close();
}

TEST(a_queue_keeps_its_order_and_its_capacity)
{
	at_each_headroom(SANITIZED ? 50 : 700, cycle_line);
}

static void wake_both_ends(void)
{
	struct call call;

	CHECK_OK(line_open(1));
	for (int round = 0; round < 2; round++) {
		call_start_blocked(&call, take_one, NULL);
		put_many(2);
		CHECK_OK(call_join(&call));
		call_start_blocked(&call, put_one, NULL);
		take_many(2);
		CHECK_OK(call_join(&call));
	}
	line_close();
}

TEST(blocked_puts_and_takes_are_woken)
{
	at_each_headroom(7, wake_both_ends);
}

static void fill_and_drain_pool(void)
{
	pool_open(1, 3, 2);
	for (unsigned int round = 1; round <= 2; round++) {
		submit_many(hold, &held, 5);
		CHECK_EQ(submit_run(&quick), -EAGAIN);
		latch_wait(&held.started, 5 * round - 2);
		CHECK_EQ(stats().queued, 2);
		CHECK_EQ(stats().accepted, 5 * round);
		for (int left = 5; left; left--) {
			AWAIT(stats().active + stats().queued == (size_t)left);
			CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
			release(&held, 1);
		}
		pool_wait_idle();
	}
	pool_close();
	CHECK_EQ(runs(&held), 10);
}

TEST(a_pool_admits_grows_and_counts_exactly)
{
	at_each_headroom(11, fill_and_drain_pool);
}

static void drain_backlog(void)
{
	pool_open_full(1, 4);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	CHECK_EQ(tide_pool_wait_terminated(pool, TIDE_NOWAIT), -ETIMEDOUT);
	pool_close();
	CHECK_EQ(runs(&held), 5);
}

TEST(a_shutdown_drains_across_the_wrap)
{
	at_each_headroom(6, drain_backlog);
}

/* A sweep takes the counts back, over the wrap if it has just been passed. */
static void sweep_twice(void)
{
	pool_open(1, 1, 10);
	occupy(1);
	for (int i = 0; i < 160; i++) {
		struct tide_future *future = future_of(task_for(&held));

		CHECK_OK(tide_future_cancel(future));
		tide_future_release(future);
		if (i % 40 == 0)
			CHECK_OK(submit_run(&quick));
	}
	pool_close();
	CHECK_EQ(runs(&quick), 4);
	CHECK_EQ(runs(&held), 1);
}

TEST(sweeps_keep_the_live_tasks)
{
	at_each_headroom(80, sweep_twice);
}

static int wait_for_group(void *group)
{
	return tide_group_wait(group, TIDE_FOREVER);
}

static void use_group_thrice(void)
{
	struct tide_task task = held_task_for(&held);
	struct call waiter;

	pool_open(1, 1, 10);
	CHECK_OK(tide_group_create(&task.group));
	for (int round = 0; round < 3; round++) {
		CHECK_OK(tide_submit_task(pool, &task, NULL));
		call_start_blocked(&waiter, wait_for_group, task.group);
		release(&held, 1);
		CHECK_OK(call_join(&waiter));
		CHECK_OK(tide_group_wait(task.group, TIDE_NOWAIT));
	}
	tide_group_release(task.group);
	pool_close();
}

TEST(a_group_wakes_its_waiters_in_every_round)
{
	at_each_headroom(3, use_group_thrice);
}
