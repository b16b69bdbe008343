/* SPDX-License-Identifier: MIT */
/* Each case holds a thread in one narrow window, and makes the very call that it is there for. */
#include "futures.h"
#include "line.h"
#include "races.h"

static void freeze_call(const char *point, struct call *call, int (*fn)(void *arg), void *arg)
{
	call_start_frozen(race_named(point), call, fn, arg);
}

/* The pool is full throughout: two of two places are held, then two of one, then one of one. */
TEST(a_submit_does_not_match_an_old_limit_with_a_new_count)
{
	struct call submitter;

	pool_open_full(1, 1);
	freeze_call("gate: about to decide", &submitter, submit_run, &quick);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	release(&held, 1);
	latch_wait(&held.started, 2);
	thaw();
	CHECK_EQ(call_join(&submitter), -EAGAIN);
}

TEST(a_submit_does_not_count_on_a_worker_that_has_decided_to_leave)
{
	struct call submitter;

	config.keep_alive = 0;
	pool_open(0, 1, 10);
	race_freeze(race_named("retire: spared, not removed"));
	CHECK_OK(submit_run(&quick));
	await_frozen();
	call_start(&submitter, submit_run, &quick);
	await_quiet();
	thaw();
	CHECK_OK(call_join(&submitter));
	latch_wait(&quick.finished, 2);
}

/* In these three, the second signal finds a waiter on its way, and leaves the waking to that one. */
static void freeze_next_to_wake(void)
{
	await_quiet();
	race_freeze(race_named("waitlist: about to be unlisted"));
}

TEST(a_woken_worker_wakes_the_next)
{
	pool_open(2, 2, 10);
	CHECK_OK(tide_pool_prestart(pool));
	freeze_next_to_wake();
	CHECK_OK(submit_hold(&held));
	await_frozen();
	CHECK_OK(submit_hold(&held));
	thaw();
	latch_wait(&held.started, 2);
}

/* Or the submit could return before that thread exists, and is in the statistics. */
TEST(a_woken_worker_leaves_it_to_a_submit_to_start_the_thread_that_it_needs)
{
	struct call submitter;

	pool_open(2, 2, 10);
	run_in_pool(run, &quick);
	freeze_next_to_wake();
	CHECK_OK(submit_hold(&held));
	await_frozen();
	freeze_call("demand: counted, not shared", &submitter, submit_hold, &held);
	await_quiet();
	thaw();
	latch_wait(&held.started, 1);
	CHECK_EQ(stats().threads_started, 1);
	thaw();
	CHECK_OK(call_join(&submitter));
	CHECK_EQ(stats().threads, 2);
}

TEST(a_woken_worker_starts_the_thread_that_a_submit_could_not)
{
	pool_open(2, 2, 10);
	run_in_pool(run, &quick);
	freeze_next_to_wake();
	CHECK_OK(submit_hold(&held));
	await_frozen();
	fault_arm_once(&thread_fault, 0);
	CHECK_OK(submit_hold(&held));
	CHECK_EQ(stats().thread_failures, 1);
	thaw();
	latch_wait(&held.started, 2);
}

static int take_any(void *unused)
{
	return tide_queue_take(line, &unused, TIDE_FOREVER);
}

static int put_any(void *item)
{
	return tide_queue_put(line, item, TIDE_FOREVER);
}

/* There are more than can be handed a place in a row. */
TEST(a_woken_putter_wakes_the_next)
{
	struct call putters[40];

	CHECK_OK(line_open(ARRAY_SIZE(putters)));
	put_many(ARRAY_SIZE(putters));
	calls_start(putters, ARRAY_SIZE(putters), put_any, NULL);
	freeze_next_to_wake();
	CHECK_OK(tide_queue_resize(line, ARRAY_SIZE(putters) + 1));
	await_frozen();
	take_many(ARRAY_SIZE(putters));
	thaw();
	calls_join(putters, ARRAY_SIZE(putters), 0);
	tide_queue_destroy(line);
}

TEST(a_woken_taker_wakes_the_next)
{
	struct call takers[2];

	CHECK_OK(line_open(2));
	calls_start(takers, 2, take_any, NULL);
	freeze_next_to_wake();
	put_many(1);
	await_frozen();
	put_many(1);
	thaw();
	calls_join(takers, 2, 0);
	tide_queue_destroy(line);
}

static _Thread_local struct call *putter_to_follow;

/* After the put, since a taker that slept would count among those woken. */
static void take_after_putter(void)
{
	struct call *putter = putter_to_follow;

	if (!putter)
		return;
	putter_to_follow = NULL;
	CHECK_OK(call_join(putter));
	CHECK_OK(take_any(NULL));
}

/* One that is awake is not on the list, so the next place would go to a later putter. */
TEST(a_place_that_changes_hands_wakes_no_other_putter)
{
	struct call putters[3];

	CHECK_OK(line_open(1));
	put_many(1);
	for (size_t i = 0; i < ARRAY_SIZE(putters); i++)
		call_start_blocked(&putters[i], put_any, NULL);
	race_named("gate: read one count for a waiter, not the other")->on_arrival =
		take_after_putter;
	putter_to_follow = &putters[0];
	CHECK_OK(take_any(NULL));
	CHECK(!putter_to_follow);
	CHECK_OK(call_join(&putters[1]));
	CHECK_EQ(peek(&race_named("waitlist: sleeper taken, not woken")->arrivals), 0);
	tide_queue_destroy(line);
	CHECK_EQ(call_join(&putters[2]), -ESHUTDOWN);
}

TEST(a_putter_that_wakes_in_vain_keeps_its_turn)
{
	struct call first, second;

	CHECK_OK(line_open(1));
	put_many(1);
	call_start_blocked(&first, put_any, NULL);
	call_start_blocked(&second, put_any, NULL);
	freeze_next_to_wake();
	CHECK_OK(tide_queue_resize(line, 2));
	await_frozen();
	put_many(1);
	thaw();
	await_quiet();
	take_many(1);
	await_quiet();
	CHECK(first.returned && !second.returned);
	tide_queue_destroy(line);
	CHECK_OK(call_join(&first));
	CHECK_EQ(call_join(&second), -ESHUTDOWN);
}

TEST(a_take_notices_a_putter_that_blocks_just_before_it_leaves)
{
	struct call taker, putter;

	CHECK_OK(line_open(1));
	put_many(1);
	freeze_call("queue: nobody to tell, not left", &taker, take_one, NULL);
	call_start_blocked(&putter, put_one, NULL);
	thaw();
	CHECK_OK(call_join(&taker));
	CHECK_OK(call_join(&putter));
	line_close();
}

TEST(a_place_that_is_changing_hands_is_neither_free_nor_counted_twice)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 1);
	block_submitters(&submitter, 1, &held);
	await_quiet();
	race_freeze(race_named("gate: handed over, not left"));
	release(&held, 1);
	await_frozen();
	CHECK_EQ(stats().active + stats().queued, 2);
	config.block_timeout = TIDE_NOWAIT;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_BLOCK_TIMEOUT));
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	thaw();
	CHECK_OK(call_join(&submitter));
}

TEST(no_task_runs_inline_once_the_pool_has_terminated)
{
	struct call submitter;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	freeze_call("overflow: policy read, not applied", &submitter, submit_run, &quick);
	release_all(&held);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(wait_terminated(NULL));
	thaw();
	CHECK_EQ(call_join(&submitter), -ESHUTDOWN);
	CHECK_EQ(runs(&quick), 0);
}

static int cancel_and_release(void *future)
{
	int error = tide_future_cancel(future);

	tide_future_release(future);
	return error;
}

/* The canceller is frozen at @point of its cancel, and every worker is asleep. */
static void open_with_frozen_canceller(unsigned int threads, const char *point,
				       struct call *canceller)
{
	pool_open(threads, threads, 10);
	occupy(threads);
	freeze_call(point, canceller, cancel_and_release, future_of(task_for(&quick)));
	release_all(&held);
	await_quiet();
}

TEST(a_cancel_that_frees_the_last_place_ends_a_wait_for_idleness)
{
	struct call canceller, waiter;

	open_with_frozen_canceller(1, "cancel: claimed, not in the pool", &canceller);
	call_start_blocked(&waiter, wait_idle, NULL);
	thaw();
	CHECK_OK(call_join(&canceller));
	CHECK_OK(call_join(&waiter));
}

static int destroy(void *unused)
{
	(void)unused;
	return tide_pool_destroy(pool);
}

TEST(destroy_waits_for_a_cancel_whose_task_has_ended)
{
	struct call canceller, destroyer;

	open_with_frozen_canceller(1, "cancel: ended, still in the pool", &canceller);
	test_set_fixture(NULL, NULL);
	call_start_blocked(&destroyer, destroy, NULL);
	thaw();
	CHECK_OK(call_join(&canceller));
	CHECK_OK(call_join(&destroyer));
}

/* One of two workers leaves just as the pool comes to need none, so the surplus stays at one. */
TEST(a_surplus_that_stays_the_same_still_rouses_a_sleeper)
{
	struct call canceller;

	config.keep_alive = TIDE_FOREVER;
	open_with_frozen_canceller(2, "cancel: claimed, not in the pool", &canceller);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	race_freeze(race_named("retire: offered to leave"));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	await_quiet();
	thaw();
	await_quiet();
	thaw();
	CHECK_OK(call_join(&canceller));
	CHECK_OK(wait_terminated(NULL));
}

static int wait_for_group(void *group)
{
	return tide_group_wait(group, TIDE_FOREVER);
}

TEST(a_group_that_refills_before_its_waiter_looks_has_still_emptied)
{
	struct tide_task task = held_task_for(&held);
	struct call waiter;

	pool_open(1, 1, 10);
	CHECK_OK(tide_group_create(&task.group));
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	call_start_blocked(&waiter, wait_for_group, task.group);
	race_freeze(race_named("group: emptied, nobody told"));
	release(&held, 1);
	await_frozen();
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	thaw();
	CHECK_OK(call_join(&waiter));
	tide_group_release(task.group);
}

static int cancel_future(void *future)
{
	return tide_future_cancel(future);
}

TEST(a_group_outlives_the_cancel_of_its_last_follower)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future;
	struct call canceller;
	int64_t blocks;

	pool_open(1, 1, 1);
	CHECK_OK(tide_group_create(&task.after));
	CHECK_OK(tide_group_enter(task.after));
	future = future_of(task);
	freeze_call("group: unfollowed, not unlocked", &canceller, cancel_future, future);
	blocks = holdings().blocks;
	CHECK_OK(tide_group_leave(task.after));
	tide_group_release(task.after);
	CHECK_EQ(holdings().blocks, blocks);
	thaw();
	CHECK_OK(call_join(&canceller));
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
}
