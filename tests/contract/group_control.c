/* SPDX-License-Identifier: MIT */
/* Entering, leaving and cancelling a group, and counting what it lost. */
#include "shorthand.h"

static struct tide_group *group;

static int wait_for_group(void *unused)
{
	(void)unused;
	return tide_group_wait(group, TIDE_FOREVER);
}

static int leave_group(void *unused)
{
	(void)unused;
	return tide_group_leave(group);
}

static bool is_empty(void)
{
	return tide_group_wait(group, TIDE_NOWAIT) == 0;
}

TEST(enters_nest_and_any_thread_may_leave)
{
	struct call waiter, leaver;

	group = entered_group();
	CHECK_OK(tide_group_enter(group));
	call_start_blocked(&waiter, wait_for_group, NULL);
	CHECK_OK(tide_group_leave(group));
	CHECK_TIMES_OUT(tide_group_wait(group, BRIEF), BRIEF);
	call_start(&leaver, leave_group, NULL);
	CHECK_OK(call_join(&leaver));
	CHECK_OK(call_join(&waiter));
	tide_group_release(group);
}

TEST(an_enter_covers_a_series_of_submits)
{
	group = entered_group();
	pool_open(1, 1, 0);
	SUBMIT(TASK(&quick, .group = group));
	pool_wait_idle();
	CHECK(!is_empty());
	SUBMIT(HELD(&held, .group = group));
	CHECK_OK(tide_group_leave(group));
	CHECK(!is_empty());
	finish_all();
	CHECK(is_empty());
	tide_group_release(group);
}

TEST(a_leave_needs_an_enter_and_a_member_is_none)
{
	group = new_group();
	CHECK_INVALID(tide_group_leave(group), "enter");
	pool_open(1, 1, 0);
	SUBMIT(HELD(&held, .group = group));
	CHECK_OK(tide_group_enter(group));
	CHECK_OK(tide_group_leave(group));
	CHECK_INVALID(tide_group_leave(group), "enter");
	CHECK(!is_empty());
	finish_all();
	CHECK(is_empty());
	tide_group_release(group);
}

TEST(cancel_drops_queued_members_and_stops_running_ones)
{
	static struct job running, stranger;

	group = new_group();
	pool_open(2, 2, 6);
	occupy(1);
	SUBMIT(HELD(&running, .group = group));
	latch_wait(&running.started, 1);
	for (int priority = LOW; priority <= HIGH; priority++) {
		SUBMIT(TASK(&quick, .group = group, .priority = priority));
		SUBMIT(TASK(&stranger, .priority = priority));
	}
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 3);
	CHECK_EQ(quick.reported_on, gettid());
	CHECK_LOAD(2, 3, 0);
	CHECK(!is_empty());
	release_all(&running);
	finish_all();
	CHECK(running.told_to_stop && !held.told_to_stop && !stranger.told_to_stop);
	CHECK_EQ(running.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(runs(&stranger), 3);
	CHECK_EQ(tide_group_dropped(group), 3);
	tide_group_release(group);
}

TEST(cancel_reaches_members_with_no_callback_in_every_pool)
{
	struct tide_task member;
	struct tide_pool *other;

	group = new_group();
	member = BARE(.fn = run, .arg = &quick, .group = group);
	config.paused = true;
	pool_open(1, 1, 1);
	CHECK_OK(tide_pool_create(&other, &config));
	SUBMIT(member);
	CHECK_OK(tide_submit_task(other, &member, NULL));
	CHECK_OK(tide_submit_all(other, &member, 1));
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 3);
	CHECK(is_empty());
	CHECK_OK(tide_pool_destroy(other));
	CHECK_OK(tide_group_cancel(group));
	tide_group_release(group);
}

TEST(cancel_touches_neither_enters_nor_later_members)
{
	group = entered_group();
	pool_open(1, 1, 0);
	CHECK_OK(tide_group_cancel(group));
	CHECK(!is_empty());
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .group = group))), TIDE_COMPLETED);
	CHECK(!quick.told_to_stop);
	leave_and_release(group);
}

TEST(cancel_takes_a_whole_line_and_lets_a_stranger_behind_it_run)
{
	static struct job stranger;

	group = new_group();
	open_with_busy_worker(1001);
	for (int i = 0; i < 1000; i++)
		SUBMIT(TASK(&quick, .group = group, .key = 1));
	SUBMIT(TASK(&stranger, .key = 1));
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1000);
	finish_all();
	CHECK_EQ(runs(&stranger), 1);
	tide_group_release(group);
}

static void await_quick(void *job, enum tide_outcome outcome)
{
	latch_wait(&quick.finished, 1);
	report(job, outcome);
}

TEST(the_callback_of_a_cancelled_member_holds_up_no_key)
{
	static struct job members;

	group = new_group();
	pool_open(1, 1, 3);
	for (int i = 0; i < 2; i++)
		SUBMIT(BARE(.fn = run, .arg = &members, .done = await_quick, .group = group,
			    .key = 1, .delay = TIDE_SEC(3600)));
	SUBMIT(TASK(&quick, .key = 1));
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(members.reported[TIDE_CANCELLED], 2);
	tide_group_release(group);
}

static struct tide_future *sibling;

static void await_sibling(void *unused)
{
	(void)unused;
	CHECK(!has_ended(sibling));
	CHECK_EQ(take_outcome(sibling), TIDE_CANCELLED);
}

/* Its on_drop calls @fn, while the cancel has yet to drop the sibling. */
static void add_member_and_sibling(tide_fn *fn, void *arg)
{
	config.on_drop = call_as_on_drop;
	config.paused = true;
	group = new_group();
	pool_open(1, 1, 2);
	SUBMIT(BARE(.fn = fn, .arg = arg, .group = group));
	sibling = future_of(TASK(&quick, .group = group));
}

static void cancel_and_check_sibling_ended_on(pid_t thread)
{
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1);
	CHECK_EQ(quick.reported_on, thread);
	tide_group_release(group);
}

TEST(the_on_drop_of_a_cancelled_member_may_wait_for_another)
{
	add_member_and_sibling(await_sibling, NULL);
	cancel_and_check_sibling_ended_on(gettid());
}

static void run_and_await_sibling(void *job)
{
	run(job);
	await_sibling(NULL);
}

/* A wait for a pool cannot drop the sibling itself, so it must wake the thread that can. */
static void await_idleness(void *other)
{
	CHECK_OK(tide_pool_wait_idle(other, TIDE_FOREVER));
}

TEST(it_may_wait_for_a_pool_whose_task_sleeps_on_another)
{
	static struct job waiter;
	struct tide_pool *other;

	CHECK_OK(tide_pool_create(&other, &config));
	add_member_and_sibling(await_idleness, other);
	CHECK_OK(tide_submit(other, run_and_await_sibling, &waiter));
	latch_wait(&waiter.finished, 1);
	await_quiet();
	cancel_and_check_sibling_ended_on(waiter.ran_on);
	CHECK_OK(tide_pool_destroy(other));
}

static void cancel_inner_group(struct tide_task member)
{
	struct tide_group *inner = new_group();

	member.group = inner;
	SUBMIT(member);
	CHECK_OK(tide_group_cancel(inner));
	tide_group_release(inner);
}

static void await_sibling_inside_a_cancel(void *unused)
{
	(void)unused;
	cancel_inner_group(BARE(.fn = await_sibling));
}

TEST(it_may_wait_for_another_from_inside_a_second_cancel)
{
	add_member_and_sibling(await_sibling_inside_a_cancel, NULL);
	cancel_and_check_sibling_ended_on(gettid());
}

static void await_sibling_after_a_cancel(void *unused)
{
	cancel_inner_group(task_for(&held));
	await_sibling(unused);
}

TEST(it_may_wait_for_another_after_a_second_cancel)
{
	add_member_and_sibling(await_sibling_after_a_cancel, NULL);
	cancel_and_check_sibling_ended_on(gettid());
}

static void cancel_the_group(void *unused)
{
	(void)unused;
	CHECK_OK(tide_group_cancel(group));
}

/* The first task runs while the rest are still being parked. */
TEST(cancel_misses_no_member_of_a_batch_in_mid_submit)
{
	static struct tide_task tasks[ROUNDS(50000)];

	group = new_group();
	pool_open(1, 1, TIDE_UNBOUNDED);
	tasks[0] = BARE(.fn = cancel_the_group, .group = group);
	for (size_t i = 1; i < ARRAY_SIZE(tasks); i++)
		tasks[i] = TASK(&quick, .group = group, .delay = TIDE_SEC(3600));
	CHECK_OK(tide_submit_all(pool, tasks, ARRAY_SIZE(tasks)));
	CHECK_OK(wait_for_group(NULL));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], ARRAY_SIZE(tasks) - 1);
	tide_group_release(group);
}

static void cancel_own_group(void *job)
{
	SUBMIT(TASK(&quick, .group = group));
	CHECK_OK(tide_group_cancel(group));
	run(job);
}

TEST(a_member_may_cancel_its_own_group)
{
	group = new_group();
	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = cancel_own_group, .arg = &held, .group = group));
	pool_wait_idle();
	CHECK(held.told_to_stop);
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1);
	tide_group_release(group);
}

static void cancel_again(void *job, enum tide_outcome outcome)
{
	report(job, outcome);
	CHECK_OK(tide_group_cancel(group));
}

TEST(a_cancelled_members_callback_may_cancel_the_group)
{
	group = new_group();
	open_with_busy_worker(10);
	for (int i = 0; i < 10; i++)
		SUBMIT(BARE(.fn = run, .arg = &quick, .done = cancel_again, .group = group));
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 10);
	tide_group_release(group);
}

TEST(cancel_stops_a_member_that_runs_inside_its_submit)
{
	struct tide_task member;
	struct call submitter;

	config.overflow = TIDE_CALLER_RUNS;
	group = new_group();
	member = HELD(&quick, .group = group);
	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_task, &member);
	CHECK_OK(tide_group_cancel(group));
	release_all(&quick);
	CHECK_OK(call_join(&submitter));
	CHECK(quick.told_to_stop);
	tide_group_release(group);
}

static void hold_until_cancelled(void *job)
{
	hold(job);
	CHECK(tide_should_stop());
}

TEST(cancel_misses_no_member_that_a_worker_is_taking)
{
	group = new_group();
	pool_open(3, 3, 8);
	for (int round = 0; round < ROUNDS(1000); round++) {
		struct job job = { 0 };

		for (uint64_t i = 0; i < 8; i++)
			SUBMIT(BARE(.fn = hold_until_cancelled, .arg = &job, .done = report,
				    .group = group, .key = i % 3, .delay = i == 3));
		CHECK_OK(tide_group_cancel(group));
		release_all(&job);
		pool_wait_idle();
		CHECK_EQ(runs(&job) + job.reported[TIDE_CANCELLED], 8);
	}
	tide_group_release(group);
}

TEST(dropped_counts_every_outcome_but_completion_for_ever)
{
	struct tide_task member;

	config.overflow = TIDE_DISCARD;
	group = new_group();
	member = TASK(&quick, .group = group);
	open_with_busy_worker(2);
	withdraw(future_of(member));
	CHECK_EQ(tide_group_dropped(group), 1);
	SUBMIT(member);
	SUBMIT(TASK(&quick, .group = group, .queue_timeout = 1));
	SUBMIT(member);
	CHECK_EQ(try_submit(TASK(&quick, .group = group, .submit_timeout = TIDE_NOWAIT)), -EAGAIN);
	CHECK_EQ(tide_group_dropped(group), 2);
	sleep_for(BRIEF);
	release(&held, 1);
	CHECK_OK(wait_for_group(NULL));
	CHECK_EQ(tide_group_dropped(group), 3);
	occupy(1);
	SUBMIT(member);
	shut_down(TIDE_ABANDON);
	pool_close();
	CHECK_EQ(tide_group_dropped(group), 4);
	tide_group_release(group);
}

TEST(no_group_is_refused)
{
	CHECK_EQ(tide_group_enter(NULL), -EINVAL);
	CHECK_EQ(tide_group_leave(NULL), -EINVAL);
	CHECK_EQ(tide_group_cancel(NULL), -EINVAL);
	CHECK_EQ(tide_group_dropped(NULL), 0);
}
