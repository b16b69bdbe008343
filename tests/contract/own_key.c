/* SPDX-License-Identifier: MIT */
/* Waits that can never end because of the waiter's own key, and those that only look so. */
#include "parallel.h"
#include "shorthand.h"

#define KEY 7

static struct job later;

/* The waiter's own limit does not matter. */
static void run_with_key(tide_fn *fn, void *arg)
{
	pool_open(2, 2, 10);
	SUBMIT(BARE(.fn = fn, .arg = arg, .key = KEY, .key_limit = 5));
	pool_wait_idle();
}

static void check_deadlocks(struct tide_task task)
{
	struct subtask subtask = subtask_of(task);

	CHECK_EQ(subtask_wait(&subtask, TIDE_FOREVER), -EDEADLK);
	CHECK_EQ(subtask_wait(&subtask, AGES), -EDEADLK);
	CHECK_EQ(subtask_wait(&subtask, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_EQ(runs(&quick), 0);
	tide_future_release(subtask.future);
	tide_group_release(subtask.group);
}

static void wait_for_later_tasks(void *unused)
{
	(void)unused;
	check_deadlocks(TASK(&quick, .key = KEY));
	check_deadlocks(TASK(&quick, .key = KEY, .key_limit = 1));
}

TEST_WAITS(a_later_task_of_the_key_is_a_deadlock)
{
	run_with_key(wait_for_later_tasks, NULL);
	CHECK_EQ(runs(&quick), 2);
}

TEST_WAITS(it_is_one_for_a_piece_of_the_waiter_too)
{
	run_with_key(split, HALVES(nothing, NULL, wait_for_later_tasks, NULL));
	CHECK_EQ(runs(&quick), 2);
}

static void wait_behind_later_task(void *unused)
{
	(void)unused;
	SUBMIT(TASK(&later, .key = KEY));
	check_deadlocks(TASK(&quick, .key = KEY, .key_limit = 9));
}

TEST_WAITS(so_is_a_task_with_a_higher_limit_behind_it)
{
	run_with_key(wait_behind_later_task, NULL);
	CHECK(runs(&later) == 1 && runs(&quick) == 1);
}

static void wait_through_holds(void *unused)
{
	struct tide_group *stage = new_group();

	(void)unused;
	SUBMIT(TASK(&later, .key = KEY, .group = stage));
	check_deadlocks(TASK(&quick, .after = stage, .key = KEY + 1));
	check_deadlocks(TASK(&quick, .key = KEY + 1));
	tide_group_release(stage);
}

TEST_WAITS(so_is_a_task_that_it_holds_back_by_an_after_and_another_key)
{
	run_with_key(wait_through_holds, NULL);
	CHECK(runs(&later) == 1 && runs(&quick) == 2);
}

static void wait_among_others(void *group)
{
	SUBMIT(HELD(&held, .group = group));
	latch_wait(&held.started, 1);
	SUBMIT(TASK(&quick, .group = group, .delay = AGES));
	SUBMIT(TASK(&later, .group = group, .key = KEY));
	CHECK_EQ(tide_group_wait(group, TIDE_FOREVER), -EDEADLK);
	CHECK_EQ(tide_group_wait(group, AGES), -EDEADLK);
	CHECK_OK(tide_group_cancel(group));
	release_all(&held);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

TEST(so_is_a_group_with_other_members_until_it_is_cancelled)
{
	struct tide_group *group = new_group();

	run_with_key(wait_among_others, group);
	CHECK_EQ(tide_group_dropped(group), 2);
	tide_group_release(group);
}

static struct subtask awaited;

static void wait_in_vain(void *timeout)
{
	CHECK_EQ(subtask_wait(&awaited, *(const int64_t *)timeout), -EDEADLK);
	run(&held);
}

/* A later task of the key joins @group, once a wait with a timeout or with none is asleep. */
static void check_joining_ends_wait(struct tide_group *group)
{
	static const int64_t timeouts[] = { TIDE_FOREVER, AGES };

	for (unsigned int i = 0; i < ARRAY_SIZE(timeouts); i++) {
		SUBMIT(BARE(.fn = wait_in_vain, .arg = (void *)&timeouts[i], .key = KEY));
		await_blocked(1);
		SUBMIT(TASK(&later, .key = KEY, .group = group));
		latch_wait(&later.finished, i + 1);
		CHECK_EQ(runs(&held), i + 1);
	}
	CHECK_OK(tide_group_leave(group));
	join(&awaited);
}

TEST(so_is_one_that_joins_the_group_during_the_wait)
{
	pool_open(2, 2, 10);
	awaited.group = entered_group();
	check_joining_ends_wait(awaited.group);
}

TEST_WAITS(so_is_one_that_joins_an_earlier_stage_during_the_wait)
{
	struct tide_group *stage = entered_group();

	pool_open(2, 2, 10);
	awaited = subtask_of(TASK(&quick, .after = stage));
	check_joining_ends_wait(stage);
	tide_group_release(stage);
}

TEST_WAITS(a_later_task_with_a_higher_limit_is_none)
{
	struct tide_task task = TASK(&quick, .key = KEY, .key_limit = 2, .delay = TIDE_MS(1));

	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = submit_and_join, .arg = &task, .key = KEY));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

static void wait_past_a_stage(void *unused)
{
	struct tide_group *stage = entered_group();
	struct subtask subtask = subtask_of(TASK(&quick, .after = stage, .delay = BRIEF));

	(void)unused;
	CHECK_OK(tide_group_leave(stage));
	SUBMIT(TASK(&later, .key = KEY, .group = stage));
	join(&subtask);
	tide_group_release(stage);
}

TEST_WAITS(a_member_of_a_stage_that_has_been_empty_since_is_none)
{
	run_with_key(wait_past_a_stage, NULL);
	CHECK(runs(&later) == 1 && quick.turn < later.turn);
}

TEST_WAITS(the_same_key_in_another_pool_is_none)
{
	struct tide_task task = TASK(&quick, .key = KEY, .delay = TIDE_MS(1));
	struct tide_pool *other;

	pool_open(1, 1, 1);
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit_task(other, &BARE(.fn = submit_and_join, .arg = &task, .key = KEY),
				  NULL));
	CHECK_OK(tide_pool_destroy(other));
	CHECK_EQ(runs(&quick), 1);
}

static void join_inside_a_submit(void *subtask)
{
	run(&later);
	CHECK_OK(tide_submit(pool, join, subtask));
}

/* The waiter is inside both pools, and the key that holds its subtask back is in use. */
TEST_WAITS(nor_is_it_for_a_task_that_runs_inside_a_submit_from_there)
{
	struct tide_pool *other;
	struct subtask subtask;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open(1, 1, 1);
	SUBMIT(HELD(&held, .key = KEY));
	latch_wait(&held.started, 1);
	subtask = subtask_of(TASK(&quick, .key = KEY));
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit_task(
		other, &BARE(.fn = join_inside_a_submit, .arg = &subtask, .key = KEY), NULL));
	latch_wait(&later.finished, 1);
	await_quiet();
	release_all(&held);
	CHECK_OK(tide_pool_destroy(other));
	CHECK(runs(&quick) == 1 && stats().caller_ran == 1);
}

static void run_and_join(void *subtask)
{
	run(&later);
	join(subtask);
}

/* The waiter gets the memory of the task that has just had the key. */
TEST_WAITS(a_key_does_not_pass_to_a_later_task_with_an_inbox)
{
	struct tide_task waiter =
		BARE(.fn = run_and_join, .done = ignore_outcome, .inbox = new_inbox());
	struct subtask subtask;

	pool_open(2, 2, 10);
	SUBMIT(HELD(&held, .key = KEY));
	latch_wait(&held.started, 1);
	subtask = subtask_of(TASK(&quick, .key = KEY));
	withdraw(future_of(TASK(&later, .key = KEY)));
	waiter.arg = &subtask;
	SUBMIT(waiter);
	latch_wait(&later.finished, 1);
	await_blocked(1);
	release_all(&held);
	pool_wait_idle();
	CHECK_EQ(tide_inbox_dispatch(waiter.inbox, 1), 1);
	CHECK_OK(tide_inbox_destroy(waiter.inbox));
}
