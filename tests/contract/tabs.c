/* SPDX-License-Identifier: MIT */
/* Workers handle runs of a group's members together. No program can tell. */
#include "spawner.h"

#define MANY 100

static struct job blocker;

/* The only worker goes from the members straight on to @next, which keeps it. */
static void check_group_ends_before(struct tide_task next)
{
	struct tide_group *group = new_group();

	open_with_busy_worker(MANY + 1);
	for (int i = 0; i < MANY; i++)
		SUBMIT(BARE(.fn = run, .arg = &quick, .group = group));
	SUBMIT(next);
	release_all(&held);
	latch_wait(&blocker.started, 1);
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	release_all(&blocker);
	tide_group_release(group);
}

TEST(a_group_is_empty_before_a_plain_task_starts)
{
	check_group_ends_before(BARE(.fn = hold, .arg = &blocker));
}

TEST(a_group_is_empty_before_a_member_of_another_starts)
{
	struct tide_group *other = new_group();

	check_group_ends_before(HELD(&blocker, .group = other));
	tide_group_release(other);
}

TEST(what_comes_after_a_group_is_ready_for_the_next_take)
{
	struct tide_group *group = new_group();
	static struct job urgent, usual;

	open_with_busy_worker(5);
	for (int i = 0; i < 3; i++)
		SUBMIT(TASK(&quick, .group = group));
	SUBMIT(task_for(&usual));
	SUBMIT(TASK(&urgent, .after = group, .priority = HIGH));
	finish_all();
	CHECK_LE(urgent.turn, usual.turn);
	tide_group_release(group);
}

static struct tide_group *siblings;

/* A thief takes the first, which keeps it, and some of the rest with it. */
static void have_thief_stuck_with_siblings(void)
{
	siblings = new_group();
	pool_open(2, 2, 0);
	occupy(2);
	SPAWN(BARE(.fn = hold, .arg = &blocker, .group = siblings));
	for (int i = 0; i < MANY; i++)
		SPAWN(TASK(&quick, .group = siblings));
	release(&held, 1);
	latch_wait(&blocker.started, 1);
}

static void free_thief(void)
{
	release_all(&blocker);
	CHECK_OK(tide_group_wait(siblings, TIDE_FOREVER));
	tide_group_release(siblings);
}

TEST(another_worker_gets_the_siblings_of_a_stuck_thief)
{
	have_thief_stuck_with_siblings();
	release_all(&held);
	latch_wait(&quick.finished, MANY);
	free_thief();
}

TEST(a_cancel_finds_the_siblings_of_a_stuck_thief)
{
	have_thief_stuck_with_siblings();
	CHECK_OK(tide_group_cancel(siblings));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], MANY);
	free_thief();
}
