/* SPDX-License-Identifier: MIT */
/* A pool that admits tasks and starts none. */
#include "shorthand.h"

static void pause_pool(void)
{
	SET(PAUSED, paused, true);
}

static void resume_pool(void)
{
	SET(PAUSED, paused, false);
}

static int wait_paused(void *unused)
{
	(void)unused;
	return tide_pool_wait_paused(pool, TIDE_FOREVER);
}

TEST(admission_goes_on_and_tasks_keep_their_order)
{
	static struct job jobs[4];

	config.paused = true;
	pool_open(1, 1, 3);
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_NOWAIT));
	for (int i = 0; i < 4; i++)
		CHECK_OK(submit_run(&jobs[i]));
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK(is_held_back(&jobs[0]));
	CHECK_LOAD(0, 4, 0);
	CHECK_TIMES_OUT(tide_pool_wait_idle(pool, BRIEF), BRIEF);
	resume_pool();
	pool_wait_idle();
	for (int i = 0; i < 4; i++)
		CHECK_EQ(jobs[i].turn, 1 + i);
}

TEST(idle_workers_take_nothing_and_all_wake_on_resuming)
{
	pool_open(3, 3, 0);
	CHECK_OK(tide_pool_prestart(pool));
	pause_pool();
	submit_many(hold, &held, 3);
	CHECK(is_held_back(&held));
	CHECK_LOAD(0, 3, 0);
	resume_pool();
	latch_wait(&held.started, 3);
	CHECK_LOAD(3, 0, 0);
}

TEST(running_tasks_finish_and_are_waited_for)
{
	struct call waiters[2];

	pool_open(2, 2, 2);
	occupy(2);
	submit_many(run, &quick, 2);
	pause_pool();
	CHECK_TIMES_OUT(tide_pool_wait_paused(pool, BRIEF), BRIEF);
	calls_start(waiters, 2, wait_paused, NULL);
	release(&held, 1);
	await_quiet();
	CHECK_EQ(calls_returned(waiters, 2), 0);
	CHECK_LOAD(1, 2, 0);
	release(&held, 1);
	calls_join(waiters, 2, 0);
	CHECK(is_held_back(&quick) && !held.told_to_stop);
	CHECK_LOAD(0, 2, 0);
}

TEST(what_becomes_ready_meanwhile_does_not_start)
{
	struct tide_group *group = entered_group();

	pool_open(2, 2, 3);
	SUBMIT(HELD(&held, .key = 1));
	SUBMIT(TASK(&quick, .key = 1));
	SUBMIT(TASK(&quick, .after = group));
	latch_wait(&held.started, 1);
	pause_pool();
	SUBMIT(TASK(&quick, .delay = BRIEF, .priority = HIGH));
	leave_and_release(group);
	release_all(&held);
	AWAIT(stats().parked == 0);
	CHECK(is_held_back(&quick));
	resume_pool();
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 3);
}

TEST(a_work_item_is_waited_for_and_does_not_run_again)
{
	struct tide_work *work;
	struct call waiter;

	pool_open(2, 2, 0);
	work = new_work(hold, &held);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_work_queue(work));
	pause_pool();
	call_start_blocked(&waiter, wait_paused, NULL);
	release_all(&held);
	CHECK_OK(call_join(&waiter));
	CHECK_TIMES_OUT(tide_work_flush(work, BRIEF), BRIEF);
	CHECK_EQ(runs(&held), 1);
	CHECK_LOAD(0, 0, 0);
	resume_pool();
	latch_wait(&held.finished, 2);
	tide_work_release(work);
}

TEST(nothing_runs_inside_its_submit)
{
	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	pause_pool();
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK_EQ(try_submit(task_for(&quick)), -EAGAIN);
	CHECK_EQ(stats().rejected, 2);
	resume_pool();
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_task_that_runs_inside_its_submit_is_waited_for)
{
	static struct job inside;
	struct call submitter, waiter;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_hold, &inside);
	pause_pool();
	release_all(&held);
	call_start_blocked(&waiter, wait_paused, NULL);
	release_all(&inside);
	CHECK_OK(call_join(&waiter));
	CHECK_OK(call_join(&submitter));
}

TEST(tasks_are_still_evicted_cancelled_and_blocked)
{
	static struct job oldest;
	struct tide_future *future;
	struct call submitter;

	config.paused = true;
	config.overflow = TIDE_DISCARD_OLDEST;
	pool_open(1, 1, 1);
	CHECK_OK(submit_run(&oldest));
	CHECK_OK(submit_run(&quick));
	future = future_of(task_for(&quick));
	CHECK_EQ(oldest.reported[TIDE_DISCARDED], 1);
	SET(OVERFLOW, overflow, TIDE_BLOCK);
	call_start_blocked(&submitter, submit_run, &quick);
	withdraw(future);
	CHECK_OK(call_join(&submitter));
	CHECK(is_held_back(&quick));
}

TEST(resizing_does_not_resume_and_holds_afterwards)
{
	pool_open(3, 3, 4);
	CHECK_OK(tide_pool_prestart(pool));
	pause_pool();
	submit_many(hold, &held, 5);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 4));
	AWAIT(stats().threads == 1);
	CHECK_OK(tide_pool_resize(pool, 4, 4, 4));
	CHECK(is_held_back(&held));
	resume_pool();
	latch_wait(&held.started, 4);
	CHECK_LOAD(4, 1, 0);
}

TEST(a_pause_that_outlasts_the_keep_alive_strands_nothing)
{
	config.paused = true;
	config.keep_alive = 0;
	pool_open(0, 2, 0);
	submit_many(hold, &held, 2);
	sleep_for(BRIEF);
	CHECK(is_held_back(&held));
	resume_pool();
	latch_wait(&held.started, 2);
}

static void run_again(void *job)
{
	run(job);
	if (!runs(&held))
		CHECK_OK(tide_submit(pool, run_again, job));
}

TEST(nothing_starts_between_the_wait_and_the_resuming)
{
	pool_open(3, 3, 8);
	submit_many(run_again, &quick, 3);
	for (int round = 0; round < ROUNDS(200); round++) {
		unsigned int started;

		pause_pool();
		CHECK_OK(wait_paused(NULL));
		started = quick.finished.count;
		await_quiet();
		CHECK_EQ(runs(&quick), started);
		resume_pool();
		latch_wait(&quick.started, started + 1);
		test_progress();
	}
	run(&held);
	pool_wait_idle();
}

TEST(the_wait_needs_a_pool_that_is_paused_and_stays_so)
{
	struct call waiter;

	CHECK_EQ(tide_pool_wait_paused(NULL, 0), -EINVAL);
	open_with_busy_worker(0);
	CHECK_INVALID(wait_paused(NULL), "paused");
	pause_pool();
	call_start_blocked(&waiter, wait_paused, NULL);
	resume_pool();
	CHECK_EQ(call_join(&waiter), -EINVAL);
}

static int wait_paused_in_vain(void *unused)
{
	(void)unused;
	while (!runs(&quick))
		CHECK(tide_pool_wait_paused(pool, TIDE_NOWAIT) != 0);
	return 0;
}

TEST(a_resuming_that_is_soon_undone_is_not_taken_for_rest)
{
	struct call waiter;

	open_with_busy_worker(0);
	call_start(&waiter, wait_paused_in_vain, NULL);
	for (int round = 0; round < ROUNDS(100000); round++) {
		pause_pool();
		resume_pool();
	}
	run(&quick);
	CHECK_OK(call_join(&waiter));
}

static void pause_own_pool(void *unused)
{
	pause_pool();
	CHECK_EQ(wait_paused(unused), -EDEADLK);
}

TEST(a_task_may_pause_its_pool_but_not_wait_for_that)
{
	pool_open(1, 1, 0);
	run_in_pool(pause_own_pool, NULL);
	CHECK_OK(wait_paused(NULL));
}

static void check_pause_is_ended_by(enum tide_shutdown how)
{
	struct call waiter;

	open_with_busy_worker(2);
	pause_pool();
	submit_many(run, &quick, 2);
	call_start_blocked(&waiter, wait_paused, NULL);
	shut_down(how);
	CHECK_EQ(call_join(&waiter), -EINVAL);
	pause_pool();
	release_all(&held);
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), how == TIDE_ABANDON ? 0 : 2);
}

TEST(a_quiesce_ends_it)
{
	check_pause_is_ended_by(TIDE_QUIESCE);
}

TEST(a_drain_ends_it)
{
	check_pause_is_ended_by(TIDE_DRAIN);
}

TEST(abandoning_ends_it)
{
	check_pause_is_ended_by(TIDE_ABANDON);
}

TEST(destroy_drains_a_pool_that_was_never_resumed)
{
	config.paused = true;
	pool_open(1, 1, 1);
	submit_many(run, &quick, 2);
	pool_destroy();
	CHECK_EQ(runs(&quick), 2);
}
