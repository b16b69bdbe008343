/* SPDX-License-Identifier: MIT */
/* expire_on_time: tasks end at their deadline, whatever the workers are doing. */
#include "shorthand.h"

static void open_punctual(size_t capacity)
{
	config.expire_on_time = true;
	open_with_busy_worker(capacity);
}

static void check_expires(struct tide_task task, int64_t no_sooner)
{
	int64_t since = now();

	CHECK_EQ(take_outcome(future_of(task)), TIDE_EXPIRED);
	CHECK_GE(now() - since, no_sooner);
}

TEST(a_task_of_any_priority_expires_while_every_worker_is_stuck)
{
	open_punctual(1);
	for (int priority = LOW; priority <= HIGH; priority++) {
		check_expires(TASK(&quick, .queue_timeout = BRIEF, .priority = priority), BRIEF);
		CHECK_LOAD(1, 0, 0);
	}
	CHECK_EQ(stats().expired, 3);
	pool_close();
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(reports(&quick), 3);
}

TEST(the_pools_timeout_expires_plain_tasks_and_admits_blocked_ones)
{
	open_punctual(1);
	SET(QUEUE_TIMEOUT, queue_timeout, BRIEF);
	SET(OVERFLOW, overflow, TIDE_BLOCK);
	submit_many(run, &quick, 3);
	AWAIT(quick.reported[TIDE_EXPIRED] == 3);
	CHECK_LOAD(1, 0, 0);
}

TEST(a_task_expires_from_the_middle_of_the_queue)
{
	static struct job first, last;
	struct tide_future *middle;

	open_punctual(3);
	SUBMIT(TASK(&first, .queue_timeout = AGES));
	middle = future_of(TASK(&quick, .queue_timeout = BRIEF));
	SUBMIT(TASK(&last, .queue_timeout = TIDE_FOREVER - 1));
	CHECK_EQ(take_outcome(middle), TIDE_EXPIRED);
	CHECK_LOAD(1, 2, 0);
	finish_all();
	CHECK(first.turn == 2 && last.turn == 3);
}

TEST(the_setting_at_the_submit_decides)
{
	struct tide_future *lazy, *punctual;

	open_with_busy_worker(2);
	lazy = future_of(TASK(&quick, .queue_timeout = 1));
	SET(EXPIRE_ON_TIME, expire_on_time, true);
	punctual = future_of(TASK(&quick, .queue_timeout = BRIEF));
	SET(EXPIRE_ON_TIME, expire_on_time, false);
	CHECK_EQ(take_outcome(punctual), TIDE_EXPIRED);
	SUBMIT(TASK(&quick, .queue_timeout = 1));
	CHECK_TIMES_OUT(tide_future_wait(lazy, BRIEF, NULL), BRIEF);
	CHECK_LOAD(1, 2, 0);
	release_all(&held);
	CHECK_EQ(take_outcome(lazy), TIDE_EXPIRED);
}

TEST(a_task_that_has_started_outlives_its_deadline)
{
	config.expire_on_time = true;
	pool_open(1, 1, 0);
	while (!runs(&held)) {
		SUBMIT(HELD(&held, .queue_timeout = BRIEF));
		AWAIT(runs(&held) || tide_pool_wait_idle(pool, TIDE_NOWAIT) == 0);
	}
	sleep_for(2 * BRIEF);
	CHECK_LOAD(1, 0, 0);
	finish_all();
	CHECK_EQ(held.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(reports(&held), stats().accepted);
	CHECK(!held.told_to_stop);
}

TEST(the_deadline_counts_from_the_end_of_the_delay)
{
	open_punctual(1);
	check_expires(TASK(&quick, .delay = 2 * BRIEF, .queue_timeout = BRIEF), 3 * BRIEF);
}

TEST(the_deadline_counts_from_the_end_of_after)
{
	struct tide_group *group = entered_group();
	struct tide_future *future;
	int64_t released;

	open_punctual(1);
	future = future_of(TASK(&quick, .after = group, .queue_timeout = BRIEF));
	CHECK_EQ(tide_future_wait(future, 2 * BRIEF, NULL), -ETIMEDOUT);
	released = now();
	leave_and_release(group);
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
	CHECK_GE(now() - released, BRIEF);
}

TEST(a_task_expires_behind_its_key_and_the_line_holds)
{
	static struct job last;
	struct tide_future *middle;

	config.expire_on_time = true;
	pool_open(3, 3, 0);
	SUBMIT(HELD(&held, .key = 1));
	middle = future_of(TASK(&quick, .key = 1, .queue_timeout = BRIEF));
	SUBMIT(TASK(&last, .key = 1));
	CHECK_EQ(take_outcome(middle), TIDE_EXPIRED);
	check_expires(TASK(&quick, .key = 1, .delay = BRIEF, .queue_timeout = BRIEF), 2 * BRIEF);
	CHECK(is_held_back(&last));
	CHECK_LOAD(1, 1, 1);
	finish_all();
	CHECK_EQ(runs(&last), 1);
}

TEST(an_expired_task_releases_its_key_and_its_group)
{
	struct tide_group *group = entered_group();
	static struct job next;

	open_punctual(3);
	SUBMIT(TASK(&quick, .key = 1, .group = group, .queue_timeout = BRIEF));
	SUBMIT(TASK(&next, .key = 1));
	SUBMIT(TASK(&next, .after = group));
	leave_and_release(group);
	AWAIT(stats().parked == 0);
	finish_all();
	CHECK_EQ(quick.reported[TIDE_EXPIRED], 1);
	CHECK_EQ(runs(&next), 2);
}

TEST(it_releases_its_key_while_its_callback_waits_its_turn)
{
	static struct job slow, next;

	open_punctual(3);
	SUBMIT(BARE(.fn = run, .arg = &slow, .done = hold_as_done, .queue_timeout = 1));
	latch_wait(&slow.started, 1);
	SUBMIT(TASK(&quick, .key = 1, .queue_timeout = 1));
	SUBMIT(TASK(&next, .key = 1));
	AWAIT(stats().parked == 0);
	release_all(&held);
	latch_wait(&next.finished, 1);
	CHECK_EQ(reports(&quick), 0);
	release_all(&slow);
}

static void run_and_await_expiry(void *future)
{
	run(&quick);
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
}

TEST(an_on_drop_may_wait_for_a_task_that_expires_later)
{
	struct tide_group *gate = entered_group();
	struct tide_future *first, *later;

	config.on_drop = call_as_on_drop;
	open_punctual(2);
	later = future_of(TASK(&quick, .after = gate, .queue_timeout = 1));
	first = future_of(BARE(.fn = run_and_await_expiry, .arg = later, .queue_timeout = 1));
	latch_wait(&quick.finished, 1);
	await_quiet();
	leave_and_release(gate);
	CHECK_EQ(take_outcome(first), TIDE_EXPIRED);
}

TEST(tasks_expire_while_the_pool_is_paused)
{
	config.expire_on_time = config.paused = true;
	pool_open(1, 1, 0);
	check_expires(TASK(&quick, .queue_timeout = BRIEF), BRIEF);
	pool_wait_idle();
}

static void check_expires_during(enum tide_shutdown how)
{
	struct tide_future *future;

	open_punctual(1);
	future = future_of(TASK(&quick, .queue_timeout = 2 * BRIEF));
	shut_down(how);
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
}

TEST(tasks_expire_during_a_drain)
{
	check_expires_during(TIDE_DRAIN);
}

TEST(tasks_expire_during_a_quiesce)
{
	check_expires_during(TIDE_QUIESCE);
}

TEST(a_deadline_ends_with_its_task_however_that_ends)
{
	struct holdings before = holdings();

	config.queue_timeout = AGES;
	config.overflow = TIDE_DISCARD_OLDEST;
	open_punctual(1);
	withdraw(future_of(task_for(&quick)));
	SUBMIT(task_for(&quick));
	SUBMIT(task_for(&quick));
	release(&held, 1);
	pool_wait_idle();
	occupy(1);
	SUBMIT(task_for(&quick));
	shut_down(TIDE_ABANDON);
	pool_close();
	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		CHECK_EQ(quick.reported[outcome], outcome != TIDE_EXPIRED);
	check_nothing_leaked(before);
}

TEST(a_task_that_races_its_deadline_has_one_outcome)
{
	uint64_t seed = test_options.seed;

	config.expire_on_time = true;
	config.overflow = TIDE_BLOCK;
	pool_open(2, 2, 64);
	for (int i = 0; i < ROUNDS(10000); i++)
		SUBMIT(TASK(&quick, .key = random_below(&seed, 3),
			    .queue_timeout = 1 + (int64_t)random_below(&seed, BRIEF / 100)));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), quick.reported[TIDE_COMPLETED]);
	CHECK_EQ(runs(&quick) + quick.reported[TIDE_EXPIRED], ROUNDS(10000));
}
