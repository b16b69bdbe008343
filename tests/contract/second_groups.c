/* SPDX-License-Identifier: MIT */
/* A task that is a member of two groups. */
#include "spawner.h"

static struct tide_group *first, *second;

#define IN_BOTH .group = first, .second_group = second

static void make_groups(void)
{
	first = new_group();
	second = new_group();
}

static void check_both_are_empty(uint64_t dropped)
{
	CHECK_OK(tide_group_wait(first, TIDE_FOREVER));
	CHECK_OK(tide_group_wait(second, TIDE_NOWAIT));
	CHECK_EQ(tide_group_dropped(first), dropped);
	CHECK_EQ(tide_group_dropped(second), dropped);
	tide_group_release(first);
	tide_group_release(second);
}

TEST(it_keeps_both_busy_and_holds_back_what_comes_after_either)
{
	pool_open(2, 2, 2);
	make_groups();
	SUBMIT(HELD(&held, IN_BOTH));
	SUBMIT(TASK(&quick, .after = first));
	SUBMIT(TASK(&quick, .after = second));
	CHECK(is_held_back(&quick));
	CHECK_EQ(tide_group_wait(first, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_EQ(tide_group_wait(second, TIDE_NOWAIT), -ETIMEDOUT);
	finish_all();
	CHECK_EQ(runs(&quick), 2);
	check_both_are_empty(0);
}

static void start_some_and_wait_for_second(void *unused)
{
	static struct job unrelated;

	(void)unused;
	SPAWN(TASK(&unrelated, .group = first));
	SUBMIT(TASK(&quick, IN_BOTH));
	SPAWN(TASK(&quick, IN_BOTH));
	SPAWN(TASK(&quick, .second_group = second));
	SPAWN(TASK(&quick, IN_BOTH, .delay = TIDE_MS(1)));
	SUBMIT(TASK(&quick, .key = 1));
	SPAWN(TASK(&quick, IN_BOTH, .key = 1));
	CHECK_OK(tide_group_wait(second, TIDE_FOREVER));
	CHECK_EQ(runs(&quick), 6);
	CHECK_EQ(runs(&unrelated), 0);
}

TEST(the_only_worker_runs_it_in_a_wait_for_the_second)
{
	pool_open(1, 1, 4);
	make_groups();
	run_in_pool(start_some_and_wait_for_second, NULL);
	check_both_are_empty(0);
}

static void cancel_through(struct tide_group **cancelled)
{
	open_with_busy_worker(4);
	make_groups();
	SUBMIT(TASK(&quick, IN_BOTH));
	SUBMIT(TASK(&quick, IN_BOTH, .delay = AGES));
	SPAWN(TASK(&quick, IN_BOTH));
	CHECK_OK(tide_group_cancel(*cancelled));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 3);
	check_both_are_empty(3);
}

TEST(a_cancel_of_the_first_drops_it)
{
	cancel_through(&first);
}

TEST(a_cancel_of_the_second_drops_it)
{
	cancel_through(&second);
}

TEST(a_cancel_of_the_second_tells_it_to_stop)
{
	pool_open(1, 1, 0);
	make_groups();
	SUBMIT(HELD(&held, IN_BOTH));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_group_cancel(second));
	finish_all();
	CHECK(held.told_to_stop);
	SUBMIT(TASK(&quick, IN_BOTH));
	check_both_are_empty(0);
	CHECK(!quick.told_to_stop);
}

TEST(both_count_it_if_a_full_pool_discards_it)
{
	config.overflow = TIDE_DISCARD;
	open_with_busy_worker(0);
	make_groups();
	SUBMIT(TASK(&quick, IN_BOTH));
	check_both_are_empty(1);
}

static void wait_for_second(void *unused)
{
	(void)unused;
	CHECK_EQ(tide_group_wait(second, TIDE_FOREVER), -EDEADLK);
}

TEST(it_cannot_wait_for_the_second_or_come_after_it)
{
	pool_open(1, 1, 0);
	make_groups();
	CHECK_INVALID(try_submit(TASK(&quick, IN_BOTH, .after = second)), "wait for itself");
	CHECK_INVALID(try_submit(TASK(&quick, .group = first, .second_group = first)),
		      "task.second_group is task.group");
	SUBMIT(BARE(.fn = wait_for_second, IN_BOTH));
	check_both_are_empty(0);
}

static void spawn_into_cancelled_first(void *unused)
{
	(void)unused;
	CHECK_OK(tide_group_cancel(first));
	SPAWN(TASK(&quick, IN_BOTH));
	CHECK_OK(tide_group_wait(second, TIDE_FOREVER));
}

static void spawn_with_delay_in_a_drain(void *unused)
{
	(void)unused;
	shut_down(TIDE_DRAIN);
	SPAWN(TASK(&quick, IN_BOTH, .delay = AGES));
	CHECK_OK(tide_group_wait(second, TIDE_FOREVER));
}

static void check_waiter_drops_it(tide_fn *member_of_first, enum tide_outcome outcome)
{
	pool_open(1, 1, 0);
	make_groups();
	SUBMIT(BARE(.fn = member_of_first, .group = first));
	check_both_are_empty(1);
	CHECK_EQ(quick.reported[outcome], 1);
}

TEST(a_wait_for_the_second_drops_one_that_was_born_cancelled)
{
	check_waiter_drops_it(spawn_into_cancelled_first, TIDE_CANCELLED);
}

TEST(a_wait_for_the_second_drops_one_that_a_drain_abandons)
{
	check_waiter_drops_it(spawn_with_delay_in_a_drain, TIDE_ABANDONED);
}

#define LEVELS 12

static unsigned int waiting, most_waiting; /* the only worker's */

static void grow(void *levels)
{
	waiting--;
	for (int i = 0; levels && i < 2; i++) {
		SPAWN(BARE(.fn = grow, .arg = (void *)((uintptr_t)levels - 1), IN_BOTH));
		if (++waiting > most_waiting)
			most_waiting = waiting;
	}
}

/* Breadth first, all the leaves would wait at once. */
TEST(a_tree_of_them_goes_depth_first)
{
	pool_open(1, 1, 0);
	make_groups();
	waiting = 1;
	SPAWN(BARE(.fn = grow, .arg = (void *)LEVELS, IN_BOTH));
	check_both_are_empty(0);
	CHECK_LE(most_waiting, (1 << LEVELS) / 8);
}
