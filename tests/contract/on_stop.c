/* SPDX-License-Identifier: MIT */
/* tide_on_stop(): breaking a task out of a blocking call. */
#include "shorthand.h"

/* The job that is called to stop a task, and one that never should be. */
static struct job stopper, replaced;

static void hold_with_stopper(void *job)
{
	CHECK_OK(tide_on_stop(run, &replaced));
	CHECK_OK(tide_on_stop(run, &stopper));
	hold(job);
}

static struct tide_future *start(tide_fn *fn, struct tide_group *group)
{
	struct tide_future *future;

	pool_open(1, 1, 1);
	future = future_of(BARE(.fn = fn, .arg = &held, .group = group));
	latch_wait(&held.started, 1);
	CHECK_EQ(runs(&stopper), 0);
	return future;
}

static void check_called_once_by(pid_t thread)
{
	CHECK_EQ(runs(&stopper), 1);
	CHECK_EQ(stopper.ran_on, thread);
	shut_down(TIDE_ABANDON);
	finish_all();
	CHECK_EQ(runs(&stopper), 1);
	CHECK_EQ(runs(&replaced), 0);
	CHECK(held.told_to_stop);
}

TEST(the_thread_that_cancels_calls_the_latest_once)
{
	struct tide_future *future = start(hold_with_stopper, NULL);

	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	check_called_once_by(gettid());
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

TEST(a_groups_cancel_calls_it)
{
	struct tide_group *group = new_group();

	tide_future_release(start(hold_with_stopper, group));
	CHECK_OK(tide_group_cancel(group));
	check_called_once_by(gettid());
	tide_group_release(group);
}

TEST(abandoning_calls_it_for_a_plain_task_and_gentler_stops_do_not)
{
	pool_open(1, 1, 0);
	CHECK_OK(tide_submit(pool, hold_with_stopper, &held));
	latch_wait(&held.started, 1);
	shut_down(TIDE_QUIESCE);
	shut_down(TIDE_DRAIN);
	CHECK_EQ(runs(&stopper), 0);
	shut_down(TIDE_ABANDON);
	check_called_once_by(gettid());
}

TEST(abandoning_calls_that_of_every_running_task)
{
	pool_open(3, 3, 0);
	submit_many(hold_with_stopper, &held, 3);
	latch_wait(&held.started, 3);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(runs(&stopper), 3);
}

static int submit_with_stopper(void *job)
{
	return tide_submit(pool, hold_with_stopper, job);
}

TEST(abandoning_calls_it_for_a_task_inside_its_submit)
{
	struct call submitter;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_with_stopper, &held);
	shut_down(TIDE_ABANDON);
	check_called_once_by(gettid());
	CHECK_OK(call_join(&submitter));
}

TEST(cancelling_a_work_item_calls_it)
{
	struct tide_work *work;

	pool_open(1, 1, 0);
	work = new_work(hold_with_stopper, &held);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 1);
	CHECK_EQ(tide_work_cancel(work, TIDE_NOWAIT), -ETIMEDOUT);
	check_called_once_by(gettid());
	tide_work_release(work);
}

static void name_stopper_late(void *job)
{
	hold(job);
	CHECK_OK(tide_on_stop(run, &stopper));
	CHECK_EQ(runs(&stopper), 1);
}

TEST(it_is_called_at_once_in_a_task_that_was_cancelled)
{
	struct tide_future *future = start(name_stopper_late, NULL);

	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	finish_all();
	check_called_once_by(held.ran_on);
	tide_future_release(future);
}

TEST(it_is_called_at_once_in_a_pool_that_is_abandoning)
{
	tide_future_release(start(name_stopper_late, NULL));
	shut_down(TIDE_ABANDON);
	finish_all();
	check_called_once_by(held.ran_on);
}

static void clear_and_hold(void *job)
{
	CHECK_OK(tide_on_stop(run, &stopper));
	CHECK_OK(tide_on_stop(NULL, NULL));
	hold(job);
}

TEST(null_clears_it)
{
	struct tide_future *future = start(clear_and_hold, NULL);

	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(runs(&stopper), 0);
	tide_future_release(future);
}

static void check_cleared_by_the_end_of(tide_fn *fn)
{
	tide_future_release(start(fn, NULL));
	release(&held, 1);
	occupy(1);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(runs(&stopper), 0);
}

TEST(the_tasks_end_clears_it)
{
	check_cleared_by_the_end_of(hold_with_stopper);
}

static void exit_with_stopper(void *job)
{
	hold_with_stopper(job);
	pthread_exit(NULL);
}

TEST(the_exit_of_the_tasks_thread_clears_it)
{
	check_cleared_by_the_end_of(exit_with_stopper);
}

static int cancel(void *future)
{
	return tide_future_cancel(future);
}

static void hold_with_slow_stopper(void *job)
{
	CHECK_OK(tide_on_stop(hold, &stopper));
	hold(job);
}

static void check_waits_out_the_call(tide_fn *fn)
{
	struct tide_future *future = start(fn, NULL);
	struct call canceller;

	call_start_blocked(&canceller, cancel, future);
	release_all(&held);
	CHECK(is_held_back(&quick));
	CHECK(!has_ended(future));
	release_all(&stopper);
	CHECK_EQ(call_join(&canceller), -EBUSY);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

static int cancel_group(void *group)
{
	return tide_group_cancel(group);
}

TEST(one_stopper_leaves_anothers_tasks_alone)
{
	struct tide_group *group = new_group();
	struct tide_future *stranger;
	struct call canceller;

	pool_open(3, 3, 0);
	for (int i = 0; i < 2; i++)
		SUBMIT(BARE(.fn = hold_with_slow_stopper, .arg = &held, .group = group));
	stranger = future_of(BARE(.fn = hold, .arg = &held));
	latch_wait(&held.started, 3);
	call_start_blocked(&canceller, cancel_group, group);
	CHECK_EQ(tide_future_cancel(stranger), -EBUSY);
	CHECK_EQ(runs(&stopper), 1);
	release_all(&stopper);
	CHECK_OK(call_join(&canceller));
	CHECK_EQ(runs(&stopper), 2);
	tide_future_release(stranger);
	tide_group_release(group);
}

static void clear_slow_stopper(void *job)
{
	hold_with_slow_stopper(job);
	CHECK_OK(tide_on_stop(NULL, NULL));
	run(&quick);
}

static void replace_slow_stopper(void *job)
{
	hold_with_slow_stopper(job);
	CHECK_OK(tide_on_stop(run, &quick));
}

TEST(the_tasks_end_waits_out_a_call_in_progress)
{
	check_waits_out_the_call(hold_with_slow_stopper);
}

TEST(clearing_waits_out_a_call_in_progress)
{
	check_waits_out_the_call(clear_slow_stopper);
}

TEST(replacing_waits_out_a_call_in_progress)
{
	check_waits_out_the_call(replace_slow_stopper);
	CHECK_EQ(runs(&quick), 1);
}

static void use_pool_and_release(void *job)
{
	CHECK_EQ(stats().active, 1);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 2));
	release(job, 1);
}

static void hold_until_stopped(void *job)
{
	CHECK_OK(tide_on_stop(use_pool_and_release, job));
	hold(job);
	CHECK(tide_should_stop());
}

TEST(it_is_called_with_no_lock_held)
{
	struct tide_future *future = start(hold_until_stopped, NULL);

	shut_down(TIDE_ABANDON);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

static void await_group(void *group)
{
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

static void hold_with_waiting_stopper(void *group)
{
	CHECK_OK(tide_on_stop(await_group, group));
	hold(&held);
}

/* The delayed task is claimed before the stopper is called, and its turn to be dropped is after. */
static void start_awaiting(struct tide_group *awaited, struct tide_group *group)
{
	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = hold_with_waiting_stopper, .arg = awaited, .group = group));
	latch_wait(&held.started, 1);
	SUBMIT(TASK(&quick, .group = awaited, .second_group = group, .delay = AGES));
}

TEST(it_may_wait_for_a_task_that_the_same_cancel_drops)
{
	struct tide_group *awaited = new_group(), *group = new_group();

	start_awaiting(awaited, group);
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1);
	tide_group_release(awaited);
	tide_group_release(group);
}

TEST(it_may_wait_for_a_task_that_the_same_shutdown_drops)
{
	struct tide_group *awaited = new_group();

	start_awaiting(awaited, NULL);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 1);
	tide_group_release(awaited);
}

TEST(a_cancel_that_races_the_start_is_never_lost)
{
	pool_open(1, 1, 0);
	for (int round = 0; round < ROUNDS(2000); round++) {
		struct job job = { 0 };
		struct tide_future *future =
			future_of(BARE(.fn = hold_until_stopped, .arg = &job, .done = report));
		int error = tide_future_cancel(future);

		CHECK_EQ(take_outcome(future), error ? TIDE_COMPLETED : TIDE_CANCELLED);
		CHECK_EQ(job.permits.count, runs(&job));
	}
}

static void name_another_stopper(void *unused)
{
	(void)unused;
	CHECK_OK(tide_on_stop(run, &replaced));
}

static void hold_after_an_inner_task(void *job)
{
	CHECK_OK(tide_on_stop(run, &stopper));
	CHECK_OK(tide_submit(pool, name_another_stopper, NULL));
	hold(job);
}

TEST(a_task_inside_another_has_its_own)
{
	config.overflow = TIDE_CALLER_RUNS;
	pool_open(1, 1, 0);
	CHECK_OK(tide_submit(pool, hold_after_an_inner_task, &held));
	latch_wait(&held.started, 1);
	shut_down(TIDE_ABANDON);
	check_called_once_by(gettid());
}

static void refuse_in_done(void *job, enum tide_outcome outcome)
{
	CHECK_EQ(tide_on_stop(run, &stopper), -EINVAL);
	report(job, outcome);
}

TEST(it_is_refused_outside_a_task)
{
	CHECK_EQ(tide_on_stop(run, &stopper), -EINVAL);
	CHECK_EQ(tide_on_stop(NULL, NULL), -EINVAL);
	pool_open(1, 1, 0);
	SUBMIT(BARE(.fn = run, .arg = &quick, .done = refuse_in_done));
	pool_wait_idle();
	CHECK_EQ(reports(&quick), 1);
}

static void refuse_in_child(void)
{
	CHECK_EQ(tide_on_stop(run, &stopper), -ECHILD);
}

static void fork_in_task(void *unused)
{
	(void)unused;
	run_in_child(refuse_in_child);
}

TEST(it_is_refused_in_a_child_that_the_task_forked)
{
	pool_open(1, 1, 0);
	run_in_pool(fork_in_task, NULL);
}
