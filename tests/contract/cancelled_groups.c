/* SPDX-License-Identifier: MIT */
/* What a member adds to its group after a cancel ends as cancelled, by either verb. */
#include "spawner.h"

static int (*add)(struct tide_task task);
static struct tide_group *group;

#define TEST_BOTH_VERBS(name)           \
	static void name(void);         \
	TEST(name##_by_spawn)           \
	{                               \
		play(try_spawn, name);  \
	}                               \
	TEST(name##_by_submit)          \
	{                               \
		play(try_submit, name); \
	}                               \
	static void name(void)

static void play(int (*verb)(struct tide_task task), void (*scene)(void))
{
	add = verb;
	group = new_group();
	pool_open(2, 2, TIDE_UNBOUNDED);
	scene();
	tide_group_release(group);
}

/* Start a member that calls hold(), and cancel the group while it is there. */
static void cancel_during(struct tide_task member)
{
	member.group = group;
	CHECK_OK(add(member));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_group_cancel(group));
}

static void check_cancelled(unsigned int count)
{
	release_all(&held);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(quick.reported[TIDE_CANCELLED], count);
	CHECK_EQ(tide_group_dropped(group), count);
}

static void add_member(void *job)
{
	CHECK_OK(add(TASK(job, .group = group)));
}

static void add_each_kind(void *gate)
{
	hold(&held);
	add_member(&quick);
	CHECK_OK(add(TASK(&quick, .group = group, .delay = AGES)));
	CHECK_OK(add(TASK(&quick, .group = group, .after = gate)));
	CHECK_OK(add(TASK(&quick, .group = group, .key = 1, .priority = HIGH)));
	CHECK_OK(tide_submit_all(pool, &TASK(&quick, .group = group), 1));
}

TEST_BOTH_VERBS(what_a_member_adds_is_cancelled)
{
	struct tide_group *gate = entered_group();

	cancel_during(BARE(.fn = add_each_kind, .arg = gate));
	check_cancelled(5);
	leave_and_release(gate);
}

static void add_as_done(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	(void)outcome;
	add_member(&quick);
}

TEST_BOTH_VERBS(so_is_what_its_done_adds)
{
	cancel_during(BARE(.fn = hold, .arg = &held, .done = add_as_done));
	check_cancelled(1);
}

TEST_BOTH_VERBS(so_is_what_the_done_of_a_dropped_member_adds)
{
	CHECK_OK(add(BARE(.fn = nothing, .done = add_as_done, .group = group, .delay = AGES)));
	CHECK_OK(tide_group_cancel(group));
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1);
}

static void add_in_pieces(void *unused)
{
	(void)unused;
	hold(&held);
	split(HALVES(add_member, &quick, add_member, &quick));
}

TEST_BOTH_VERBS(so_is_what_its_pieces_add)
{
	cancel_during(BARE(.fn = add_in_pieces));
	check_cancelled(2);
}

static void add_elsewhere(void *other)
{
	hold(&held);
	CHECK_OK(add(task_for(&quick)));
	CHECK_OK(add(TASK(&quick, .group = other)));
}

TEST_BOTH_VERBS(what_it_starts_outside_the_group_runs)
{
	struct tide_group *other = new_group();

	cancel_during(BARE(.fn = add_elsewhere, .arg = other));
	finish_all();
	CHECK_EQ(runs(&quick), 2);
	tide_group_release(other);
}

static void hold_and_add(void *job)
{
	hold(&held);
	add_member(job);
}

TEST_BOTH_VERBS(others_use_the_group_again_while_the_old_member_runs)
{
	static struct job fresh;

	cancel_during(BARE(.fn = hold_and_add, .arg = &quick));
	CHECK_OK(add(BARE(.fn = add_member, .arg = &fresh, .group = group)));
	latch_wait(&fresh.finished, 1);
	check_cancelled(1);
}

#define LEVELS 12
#define CANCEL_AT 100

static _Atomic uint64_t started, started_late;
static atomic_bool cancel_returned;

static void branch(void *arg)
{
	uintptr_t levels = (uintptr_t)arg;
	struct tide_task child = BARE(.fn = branch, .arg = (void *)(levels - 1),
				      .done = ignore_outcome, .group = group);
	uint64_t turn = tally(&started, 1);

	if (cancel_returned)
		tally(&started_late, 1);
	if (turn >= CANCEL_AT)
		hold(&held);
	for (int i = 0; levels > 1 && i < 2; i++)
		CHECK_OK(add(child));
}

TEST_BOTH_VERBS(a_tree_of_4095_stops_growing)
{
	cancel_during(BARE(.fn = branch, .arg = (void *)LEVELS));
	cancel_returned = true;
	release_all(&held);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));

	/* The other worker may have had one in hand. */
	CHECK_LE(started_late, 1);
	CHECK_LE(started, CANCEL_AT + 1);
	CHECK_GE(tide_group_dropped(group), 1);
}
