/* SPDX-License-Identifier: MIT */
/* Tasks that wait for a group to be empty. */
#include "shorthand.h"

static struct tide_group *stage;

TEST(an_empty_group_holds_nothing_back)
{
	stage = new_group();
	open_with_busy_worker(1);
	SUBMIT(TASK(&quick, .after = stage));
	CHECK_LOAD(1, 1, 0);
	CHECK_OK(tide_group_enter(stage));
	finish_all();
	CHECK_EQ(runs(&quick), 1);
	leave_and_release(stage);
}

TEST(it_waits_for_the_last_member_even_one_that_joined_later)
{
	static struct job late;

	stage = new_group();
	pool_open(3, 3, 0);
	SUBMIT(HELD(&held, .group = stage));
	SUBMIT(TASK(&quick, .after = stage));
	SUBMIT(HELD(&late, .group = stage));
	release_all(&held);
	CHECK(is_held_back(&quick));
	release_all(&late);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
	tide_group_release(stage);
}

TEST(it_waits_for_the_members_callbacks)
{
	stage = new_group();
	pool_open(2, 2, 0);
	SUBMIT(BARE(.fn = run, .arg = &held, .done = hold_as_done, .group = stage));
	SUBMIT(TASK(&quick, .after = stage));
	latch_wait(&held.started, 2);
	CHECK(is_held_back(&quick));
	finish_all();
	CHECK_EQ(runs(&quick), 1);
	tide_group_release(stage);
}

TEST(a_moment_of_emptiness_releases_all_that_waited_and_no_later_one)
{
	static struct job later;

	stage = entered_group();
	open_with_busy_worker(4);
	for (int i = 0; i < 3; i++)
		SUBMIT(TASK(&quick, .after = stage));
	CHECK_OK(tide_group_leave(stage));
	CHECK_OK(tide_group_enter(stage));
	SUBMIT(TASK(&later, .after = stage));
	CHECK_LOAD(1, 4, 1);
	release_all(&held);
	latch_wait(&quick.finished, 3);
	CHECK(is_held_back(&later));
	leave_and_release(stage);
	latch_wait(&later.finished, 1);
}

TEST(released_tasks_get_the_workers_that_they_need)
{
	stage = entered_group();
	pool_open(3, 3, 0);
	for (int i = 0; i < 3; i++)
		SUBMIT(HELD(&held, .after = stage));
	CHECK_EQ(stats().threads, 0);
	leave_and_release(stage);
	latch_wait(&held.started, 3);
	CHECK_LOAD(3, 0, 0);
}

/* Make a member of the stage, with a task behind it. The only worker is busy. */
static struct tide_future *open_with_member(int64_t queue_timeout)
{
	static struct job member;
	struct tide_future *future;

	stage = new_group();
	open_with_busy_worker(2);
	future = future_of(TASK(&member, .group = stage, .queue_timeout = queue_timeout));
	SUBMIT(TASK(&quick, .after = stage));
	return future;
}

static void check_runs_after(struct tide_future *member, enum tide_outcome outcome)
{
	finish_all();
	CHECK_EQ(take_outcome(member), outcome);
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(tide_group_dropped(stage), 1);
	tide_group_release(stage);
}

TEST(a_cancelled_member_releases_it)
{
	struct tide_future *member = open_with_member(0);

	CHECK_OK(tide_future_cancel(member));
	check_runs_after(member, TIDE_CANCELLED);
}

TEST(an_expired_member_releases_it)
{
	struct tide_future *member = open_with_member(1);

	sleep_for(BRIEF);
	check_runs_after(member, TIDE_EXPIRED);
}

TEST(an_evicted_member_releases_it)
{
	struct tide_future *member = open_with_member(0);

	SET(OVERFLOW, overflow, TIDE_DISCARD_OLDEST);
	CHECK_OK(submit_hold(&held));
	check_runs_after(member, TIDE_DISCARDED);
}

TEST(a_member_that_another_pool_abandons_releases_it)
{
	static struct job member;
	struct tide_future *future;
	struct tide_pool *other;

	stage = new_group();
	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit_task(other, &TASK(&member, .group = stage, .delay = AGES), &future));
	SUBMIT(TASK(&quick, .after = stage));
	CHECK(is_held_back(&quick));
	CHECK_OK(tide_pool_destroy(other));
	check_runs_after(future, TIDE_ABANDONED);
}

TEST(it_keeps_the_group_alive_and_no_longer_than_it_must)
{
	struct holdings before = holdings();
	struct tide_future *cancelled;

	stage = new_group();
	pool_open(1, 1, 2);
	SUBMIT(HELD(&held, .group = stage));
	SUBMIT(TASK(&quick, .after = stage));
	cancelled = future_of(TASK(&quick, .after = stage));
	CHECK_EQ(try_submit(TASK(&quick, .after = stage)), -EAGAIN);
	tide_group_release(stage);
	withdraw(cancelled);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
	check_nothing_leaked(before);
}

TEST(it_is_no_member_of_the_group_that_it_waits_for)
{
	stage = entered_group();
	pool_open(1, 1, 0);
	SUBMIT(HELD(&held, .after = stage));
	CHECK_OK(tide_group_cancel(stage));
	CHECK_OK(tide_group_leave(stage));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_group_wait(stage, TIDE_NOWAIT));
	tide_group_release(stage);
}

static void increment(void *counter)
{
	++*(unsigned int *)counter;
}

/* Stages that each follow the one before. The first follows the group that is returned. */
static struct tide_group *chain(struct tide_task task, unsigned int length)
{
	struct tide_group *first = entered_group();

	for (task.after = first; length--; task.after = task.group) {
		task.group = new_group();
		SUBMIT(task);
		if (task.after != first)
			tide_group_release(task.after);
	}
	tide_group_release(task.after);
	return first;
}

TEST(each_stage_sees_what_the_one_before_did)
{
	static unsigned int counter;

	pool_open(3, 3, TIDE_UNBOUNDED);
	leave_and_release(chain(BARE(.fn = increment, .arg = &counter), ROUNDS(10000)));
	pool_wait_idle();
	CHECK_EQ(counter, ROUNDS(10000));
}

TEST(a_long_chain_is_abandoned_whole)
{
	pool_open(1, 1, TIDE_UNBOUNDED);
	stage = chain(task_for(&quick), ROUNDS(100000));
	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], ROUNDS(100000));
	pool_close();
	leave_and_release(stage);
}

TEST(with_a_delay_too_it_waits_for_both)
{
	static struct job distant;

	stage = entered_group();
	pool_open(1, 1, 1);
	SUBMIT(TASK(&quick, .after = stage, .delay = 1));
	SUBMIT(TASK(&distant, .after = stage, .delay = AGES));
	sleep_for(BRIEF);
	CHECK(is_held_back(&quick));
	CHECK_LOAD(0, 2, 2);
	leave_and_release(stage);
	latch_wait(&quick.finished, 1);
	CHECK(is_held_back(&distant));
	CHECK_LOAD(0, 1, 1);
}

TEST(the_timeout_and_the_measured_wait_count_from_the_release)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	struct tide_future *future;
	int64_t released;

	config.timing = true;
	stage = entered_group();
	pool_open(1, 1, 0);
	future = future_of(TASK(&quick, .after = stage, .queue_timeout = 3 * BRIEF));
	sleep_for(4 * BRIEF);
	released = now();
	leave_and_release(stage);
	CHECK(take_outcome(future) == TIDE_COMPLETED || now() - released >= 3 * BRIEF);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_EQ(timing.wait.count, 1);
	CHECK_LE(timing.wait.sum, now() - released);
}

TEST(its_age_in_the_queue_counts_from_the_release)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	int64_t released;

	config.timing = true;
	stage = entered_group();
	open_with_busy_worker(1);
	SUBMIT(TASK(&quick, .after = stage, .priority = LOW));
	sleep_for(3 * BRIEF);
	released = now();
	leave_and_release(stage);
	sleep_for(BRIEF);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_GE(timing.oldest_queued, BRIEF);
	CHECK_LE(timing.oldest_queued, now() - released);
}

TEST(a_drain_waits_for_it)
{
	stage = entered_group();
	pool_open(1, 1, 0);
	SUBMIT(TASK(&quick, .after = stage));
	shut_down(TIDE_DRAIN);
	CHECK_TIMES_OUT(tide_pool_wait_terminated(pool, BRIEF), BRIEF);
	CHECK_EQ(stats().state, TIDE_STOPPING);
	leave_and_release(stage);
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), 1);
}

TEST(destroy_waits_for_it)
{
	struct call destroyer;

	stage = entered_group();
	pool_open(1, 1, 1);
	test_set_fixture(NULL, NULL);
	run_in_pool(run, &held);
	SUBMIT(TASK(&quick, .after = stage));
	call_start_blocked(&destroyer, destroy_pool, NULL);
	leave_and_release(stage);
	CHECK_OK(call_join(&destroyer));
	CHECK_EQ(runs(&quick), 1);
}

/* Two tasks that wait for each other, in a pool that is draining. */
static struct tide_future *drain_a_cycle(void)
{
	struct tide_group *one = entered_group(), *other = new_group();
	struct tide_future *future;

	pool_open(1, 1, 1);
	future = future_of(TASK(&quick, .after = one, .group = other));
	SUBMIT(TASK(&quick, .after = other, .group = one));
	leave_and_release(one);
	tide_group_release(other);
	shut_down(TIDE_DRAIN);
	CHECK(is_held_back(&quick));
	CHECK_LOAD(0, 2, 2);
	return future;
}

TEST(a_cancel_ends_a_cycle)
{
	withdraw(drain_a_cycle());
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), 1);
}

TEST(abandoning_ends_a_cycle)
{
	struct tide_future *future = drain_a_cycle();

	shut_down(TIDE_ABANDON);
	CHECK_EQ(take_outcome(future), TIDE_ABANDONED);
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 2);
}

TEST(caller_runs_refuses_it_even_if_the_group_is_empty)
{
	config.overflow = TIDE_CALLER_RUNS;
	stage = new_group();
	pool_open_full(1, 0);
	CHECK_EQ(try_submit(TASK(&quick, .after = stage)), -EAGAIN);
	tide_group_release(stage);
}

TEST(a_task_may_not_follow_its_own_group)
{
	stage = new_group();
	pool_open(1, 1, 0);
	CHECK_INVALID(try_submit(TASK(&quick, .after = stage, .group = stage)), "after");
	CHECK_OK(tide_group_wait(stage, TIDE_NOWAIT));
	tide_group_release(stage);
}
