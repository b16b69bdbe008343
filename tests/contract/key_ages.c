/* SPDX-License-Identifier: MIT */
/* A keyed task's wait counts from where its queue_timeout does, and so does the oldest's age. */
#include "shorthand.h"

/* When a task began to wait, as far as the caller can tell. */
struct span {
	int64_t from, to;
};

static struct tide_timing timing(void)
{
	struct tide_timing read = TIDE_TIMING_INIT;

	CHECK_OK(tide_pool_timing(pool, &read));
	return read;
}

static void open_with_held_key(unsigned int threads)
{
	config.timing = true;
	pool_open(threads, threads, 16);
	SUBMIT(HELD(&held, .key = 1));
	latch_wait(&held.started, 1);
}

/* The pause keeps one task's span apart from the next's. */
static struct span submit_and_age(struct tide_task task, struct tide_future **future)
{
	struct span span = { now() + task.delay, 0 };

	CHECK_OK(tide_submit_task(pool, &task, future));
	span.to = now() + task.delay;
	sleep_for(task.delay + BRIEF);
	await_quiet();
	return span;
}

static void check_oldest_is_from(struct span span)
{
	int64_t before = now(), oldest = timing().oldest_queued;

	CHECK_GE(oldest, before - span.to);
	CHECK_LE(oldest, now() - span.from);
}

/* Let one held task end, and check the wait of the one that follows it. */
static void check_next_waited_from(struct span span)
{
	struct tide_histogram before = timing().wait, after;
	unsigned int started = runs(&held);
	int64_t released = now();

	release(&held, 1);
	latch_wait(&held.started, started + 1);
	after = timing().wait;
	CHECK_EQ(after.count - before.count, 1);
	CHECK_GE(after.sum - before.sum, released - span.to);
	CHECK_LE(after.sum - before.sum, now() - span.from);
}

TEST(each_task_of_a_line_waits_from_its_admission)
{
	struct span spans[3];

	open_with_held_key(2);
	for (size_t i = 0; i < ARRAY_SIZE(spans); i++)
		spans[i] = submit_and_age(HELD(&held, .key = 1), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		check_oldest_is_from(spans[i]);
		check_next_waited_from(spans[i]);
	}
	CHECK_EQ(timing().oldest_queued, 0);
}

TEST(so_does_one_of_a_batch_beyond_a_key_limit)
{
	struct tide_task task = HELD(&held, .key = 1, .key_limit = 2), batch[] = { task, task };
	struct span span = { 0 };

	open_with_held_key(3);
	span.from = now();
	CHECK_OK(tide_submit_all(pool, batch, ARRAY_SIZE(batch)));
	span.to = now();
	latch_wait(&held.started, 2);
	sleep_for(BRIEF);
	check_oldest_is_from(span);
	check_next_waited_from(span);
}

TEST(it_stays_the_oldest_when_it_becomes_ready_behind_younger_tasks)
{
	struct span keyed;

	open_with_held_key(1);
	keyed = submit_and_age(HELD(&held, .key = 1), NULL);
	SUBMIT(HELD(&held, .label = "runs first"));
	SUBMIT(task_for(&quick));
	CHECK_OK(submit_run(&quick));
	check_oldest_is_from(keyed);
	release(&held, 1);
	latch_wait(&held.started, 2);
	CHECK_LOAD(1, 3, 0);
	check_oldest_is_from(keyed);
}

TEST(an_older_ready_task_is_the_oldest_until_it_goes)
{
	struct tide_future *future;
	struct span ready, keyed;

	open_with_held_key(1);
	ready = submit_and_age(task_for(&quick), &future);
	keyed = submit_and_age(TASK(&quick, .key = 1), NULL);
	check_oldest_is_from(ready);
	withdraw(future);
	check_oldest_is_from(keyed);
}

TEST(a_delay_is_left_out)
{
	struct span span;

	open_with_held_key(2);
	span = submit_and_age(HELD(&held, .key = 1, .delay = 2 * BRIEF), NULL);
	AWAIT(timing().oldest_queued > 0);
	span.to = now(); /* the timer thread may have been late */
	sleep_for(BRIEF);
	check_oldest_is_from(span);
	check_next_waited_from(span);
}

TEST(the_time_before_after_is_left_out)
{
	struct tide_group *group = entered_group();
	struct span span;

	open_with_held_key(2);
	submit_and_age(HELD(&held, .key = 1, .after = group), NULL);
	CHECK_EQ(timing().oldest_queued, 0);
	span.from = now();
	leave_and_release(group);
	span.to = now();
	sleep_for(BRIEF);
	check_oldest_is_from(span);
	check_next_waited_from(span);
}

TEST(a_task_ages_behind_a_delayed_one_that_does_not)
{
	config.timing = true;
	pool_open(1, 1, 1);
	SUBMIT(TASK(&quick, .key = 1, .delay = AGES));
	sleep_for(BRIEF);
	CHECK_EQ(timing().oldest_queued, 0);
	check_oldest_is_from(submit_and_age(TASK(&quick, .key = 1), NULL));
}

TEST(it_stops_ageing_however_it_is_dropped)
{
	struct tide_group *group = new_group();
	struct tide_future *future;
	struct span spans[3];

	config.expire_on_time = true;
	open_with_held_key(2);
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .key = 1, .queue_timeout = 1))), TIDE_EXPIRED);
	CHECK_EQ(timing().oldest_queued, 0);
	spans[0] = submit_and_age(TASK(&quick, .key = 1), &future);
	spans[1] = submit_and_age(TASK(&quick, .key = 1, .group = group), NULL);
	spans[2] = submit_and_age(TASK(&quick, .key = 1), NULL);
	check_oldest_is_from(spans[0]);
	withdraw(future);
	check_oldest_is_from(spans[1]);
	CHECK_OK(tide_group_cancel(group));
	check_oldest_is_from(spans[2]);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(timing().oldest_queued, 0);
	tide_group_release(group);
}
