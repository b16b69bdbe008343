/* SPDX-License-Identifier: MIT */
/* An accepted task has one outcome, and a refused one has none. */
#include <string.h>
#include <unistd.h>

#include "fixture.h"

TEST(each_task_runs_once_on_a_worker)
{
	static struct job jobs[1000];

	pool_open(4, 4, TIDE_UNBOUNDED);
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
		CHECK_OK(submit_run(&jobs[i]));
	pool_wait_idle();
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		CHECK_EQ(runs(&jobs[i]), 1);
		CHECK_EQ(reports(&jobs[i]), 0);
		CHECK(jobs[i].ran_on != gettid());
	}
}

TEST(a_refused_task_is_never_heard_of)
{
	pool_open_full(1, 1);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	CHECK_EQ(stats().accepted, 2);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

TEST(a_drop_is_reported_once_on_the_thread_that_drops)
{
	pool_open_full(1, 5);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	CHECK_EQ(held.reported[TIDE_ABANDONED], 5);
	CHECK_EQ(held.reported_on, gettid());
	pool_close();
	CHECK_EQ(reports(&held), 5);
	CHECK_EQ(runs(&held), 1);
}

static char trail[8]; /* written by the one worker */

static void leave_mark(char mark, unsigned int places)
{
	trail[strlen(trail)] = mark;
	CHECK_EQ(stats().active, places);
}

static void marking_task(void *arg)
{
	(void)arg;
	leave_mark('f', 1);
}

static void mark_before(void *context, tide_fn *fn, void *arg)
{
	CHECK(context == &config && fn == marking_task && arg == trail);
	leave_mark('b', 1);
}

static void mark_after(void *context, tide_fn *fn, void *arg)
{
	CHECK(context == &config && fn == marking_task && arg == trail);
	leave_mark('a', 1);
}

TEST(the_place_is_held_from_before_task_to_after_task)
{
	config.context = &config;
	config.before_task = mark_before;
	config.after_task = mark_after;
	pool_open(1, 1, 0);
	run_in_pool(marking_task, trail);
	CHECK(strcmp(trail, "bfa") == 0);
	CHECK_EQ(stats().active, 0);
}

static void hold_in_hook(void *context, tide_fn *fn, void *arg)
{
	(void)fn;
	(void)arg;
	hold(context);
}

TEST(waits_outlast_after_task)
{
	struct call waiter;

	config.context = &held;
	config.after_task = hold_in_hook;
	pool_open(1, 1, 0);
	CHECK_OK(submit_run(&quick));
	latch_wait(&held.started, 1);
	call_start_blocked(&waiter, wait_idle, NULL);
	release_all(&held);
	CHECK_OK(call_join(&waiter));
}

static void hold_in_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	CHECK_EQ(why, TIDE_ABANDONED);
	hold_in_hook(context, fn, arg);
}

static int abandon(void *unused)
{
	(void)unused;
	return tide_pool_shutdown(pool, TIDE_ABANDON);
}

TEST(waits_outlast_on_drop_which_follows_the_freeing_of_the_place)
{
	static struct job dropping;
	struct call calls[3];

	config.context = &dropping;
	config.on_drop = hold_in_drop;
	pool_open_full(1, 1);
	call_start(&calls[0], abandon, NULL);
	latch_wait(&dropping.started, 1);
	CHECK_EQ(stats().queued, 0);
	release_all(&held);
	call_start_blocked(&calls[1], wait_idle, NULL);
	call_start_blocked(&calls[2], wait_terminated, NULL);
	release_all(&dropping);
	calls_join(calls, 3, 0);
}
