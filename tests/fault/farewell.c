/* SPDX-License-Identifier: MIT */
/*
 * Whoever sees the effect of a call may destroy the queue or pool before that call has returned,
 * as with a pipe. Each case freezes a call after its effect, and sees that destroy waits for it.
 */
#include <signal.h>

#include "line.h"
#include "races.h"

static int destroy_line(void *unused)
{
	(void)unused;
	tide_queue_destroy(line);
	return 0;
}

static int destroy_pool(void *unused)
{
	(void)unused;
	test_set_fixture(NULL, NULL);
	return tide_pool_destroy(pool);
}

/* Destroy naps while it waits. One that did not wait would be over by its first chance to. */
static void check_destroy_waits_for(struct call *frozen, int (*destroy)(void *unused))
{
	struct call destroyer;

	call_start(&destroyer, destroy, NULL);
	AWAIT(take_census("").awake == 0);
	CHECK(!destroyer.returned);
	thaw();
	CHECK_OK(call_join(frozen));
	CHECK_OK(call_join(&destroyer));
}

static int put_null(void *unused)
{
	return tide_queue_put(line, unused, TIDE_FOREVER);
}

static int take_any(void *unused)
{
	return tide_queue_take(line, &unused, TIDE_FOREVER);
}

static void freeze_call(const char *point, struct call *call, int (*fn)(void *arg), void *arg)
{
	call_start_frozen(race_named(point), call, fn, arg);
}

TEST(a_taker_destroys_the_queue_under_the_put)
{
	struct call putter;

	CHECK_OK(line_open(1));
	freeze_call("store: pushed, nobody told", &putter, put_null, NULL);
	CHECK_OK(take_any(NULL));
	check_destroy_waits_for(&putter, destroy_line);
}

TEST(and_under_one_that_has_yet_to_wake_another_taker)
{
	struct call putter, sleeper;

	CHECK_OK(line_open(1));
	call_start_blocked(&sleeper, take_any, NULL);
	freeze_call("waitlist: sleeper taken, not woken", &putter, put_null, NULL);
	CHECK_OK(take_any(NULL));
	check_destroy_waits_for(&putter, destroy_line);
	CHECK_EQ(call_join(&sleeper), -ESHUTDOWN);
}

TEST(and_under_one_that_has_woken_it)
{
	struct call putter, sleeper;

	CHECK_OK(line_open(1));
	call_start_blocked(&sleeper, take_any, NULL);
	freeze_call("waitlist: has signalled, not left", &putter, put_null, NULL);
	CHECK_OK(call_join(&sleeper));
	check_destroy_waits_for(&putter, destroy_line);
}

TEST(the_taker_of_the_last_item_destroys_the_queue_under_an_earlier_take)
{
	struct call taker;

	CHECK_OK(line_open(3));
	put_many(3);
	freeze_call("queue: nobody to tell, not left", &taker, take_any, NULL);
	CHECK_OK(take_any(NULL));
	check_destroy_waits_for(&taker, destroy_line);
}

static void open_with_blocked_putter(struct call *putter)
{
	CHECK_OK(line_open(1));
	CHECK_OK(put_null(NULL));
	call_start_blocked(putter, put_null, NULL);
}

TEST(a_putter_destroys_the_queue_under_the_take_that_made_room)
{
	struct call putter, taker;

	open_with_blocked_putter(&putter);
	freeze_call("gate: left, nobody told", &taker, take_any, NULL);
	CHECK_OK(call_join(&putter));
	check_destroy_waits_for(&taker, destroy_line);
}

static int grow_line(void *unused)
{
	(void)unused;
	return tide_queue_resize(line, 2);
}

static void ignore(int number)
{
	(void)number;
}

TEST(and_under_the_resize_that_did)
{
	struct call putter, resizer;

	open_with_blocked_putter(&putter);
	freeze_call("waitlist: sleeper taken, not woken", &resizer, grow_line, NULL);
	/* A signal stands in for the wake-up that is still to come. */
	CHECK_OK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL));
	CHECK_OK(pthread_kill(putter.thread, SIGUSR1));
	CHECK_OK(call_join(&putter));
	check_destroy_waits_for(&resizer, destroy_line);
}

static int close_line(void *unused)
{
	(void)unused;
	tide_queue_close(line);
	return 0;
}

TEST(a_taker_destroys_the_queue_under_the_close)
{
	struct call closer;

	CHECK_OK(line_open(1));
	freeze_call("gate: closed, nobody told", &closer, close_line, NULL);
	CHECK_EQ(take_any(NULL), -ESHUTDOWN);
	check_destroy_waits_for(&closer, destroy_line);
}

TEST(a_pool_is_destroyed_under_the_submit_of_a_task_that_has_run)
{
	struct call submitter;

	pool_open(1, 1, 1);
	occupy(1);
	freeze_call("store: pushed, nobody told", &submitter, submit_run, &quick);
	release_all(&held);
	latch_wait(&quick.finished, 1);
	check_destroy_waits_for(&submitter, destroy_pool);
}

static int add_a_worker(void *unused)
{
	(void)unused;
	return tide_pool_resize(pool, 2, 2, 1);
}

TEST(and_under_the_resize_that_started_its_worker)
{
	struct call resizer;

	pool_open(1, 1, 1);
	occupy(1);
	CHECK_OK(submit_run(&quick));
	freeze_call("start: created, not counted", &resizer, add_a_worker, NULL);
	latch_wait(&quick.finished, 1);
	release_all(&held);
	check_destroy_waits_for(&resizer, destroy_pool);
}
