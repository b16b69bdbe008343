/* SPDX-License-Identifier: MIT */
/* Tasks that flush work items, and work items that wait. */
#include "parallel.h"
#include "shorthand.h"

static struct job flusher, item;

static void flush(void *work)
{
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	run(&flusher);
}

static void queue_and_flush(void *work)
{
	CHECK_OK(tide_work_queue(work));
	flush(work);
}

static void arm_and_flush(void *work)
{
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	flush(work);
}

static void check_flusher_runs_item(unsigned int max_threads, tide_fn *fn)
{
	struct tide_work *work;

	pool_open(1, max_threads, 10);
	work = new_work(run, &item);
	run_in_pool(fn, work);
	CHECK_EQ(runs(&item), 1);
	CHECK(item.ran_on == flusher.ran_on && item.turn < flusher.turn);
	CHECK_EQ(stats().completed, 2);
	CHECK_EQ(stats().threads_started, 1);
	tide_work_release(work);
}

TEST(the_only_worker_runs_the_item_that_it_flushes)
{
	check_flusher_runs_item(1, queue_and_flush);
}

TEST(a_flush_that_can_run_its_item_starts_no_worker)
{
	check_flusher_runs_item(8, queue_and_flush);
}

TEST(a_flush_runs_the_item_whose_timer_it_fires)
{
	check_flusher_runs_item(1, arm_and_flush);
}

/* The worker that ends the first run has a more urgent task to go on to. */
TEST(a_flush_waits_out_a_run_on_another_worker_and_then_makes_the_next)
{
	struct tide_work *work;

	pool_open(2, 2, 10);
	work = work_from(BARE(.fn = hold, .arg = &item, .priority = LOW));
	CHECK_OK(tide_work_queue(work));
	latch_wait(&item.started, 1);
	CHECK_OK(tide_submit(pool, queue_and_flush, work));
	await_blocked(1);
	CHECK_EQ(runs(&item), 1);
	SUBMIT(HELD(&held, .priority = HIGH));
	release_all(&item);
	latch_wait(&flusher.finished, 1);
	CHECK(runs(&item) == 2 && item.ran_on == flusher.ran_on);
	tide_work_release(work);
}

static struct tide_work *restless;

static void queue_itself(void *job)
{
	run(job);
	CHECK_OK(tide_work_queue(restless));
}

static void flush_one_run(void *unused)
{
	(void)unused;
	queue_and_flush(restless);
	CHECK_EQ(runs(&item), 1);
	CHECK_OK(tide_work_cancel(restless, TIDE_FOREVER));
}

TEST(a_flush_makes_one_run_of_an_item_that_queues_itself)
{
	pool_open(1, 1, 10);
	restless = new_work(queue_itself, &item);
	run_in_pool(flush_one_run, NULL);
	tide_work_release(restless);
}

static void pause_and_flush(void *work)
{
	SET(PAUSED, paused, true);
	queue_and_flush(work);
}

TEST(a_cancel_ends_a_flush_in_a_paused_pool)
{
	struct tide_work *work;

	pool_open(1, 1, 10);
	work = new_work(run, &item);
	CHECK_OK(tide_submit(pool, pause_and_flush, work));
	await_blocked(1);
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	latch_wait(&flusher.finished, 1);
	CHECK_EQ(runs(&item), 0);
	tide_work_release(work);
}

TEST_WAITS_AND_FLUSH(a_work_item_may_wait_too)
{
	struct tide_task task = task_for(&quick);
	struct tide_work *work;

	pool_open(1, 1, 1);
	work = new_work(submit_and_join, &task);
	queue_and_flush(work);
	CHECK_EQ(runs(&quick), 1);
	run_in_pool(queue_and_flush, work);
	CHECK_EQ(runs(&quick), 2);
	tide_work_release(work);
}
