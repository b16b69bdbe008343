/* SPDX-License-Identifier: MIT */
/* A worker in a done or on_drop callback has freed its task's place, but is still busy. */
#include "futures.h"

static struct job callback;

static void hold_in_done(void *arg, enum tide_outcome outcome)
{
	report(arg, outcome);
	hold(&callback);
}

static void hold_in_on_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	hold_in_done(arg, why);
}

static void block_in_callback(struct tide_task task)
{
	unsigned int target = runs(&callback) + 1;

	CHECK_OK(tide_submit_task(pool, &task, NULL));
	latch_wait(&callback.started, target);
}

static void block_in_done(void)
{
	struct tide_task task = task_for(&quick);

	task.done = hold_in_done;
	block_in_callback(task);
}

#define CHECK_GAUGES(threads_, active_, queued_)                                 \
	(CHECK_EQ(stats().threads, threads_), CHECK_EQ(stats().active, active_), \
	 CHECK_EQ(stats().queued, queued_))

static void check_another_worker_runs_the_next(void)
{
	CHECK_GAUGES(1, 1, 0);
	occupy(1);
	CHECK_GAUGES(2, 2, 0);
	release_all(&callback);
}

TEST(a_done_that_blocks_holds_up_no_other_task)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(0, 8, 10);
	block_in_done();
	check_another_worker_runs_the_next();
}

TEST(nor_does_an_on_drop_on_a_worker)
{
	struct tide_task task = task_for(&quick);

	config.growth = TIDE_THREADS_FIRST;
	config.on_drop = hold_in_on_drop;
	task.done = NULL;
	task.queue_timeout = 1;
	pool_open(0, 8, 10);
	block_in_callback(task);
	CHECK_EQ(quick.reported[TIDE_EXPIRED], 1);
	check_another_worker_runs_the_next();
}

TEST(queue_first_counts_callbacks_up_to_core_and_beyond_the_queue)
{
	pool_open(2, 4, 1);
	block_in_done();
	block_in_done();
	CHECK_OK(submit_hold(&held));
	CHECK_GAUGES(2, 2, 1);
	CHECK_OK(submit_hold(&held));
	latch_wait(&held.started, 1);
	CHECK_GAUGES(3, 3, 1);
	release_all(&callback);
}

TEST(callbacks_take_no_place_and_no_thread_beyond_the_maximum)
{
	pool_open(2, 2, 1);
	block_in_done();
	block_in_done();
	submit_many(hold, &held, 3);
	CHECK_EQ(submit_hold(&held), -EAGAIN);
	CHECK_GAUGES(2, 2, 3);
	release_all(&callback);
	latch_wait(&held.started, 2);
	CHECK_GAUGES(2, 2, 1);
}

TEST(a_change_and_a_trim_count_them_too)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(0, 1, 10);
	block_in_done();
	CHECK_OK(submit_hold(&held));
	CHECK_OK(tide_pool_resize(pool, 0, 8, 10));
	latch_wait(&held.started, 1);
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 2);
	await_quiet();
	CHECK_OK(tide_pool_trim(pool));
	await_quiet();
	CHECK_GAUGES(2, 2, 0);
	release_all(&callback);
}

static int cancel(void *future)
{
	return tide_future_cancel(future);
}

TEST(a_callback_on_another_thread_wants_no_worker)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future;
	struct call canceller;

	config.growth = TIDE_THREADS_FIRST;
	task.done = hold_in_done;
	pool_open(0, 1, 10);
	occupy(1);
	future = future_of(task);
	call_start_blocked(&canceller, cancel, future);
	CHECK_OK(tide_pool_resize(pool, 0, 8, 10));
	CHECK_GAUGES(1, 1, 0);
	release_all(&callback);
	CHECK_OK(call_join(&canceller));
	tide_future_release(future);
}

static int submit_one_at_a_time(void *unused)
{
	(void)unused;
	for (int round = 0; round < ROUNDS(10000); round++)
		CHECK_EQ(take_outcome(future_of(task_for(&quick))), TIDE_COMPLETED);
	return 0;
}

TEST(a_task_is_never_counted_twice_nor_once_its_future_is_ready)
{
	struct call submitters[3];

	config.growth = TIDE_THREADS_FIRST;
	pool_open(0, 16, 10);
	calls_start(submitters, 3, submit_one_at_a_time, NULL);
	calls_join(submitters, 3, 0);
	CHECK_LE(stats().peak_threads, 3);
}
