/* SPDX-License-Identifier: MIT */
/* Deadlines for waiting in the queue. */
#include "futures.h"

static struct tide_future *future_with_deadline(struct job *job, int64_t queue_timeout)
{
	struct tide_task task = task_for(job);

	task.queue_timeout = queue_timeout;
	return future_of(task);
}

static void set_queue_timeout(int64_t timeout)
{
	config.queue_timeout = timeout;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_QUEUE_TIMEOUT));
}

static void open_occupied(size_t capacity)
{
	pool_open(1, 1, capacity);
	occupy(1);
}

TEST(an_expired_task_holds_its_place_until_it_is_reached)
{
	struct tide_future *future;

	open_occupied(1);
	future = future_with_deadline(&quick, BRIEF);
	CHECK_EQ(tide_future_wait(future, 2 * BRIEF, NULL), -ETIMEDOUT);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	release_all(&held);
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
	CHECK_EQ(quick.reported_on, held.ran_on);
	CHECK_EQ(runs(&quick), 0);
	pool_wait_idle();
	CHECK_EQ(stats().expired, 1);
}

TEST(the_pools_timeout_applies_unless_the_task_has_its_own)
{
	struct tide_future *inherits, *patient, *very_patient;

	open_occupied(4);
	set_queue_timeout(BRIEF);
	CHECK_OK(submit_run(&quick));
	inherits = future_with_deadline(&quick, 0);
	patient = future_with_deadline(&quick, TIDE_FOREVER);
	very_patient = future_with_deadline(&quick, TIDE_FOREVER - 1);
	sleep_for(2 * BRIEF);
	pool_close();
	CHECK_EQ(take_outcome(inherits), TIDE_EXPIRED);
	CHECK_EQ(take_outcome(patient), TIDE_COMPLETED);
	CHECK_EQ(take_outcome(very_patient), TIDE_COMPLETED);
	CHECK_EQ(quick.reported[TIDE_EXPIRED], 2);
}

TEST(a_deadline_is_fixed_at_submit)
{
	static struct job early, late;

	open_occupied(2);
	set_queue_timeout(BRIEF);
	CHECK_OK(submit_run(&early));
	set_queue_timeout(TIDE_SEC(3600));
	CHECK_OK(submit_run(&late));
	set_queue_timeout(1);
	sleep_for(2 * BRIEF);
	set_queue_timeout(TIDE_FOREVER);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 3));
	CHECK_OK(submit_run(&late));
	set_queue_timeout(1);
	pool_close();
	CHECK_EQ(early.reported[TIDE_EXPIRED], 1);
	CHECK_EQ(runs(&late), 2);
}

TEST(a_task_past_its_deadline_can_still_be_cancelled)
{
	struct tide_future *future;

	open_occupied(1);
	future = future_with_deadline(&quick, 1);
	sleep_for(BRIEF);
	CHECK_OK(tide_future_cancel(future));
	pool_close();
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
	CHECK_EQ(reports(&quick), 1);
}
