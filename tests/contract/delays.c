/* SPDX-License-Identifier: MIT */
/* Tasks that start no sooner than a given time. */
#include "shorthand.h"

static void note_time(void *time)
{
	*(int64_t *)time = now();
}

TEST(a_task_is_never_early)
{
	static int64_t due[200], started[200];
	uint64_t seed = test_options.seed;

	pool_open(2, 2, 200);
	for (int i = 0; i < 200; i++) {
		int64_t delay = 1 + (int64_t)random_below(&seed, 2 * BRIEF);

		due[i] = now() + delay;
		SUBMIT(BARE(.fn = note_time, .arg = &started[i], .delay = delay));
	}
	pool_wait_idle();
	for (int i = 0; i < 200; i++)
		CHECK_GE(started[i], due[i]);
}

/* A task's admission is at some time during its submit, so its due time is known only as a span. */
static struct timer {
	struct job job;
	int64_t earliest, latest;
	struct tide_future *future;
} timers[300];

static void arm_timers(void)
{
	uint64_t seed = test_options.seed;

	for (struct timer *timer = timers; timer < timers + ARRAY_SIZE(timers); timer++) {
		int64_t delay = BRIEF + (int64_t)random_below(&seed, 3 * BRIEF);

		timer->earliest = now() + delay;
		timer->future = future_of(TASK(&timer->job, .delay = delay));
		timer->latest = now() + delay;
	}
}

static void check_ran_behind_earlier_timers(struct timer *timer)
{
	for (struct timer *other = timers; other < timers + ARRAY_SIZE(timers); other++)
		if (other->latest < timer->earliest)
			CHECK_LE(other->job.turn, timer->job.turn);
}

TEST(tasks_become_ready_in_the_order_of_their_due_times)
{
	open_with_busy_worker(ARRAY_SIZE(timers));
	arm_timers();
	for (size_t i = 0; i < ARRAY_SIZE(timers); i += 3)
		CHECK_OK(tide_future_cancel(timers[i].future));
	finish_all();
	for (size_t i = 0; i < ARRAY_SIZE(timers); i++) {
		CHECK_EQ(take_outcome(timers[i].future), i % 3 ? TIDE_COMPLETED : TIDE_CANCELLED);
		if (i % 3)
			check_ran_behind_earlier_timers(&timers[i]);
	}
}

TEST(a_short_delay_does_not_wait_for_a_long_one)
{
	static struct job distant;

	pool_open(1, 1, 3);
	SUBMIT(TASK(&distant, .delay = AGES));
	SUBMIT(TASK(&distant, .delay = TIDE_FOREVER - 1));
	SUBMIT(TASK(&distant, .delay = TIDE_FOREVER, .queue_timeout = AGES));
	await_quiet();
	CHECK_EQ(stats().threads, 0);
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .delay = BRIEF))), TIDE_COMPLETED);
	CHECK(is_held_back(&distant));
	CHECK_LOAD(0, 3, 3);
}

TEST(a_due_task_grows_a_pool_whose_workers_are_stuck)
{
	for (config.growth = 0; config.growth <= TIDE_THREADS_FIRST; config.growth++) {
		pool_open(1, 2, config.growth == TIDE_THREADS_FIRST ? 8 : 0);
		occupy(1);
		CHECK_EQ(take_outcome(future_of(TASK(&quick, .delay = BRIEF))), TIDE_COMPLETED);
		CHECK_EQ(stats().threads, 2);
		release(&held, 1);
		pool_destroy();
	}
}

TEST(a_due_task_is_ready_even_if_no_worker_is_free)
{
	open_with_busy_worker(2);
	CHECK_OK(submit_hold(&held));
	SUBMIT(TASK(&quick, .delay = BRIEF, .priority = HIGH));
	AWAIT(stats().parked == 0);
	await_quiet();
	CHECK_LOAD(1, 2, 0);
	finish_all();
	CHECK_EQ(quick.turn, 2);
}

TEST(a_due_task_gets_a_worker_after_the_last_has_retired)
{
	config.keep_alive = 0;
	pool_open(0, 1, 0);
	for (int i = 0; i < 3; i++) {
		CHECK_EQ(take_outcome(future_of(TASK(&quick, .delay = BRIEF))), TIDE_COMPLETED);
		AWAIT(stats().threads == 0);
	}
}

TEST(the_delay_counts_from_the_admission)
{
	static int64_t started;
	struct tide_task task = BARE(.fn = note_time, .arg = &started, .delay = BRIEF,
				     .submit_timeout = TIDE_FOREVER);
	struct call submitter;
	int64_t freed;

	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_task, &task);
	sleep_for(BRIEF);
	freed = now();
	release_all(&held);
	CHECK_OK(call_join(&submitter));
	pool_wait_idle();
	CHECK_GE(started - freed, BRIEF);
}

TEST(a_queue_timeout_counts_from_the_end_of_the_delay)
{
	struct tide_future *future;
	int64_t since = now();

	pool_open(1, 1, 1);
	future = future_of(TASK(&quick, .delay = 4 * BRIEF, .queue_timeout = 3 * BRIEF));
	CHECK(take_outcome(future) == TIDE_COMPLETED || now() - since >= 7 * BRIEF);
	occupy(1);
	future = future_of(TASK(&quick, .delay = BRIEF, .queue_timeout = 1));
	AWAIT(stats().parked == 0);
	sleep_for(BRIEF);
	release_all(&held);
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
}

TEST(the_measured_wait_leaves_the_delay_out)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	int64_t since = now();

	config.timing = true;
	pool_open(1, 1, 0);
	SUBMIT(TASK(&quick, .delay = 3 * BRIEF));
	pool_wait_idle();
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_EQ(timing.wait.count, 1);
	CHECK_LE(timing.wait.sum, now() - since - 3 * BRIEF);
}

static void retry(void *job, enum tide_outcome outcome)
{
	report(job, outcome);
	if (reports(job) < 20)
		SUBMIT(BARE(.fn = run, .arg = job, .done = retry, .delay = BRIEF / 100));
}

TEST(a_callback_may_retry_in_the_only_place)
{
	pool_open(1, 1, 0);
	retry(&quick, TIDE_COMPLETED);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 19);
}

TEST(a_drain_runs_due_tasks_and_abandons_the_others)
{
	static struct job distant;

	open_with_busy_worker(2);
	SUBMIT(TASK(&quick, .delay = 1));
	SUBMIT(TASK(&distant, .delay = AGES));
	AWAIT(stats().parked == 1);
	shut_down(TIDE_DRAIN);
	CHECK_EQ(distant.reported[TIDE_ABANDONED], 1);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
}

TEST(destroy_does_not_wait_for_a_delay)
{
	struct holdings before = holdings();
	struct tide_future *future;

	pool_open(1, 1, 1);
	future = future_of(TASK(&quick, .delay = AGES));
	SUBMIT(BARE(.fn = run, .arg = &quick, .delay = AGES));
	pool_destroy();
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 2);
	CHECK_EQ(tide_future_cancel(future), -EALREADY);
	CHECK_EQ(take_outcome(future), TIDE_ABANDONED);
	check_nothing_leaked(before);
}

static const int64_t overdue[] = { -1, -17, -AGES, INT64_MIN };

TEST(a_negative_delay_is_due_now_and_keeps_its_turn)
{
	static struct job late[ARRAY_SIZE(overdue)];

	open_with_busy_worker(8);
	for (size_t i = 0; i < ARRAY_SIZE(overdue); i++)
		SUBMIT(TASK(&late[i], .delay = overdue[i]));
	SUBMIT(BARE(.fn = run, .arg = &quick, .delay = -1));
	CHECK_LOAD(1, ARRAY_SIZE(overdue) + 1, 0);
	/* A drain abandons what is not due. */
	shut_down(TIDE_DRAIN);
	finish_all();
	for (size_t i = 0; i < ARRAY_SIZE(overdue); i++)
		CHECK_EQ(late[i].turn, i + 2);
	CHECK_EQ(runs(&quick), 1);
}

TEST(so_is_one_in_a_batch_behind_a_key_or_after_a_group)
{
	struct tide_group *group = entered_group();
	struct tide_task batch[] = {
		TASK(&quick, .delay = -1, .after = group, .key = 1),
		TASK(&quick, .delay = INT64_MIN, .key = 1),
		BARE(.fn = run, .arg = &quick, .delay = -AGES),
	};

	open_with_busy_worker(3);
	CHECK_OK(tide_submit_all(pool, batch, ARRAY_SIZE(batch)));
	CHECK_LOAD(1, 3, 2);
	CHECK_EQ(batch[0].delay, -1);
	leave_and_release(group);
	finish_all();
	CHECK_EQ(runs(&quick), 3);
}

TEST(a_negative_delay_backdates_neither_the_deadline_nor_the_wait)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	int64_t since = now();

	config.timing = true;
	pool_open(1, 1, 0);
	for (int on_time = 0; on_time < 2; on_time++) {
		SET(EXPIRE_ON_TIME, expire_on_time, on_time);
		for (size_t i = 0; i < ARRAY_SIZE(overdue); i++) {
			SUBMIT(TASK(&quick, .delay = overdue[i], .queue_timeout = AGES / 2));
			pool_wait_idle();
		}
	}
	CHECK_EQ(runs(&quick), 2 * ARRAY_SIZE(overdue));
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_LE(timing.wait.sum, now() - since);
}
