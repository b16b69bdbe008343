/* SPDX-License-Identifier: MIT */
/* The recipes of docs/migrating.md, and the near misses that it warns of. */
#include "parallel.h"
#include "shorthand.h"

static struct tide_work *work;

/* Java's scheduleWithFixedDelay(). The delay never ends, so a flush shows whether it is armed. */
static atomic_int rearm_result;

static void hold_and_rearm(void *job)
{
	hold(job);
	rearm_result = tide_work_schedule(work, AGES, 0);
}

static void start_fixed_delay(void)
{
	pool_open(1, 1, 0);
	work = new_work(hold_and_rearm, &held);
	CHECK_OK(tide_work_schedule(work, 0, 0));
	latch_wait(&held.started, 1);
}

static void check_runs_after_flush(struct job *job, unsigned int count)
{
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	CHECK_EQ(runs(job), count);
	tide_work_release(work);
}

TEST(a_release_ends_a_fixed_delay_without_waiting)
{
	start_fixed_delay();
	tide_work_release(work);
	finish_all();
	CHECK(held.told_to_stop);
	CHECK_EQ(rearm_result, -ECANCELED);
}

static int cancel_and_wait(void *unused)
{
	(void)unused;
	return tide_work_cancel(work, TIDE_FOREVER);
}

TEST(a_cancel_that_waits_ends_a_fixed_delay)
{
	struct call canceller;

	start_fixed_delay();
	call_start_blocked(&canceller, cancel_and_wait, NULL);
	release_all(&held);
	CHECK_OK(call_join(&canceller));
	CHECK_EQ(rearm_result, -ECANCELED);
	check_runs_after_flush(&held, 1);
}

TEST(a_cancel_that_does_not_wait_lets_a_fixed_delay_rearm)
{
	start_fixed_delay();
	CHECK_EQ(tide_work_cancel(work, TIDE_NOWAIT), -ETIMEDOUT);
	finish_all();
	CHECK_OK(rearm_result);
	check_runs_after_flush(&held, 2);
}

/* The kernel's max_active. */
#define MAX_ACTIVE 16

static void check_items_at_once(unsigned int core_threads, unsigned int at_once)
{
	struct tide_work *items[MAX_ACTIVE + 1];

	pool_open(core_threads, MAX_ACTIVE, config.queue_capacity);
	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		items[i] = new_work(hold, &held);
		CHECK_OK(tide_work_queue(items[i]));
	}
	latch_wait(&held.started, at_once);
	await_quiet();
	CHECK_EQ(runs(&held), at_once);
	finish_all();
	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		tide_work_release(items[i]);
}

TEST(max_active_is_max_threads_if_threads_come_first)
{
	config.growth = TIDE_THREADS_FIRST;
	check_items_at_once(TIDE_AUTO, MAX_ACTIVE);
}

TEST(max_threads_alone_runs_only_as_many_as_the_core)
{
	check_items_at_once(2, 2);
}

/* The kernel's mod_delayed_work(). */
static void mod_delayed_work(int cancel_result)
{
	CHECK_EQ(tide_work_cancel(work, TIDE_NOWAIT), cancel_result);
	CHECK_OK(tide_work_schedule(work, AGES, 0));
}

static void queue_behind_busy_worker(void)
{
	open_with_busy_worker(0);
	work = new_work(run, &quick);
	CHECK_OK(tide_work_queue(work));
}

TEST(a_cancel_and_a_schedule_put_off_a_queued_run)
{
	queue_behind_busy_worker();
	mod_delayed_work(0);
	finish_all();
	CHECK_EQ(runs(&quick), 0);
	check_runs_after_flush(&quick, 1);
}

TEST(a_schedule_alone_adds_to_a_queued_run)
{
	queue_behind_busy_worker();
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	finish_all();
	CHECK_EQ(runs(&quick), 1);
	check_runs_after_flush(&quick, 2);
}

TEST(a_cancel_and_a_schedule_ask_only_the_present_run_to_stop)
{
	pool_open(1, 1, 0);
	work = new_work(hold, &held);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_work_queue(work));
	mod_delayed_work(-ETIMEDOUT);
	finish_all();
	CHECK_EQ(runs(&held), 1);
	CHECK(held.told_to_stop);
	check_runs_after_flush(&held, 2);
	CHECK(!held.told_to_stop);
}

/* GLib's pool of two threads that is not exclusive, once both have been busy. */
static void open_as_glib_and_go_idle(int64_t keep_alive)
{
	config.growth = TIDE_THREADS_FIRST;
	config.keep_alive = keep_alive;
	pool_open(0, 2, TIDE_UNBOUNDED);
	occupy(2);
	submit_many(run, &quick, 3);
	CHECK_EQ(stats().threads, 2);
	CHECK_EQ(stats().queued, 3);
	finish_all();
}

TEST(a_keep_alive_of_forever_keeps_idle_workers_until_a_trim)
{
	open_as_glib_and_go_idle(TIDE_FOREVER);
	await_quiet();
	CHECK_EQ(stats().threads, 2);
	CHECK_OK(tide_pool_trim(pool));
	AWAIT(stats().threads == 0);
}

TEST(a_keep_alive_of_zero_keeps_none)
{
	open_as_glib_and_go_idle(0);
	AWAIT(stats().threads == 0);
}

/* oneTBB would skip the rest of the loop. */
#define PIECES 8

static void cancel_group_and_loop(void *group)
{
	CHECK_OK(tide_group_cancel(group));
	CHECK_OK(tide_parallel_for(pool, 0, PIECES, 1, run_piece, &quick));
}

TEST(a_loop_in_a_cancelled_group_runs_every_piece)
{
	struct tide_group *group = new_group();

	pool_open(1, 1, 0);
	SUBMIT(BARE(.fn = cancel_group_and_loop, .arg = group, .group = group));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), PIECES);
	CHECK(quick.told_to_stop);
	tide_group_release(group);
}
