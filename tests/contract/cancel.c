/* SPDX-License-Identifier: MIT */
/* Cancelling a task that is queued, running or over. */
#include <unistd.h>

#include "futures.h"

TEST(a_queued_task_ends_and_frees_its_place_inside_the_call)
{
	struct tide_future *future;

	pool_open(1, 1, 1);
	occupy(1);
	future = future_of(task_for(&quick));
	CHECK_OK(tide_future_cancel(future));
	CHECK_EQ(quick.reported_on, gettid());
	CHECK_EQ(stats().cancelled, 1);
	CHECK_EQ(tide_future_cancel(future), -EALREADY);
	CHECK_OK(submit_hold(&held));
	CHECK_EQ(submit_hold(&held), -EAGAIN);
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
	pool_close();
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(reports(&quick), 1);
}

TEST(without_done_it_goes_to_on_drop_and_releases_a_submitter)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future;
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	task.done = NULL;
	pool_open(1, 1, 1);
	occupy(1);
	future = future_of(task);
	block_submitters(&submitter, 1, &held);
	CHECK_OK(tide_future_cancel(future));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 1);
	CHECK_OK(call_join(&submitter));
	tide_future_release(future);
}

TEST(a_running_task_alone_is_asked_to_stop_and_completes)
{
	static struct job target;
	struct tide_future *future;

	pool_open(2, 2, 1);
	occupy(1);
	future = future_of(held_task_for(&target));
	latch_wait(&target.started, 1);
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	release_all(&target);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	latch_wait(&quick.finished, 1);
	CHECK_EQ(stats().cancelled, 0);
	pool_close();
	CHECK(target.told_to_stop && !quick.told_to_stop && !held.told_to_stop);
}

TEST(the_tasks_that_remain_keep_their_order)
{
	static struct tide_future *futures[5000];
	static struct job jobs[5000];

	pool_open(1, 1, 5000);
	occupy(1);
	for (int i = 0; i < 5000; i++)
		futures[i] = future_of(task_for(&jobs[i]));
	for (int i = 4999; i >= 0; i--)
		if (i % 10)
			CHECK_OK(tide_future_cancel(futures[i]));
	CHECK_EQ(stats().queued, 500);
	pool_close();
	for (int i = 0; i < 5000; i++) {
		CHECK_EQ(take_outcome(futures[i]), i % 10 ? TIDE_CANCELLED : TIDE_COMPLETED);
		CHECK_EQ(jobs[i].turn, i % 10 ? 0 : 2 + i / 10);
	}
}

TEST(discard_oldest_passes_over_a_cancelled_task)
{
	struct tide_future *cancelled, *oldest;

	config.overflow = TIDE_DISCARD_OLDEST;
	pool_open(1, 1, 2);
	occupy(1);
	cancelled = future_of(task_for(&quick));
	oldest = future_of(task_for(&quick));
	CHECK_OK(tide_future_cancel(cancelled));
	submit_many(hold, &held, 2);
	CHECK_EQ(stats().queued, 2);
	CHECK_EQ(take_outcome(cancelled), TIDE_CANCELLED);
	CHECK_EQ(take_outcome(oldest), TIDE_DISCARDED);
	CHECK_EQ(reports(&held), 0);
}

static void submit_and_cancel(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		struct tide_future *future = future_of(task_for(&quick));

		CHECK_OK(tide_future_cancel(future));
		tide_future_release(future);
	}
	test_progress();
}

TEST(a_million_rounds_behind_a_stuck_worker_leave_memory_flat)
{
	int64_t settled;

	pool_open(1, 1, 2);
	occupy(1);
	CHECK_OK(submit_hold(&held));
	submit_and_cancel(ROUNDS(100000));
	settled = resident();
	for (int part = 1; part < 10; part++) {
		submit_and_cancel(ROUNDS(100000));
		CHECK_RESIDENT_LE(settled + MIB);
	}
	CHECK_EQ(stats().cancelled, ROUNDS(1000000));
	CHECK_EQ(stats().queued, 1);
}
