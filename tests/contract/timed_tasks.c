/* SPDX-License-Identifier: MIT */
/* Plain tasks under the timing setting. */
#include "shorthand.h"

#define MANY 1000

static struct tide_timing timing(void)
{
	struct tide_timing read = TIDE_TIMING_INIT;

	CHECK_OK(tide_pool_timing(pool, &read));
	return read;
}

static void open_timed(size_t capacity)
{
	config.timing = true;
	open_with_busy_worker(capacity);
}

/* Tasks are numbered from 1, and end in that order. */
static uintptr_t numbered, ended;

static void end_in_turn(void *number)
{
	CHECK_EQ((uintptr_t)number, ++ended);
}

static void drop_in_turn(void *context, tide_fn *fn, void *number, enum tide_outcome why)
{
	CHECK(fn == end_in_turn && why == *(enum tide_outcome *)context);
	end_in_turn(number);
}

/* When some tasks were queued. */
struct span {
	int64_t from, to;
};

static struct span submit_numbered(size_t count)
{
	struct span span = { now(), 0 };

	while (count--)
		CHECK_OK(tide_submit(pool, end_in_turn, (void *)++numbered));
	span.to = now();
	return span;
}

static void check_oldest_is_from(struct span span)
{
	int64_t before = now(), oldest = timing().oldest_queued;

	CHECK_GE(oldest, before - span.to);
	CHECK_LE(oldest, now() - span.from);
}

static void finish_and_count(uint64_t waits, uint64_t runs)
{
	finish_all();
	CHECK_EQ(ended, numbered);
	CHECK_EQ(timing().wait.count, waits);
	CHECK_EQ(timing().run.count, runs);
	CHECK_EQ(timing().oldest_queued + timing().longest_running, 0);
}

TEST(each_has_one_wait_and_one_run)
{
	struct span span;
	int64_t released;

	open_timed(TIDE_UNBOUNDED);
	span = submit_numbered(2 * MANY);
	released = now();
	finish_and_count(1 + 2 * MANY, 1 + 2 * MANY);
	CHECK_GE(timing().wait.sum, 2 * MANY * (released - span.to));
}

TEST(the_oldest_moves_on_as_tasks_start)
{
	struct span heads[3];

	open_timed(TIDE_UNBOUNDED);
	for (size_t i = 0; i < ARRAY_SIZE(heads); i++) {
		heads[i] = submit_numbered(1);
		submit_numbered(MANY);
		CHECK_OK(submit_hold(&held));
	}
	for (size_t i = 0; i < ARRAY_SIZE(heads); i++) {
		check_oldest_is_from(heads[i]);
		release(&held, 1);
		latch_wait(&held.started, i + 2);
	}
	CHECK_EQ(timing().oldest_queued, 0);
}

/* The low ones get a take in 32, so some are left when many later ones have gone. */
TEST(the_oldest_may_be_of_a_lower_priority)
{
	struct span lows = { now(), 0 };

	open_timed(TIDE_UNBOUNDED);
	for (int i = 0; i < MANY / 8; i++)
		SUBMIT(BARE(.fn = run, .arg = &quick, .priority = LOW));
	lows.to = now();
	submit_numbered(2 * MANY);
	CHECK_OK(submit_hold(&held));
	submit_numbered(1);
	release(&held, 1);
	latch_wait(&held.started, 2);
	check_oldest_is_from(lows);
	finish_and_count(3 + 2 * MANY + MANY / 8, 3 + 2 * MANY + MANY / 8);
	CHECK_EQ(runs(&quick), MANY / 8);
}

TEST(the_oldest_is_of_either_kind_of_task)
{
	struct span job = { 0 }, plain;
	struct tide_future *future;

	open_timed(10);
	job.from = now();
	future = future_of(task_for(&quick));
	job.to = now();
	plain = submit_numbered(1);
	SUBMIT(task_for(&quick));
	check_oldest_is_from(job);
	withdraw(future);
	check_oldest_is_from(plain);
}

TEST(a_batch_is_timed_too)
{
	struct tide_task batch[] = { BARE(.fn = run, .arg = &quick), task_for(&quick),
				     BARE(.fn = run, .arg = &quick, .priority = HIGH) };
	struct span span = { 0 };

	open_timed(10);
	span.from = now();
	CHECK_OK(tide_submit_all(pool, batch, ARRAY_SIZE(batch)));
	span.to = now();
	check_oldest_is_from(span);
	finish_and_count(4, 4);
}

static void open_dropping_for(enum tide_outcome why, size_t capacity)
{
	static enum tide_outcome expected;

	expected = why;
	config.context = &expected;
	config.on_drop = drop_in_turn;
	open_timed(capacity);
}

TEST(evicted_ones_stop_ageing_and_take_no_memory)
{
	struct holdings before;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_dropping_for(TIDE_DISCARDED, 10);
	submit_numbered(3 * MANY);
	before = holdings();
	submit_numbered(6 * MANY);
	CHECK_LE(holdings().mapped_bytes - before.mapped_bytes, 128 * KIB);
	check_oldest_is_from(submit_numbered(10));
	CHECK_EQ(ended, numbered - 10);
	finish_and_count(11, 11);
}

TEST(abandoned_ones_reach_on_drop_and_stop_ageing)
{
	open_dropping_for(TIDE_ABANDONED, TIDE_UNBOUNDED);
	submit_numbered(MANY);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(ended, MANY);
	CHECK_EQ(timing().oldest_queued, 0);
	finish_and_count(1, 1);
}

TEST(they_outlast_sweeps_of_the_tasks_around_them)
{
	struct tide_group *group = new_group();
	struct span span;

	open_timed(TIDE_UNBOUNDED);
	span = submit_numbered(1);
	for (int i = 0; i < 300; i++) {
		SUBMIT(TASK(&quick, .group = group));
		for (int dead = 0; dead < 3; dead++)
			withdraw(future_of(task_for(&quick)));
		submit_numbered(1);
	}
	CHECK_OK(tide_group_cancel(group));
	check_oldest_is_from(span);
	finish_and_count(302, 302);
	tide_group_release(group);
}

TEST(they_age_in_a_paused_pool)
{
	struct span span;

	open_timed(10);
	SET(PAUSED, paused, true);
	span = submit_numbered(3);
	release_all(&held);
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	await_quiet();
	check_oldest_is_from(span);
	CHECK_EQ(ended, 0);
	SET(PAUSED, paused, false);
	finish_and_count(4, 4);
}

TEST(timing_may_be_switched_while_they_are_queued)
{
	open_timed(TIDE_UNBOUNDED);
	for (int turn = 0; turn < 3; turn++) {
		submit_numbered(MANY);
		SET(TIMING, timing, !config.timing);
	}
	finish_and_count(1 + 2 * MANY, 1);
}

static void sleep_as_done(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	(void)outcome;
	sleep_for(BRIEF);
}

/* One task's end may stand for the next one's start only if the worker did nothing in between. */
TEST(a_run_leaves_out_the_callbacks_before_it)
{
	int64_t began = now();

	open_timed(10);
	submit_numbered(1);
	SUBMIT(BARE(.fn = run, .arg = &quick, .done = sleep_as_done, .queue_timeout = 1));
	submit_numbered(1);
	SUBMIT(BARE(.fn = run, .arg = &quick, .done = sleep_as_done));
	submit_numbered(1);
	finish_and_count(6, 5);
	CHECK_LE(timing().run.sum, now() - began - 2 * BRIEF);
}

TEST(a_run_leaves_out_a_pause_before_it)
{
	int64_t resumed, running_for;

	open_timed(10);
	CHECK_OK(submit_hold(&held));
	SET(PAUSED, paused, true);
	release(&held, 1);
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	sleep_for(BRIEF);
	resumed = now();
	SET(PAUSED, paused, false);
	latch_wait(&held.started, 2);
	running_for = timing().longest_running;
	CHECK_LE(running_for, now() - resumed);
}

TEST(a_backlog_of_them_is_given_back)
{
	size_t backlog = ROUNDS(200000);
	int64_t before;

	open_timed(backlog);
	before = resident();
	submit_numbered(backlog);
	finish_and_count(1 + backlog, 1 + backlog);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 16));
	CHECK_RESIDENT_LE(before + MIB);
}

TEST(a_steady_load_of_them_allocates_nothing)
{
	uint64_t allocations = 0;

	open_timed(MANY + 1);
	for (unsigned int round = 1; round <= 20; round++) {
		if (round == 12)
			allocations = memory_fault.calls;
		submit_numbered(MANY);
		CHECK_OK(submit_hold(&held));
		release(&held, 1);
		latch_wait(&held.started, round + 1);
	}
	CHECK_EQ(memory_fault.calls - allocations, 0);
}
