/* SPDX-License-Identifier: MIT */
/* Order among the tasks of one key, and limits on how many run at once. */
#include "shorthand.h"

#define STRANDS 16

/* Not atomic: the key alone protects these. */
static struct strand {
	unsigned int started, ended;
} strands[STRANDS];

static void take_step(void *number)
{
	struct strand *strand = &strands[(uintptr_t)number % STRANDS];

	CHECK_EQ(strand->started, (uintptr_t)number / STRANDS);
	CHECK_EQ(strand->started++, strand->ended);
}

static void end_step(void *number, enum tide_outcome outcome)
{
	CHECK_EQ(outcome, TIDE_COMPLETED);
	strands[(uintptr_t)number % STRANDS].ended++;
}

static void submit_step(uintptr_t number, int priority, int64_t delay)
{
	SUBMIT(BARE(.fn = take_step, .arg = (void *)number, .done = end_step,
		    .key = 1 + number % STRANDS, .priority = priority, .delay = delay));
}

static void check_steps(unsigned int each)
{
	pool_wait_idle();
	for (int i = 0; i < STRANDS; i++)
		CHECK_EQ(strands[i].ended, each);
}

TEST(order_holds_whatever_the_priorities_and_delays)
{
	uint64_t seed = test_options.seed;

	pool_open(4, 4, TIDE_UNBOUNDED);
	for (uintptr_t i = 0; i < STRANDS * ROUNDS(1000); i++)
		submit_step(i, LOW + (int)random_below(&seed, 3),
			    random_below(&seed, 8) ? 0 : (int64_t)random_below(&seed, BRIEF));
	check_steps(ROUNDS(1000));
}

TEST(order_holds_while_the_pool_is_resized)
{
	uint64_t seed = test_options.seed;

	config.overflow = TIDE_BLOCK;
	config.keep_alive = 0;
	pool_open(1, 4, 8);
	for (uintptr_t i = 0; i < STRANDS * ROUNDS(400); i++) {
		unsigned int max = 1 + (unsigned int)random_below(&seed, 4);

		submit_step(i, NORMAL, 0);
		if (i % 50 == 0)
			CHECK_OK(tide_pool_resize(pool, max / 2, max, random_below(&seed, 64)));
	}
	check_steps(ROUNDS(400));
}

TEST(the_next_waits_for_the_done_callback_too)
{
	pool_open(2, 2, 0);
	SUBMIT(BARE(.fn = run, .arg = &held, .done = hold_as_done, .key = 1));
	latch_wait(&held.started, 2);
	SUBMIT(TASK(&quick, .key = 1));
	CHECK(is_held_back(&quick));
	CHECK_LOAD(1, 1, 1);
	finish_all();
	CHECK_EQ(runs(&quick), 1);
}

static int cancel(void *future)
{
	return tide_future_cancel(future);
}

TEST(the_next_does_not_wait_for_a_dropped_tasks_callback)
{
	struct tide_future *future;
	struct call canceller;

	pool_open(1, 1, 1);
	future = future_of(
		BARE(.fn = run, .arg = &held, .done = hold_as_done, .key = 1, .delay = AGES));
	SUBMIT(TASK(&quick, .key = 1));
	call_start(&canceller, cancel, future);
	latch_wait(&held.started, 1);
	latch_wait(&quick.finished, 1);
	release_all(&held);
	CHECK_OK(call_join(&canceller));
	tide_future_release(future);
}

TEST(a_dropped_task_reports_at_once_and_the_line_holds)
{
	static struct job dropped;
	struct tide_future *future;

	pool_open(2, 2, 1);
	SUBMIT(HELD(&held, .key = 1));
	future = future_of(TASK(&dropped, .key = 1));
	SUBMIT(TASK(&quick, .key = 1));
	withdraw(future);
	CHECK_EQ(reports(&dropped), 1);
	CHECK(is_held_back(&quick));
	finish_all();
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_key_holds_up_no_other)
{
	pool_open(2, 2, TIDE_UNBOUNDED);
	SUBMIT(HELD(&held, .key = 1));
	SUBMIT(HELD(&held, .key = 1));
	for (int bit = 1; bit < 64; bit++)
		SUBMIT(TASK(&quick, .key = 1 | UINT64_C(1) << bit));
	for (uint64_t i = 0; i < 1000; i++)
		SUBMIT(TASK(&quick, .key = UINT64_MAX - i));
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 63 + 1000 + 1);
	await_quiet();
	CHECK_LOAD(1, 1, 1);
}

TEST(a_key_belongs_to_one_pool)
{
	struct tide_pool *other;

	pool_open(1, 1, 0);
	SUBMIT(HELD(&held, .key = 1));
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit_task(other, &TASK(&quick, .key = 1), NULL));
	CHECK_OK(tide_pool_destroy(other));
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_limit_lets_that_many_run_and_they_start_in_order)
{
	static struct job jobs[6];

	pool_open(6, 6, 0);
	for (int i = 0; i < 6; i++)
		SUBMIT(HELD(&jobs[i], .key = 1, .key_limit = 3));
	for (int ended = 0; ended < 3; ended++) {
		CHECK(is_held_back(&jobs[3 + ended]));
		CHECK_EQ(runs(&jobs[2 + ended]), 1);
		CHECK_LOAD(3, 3 - ended, 3 - ended);
		release_all(&jobs[2 - ended]);
	}
	for (int i = 3; i < 6; i++)
		release_all(&jobs[i]);
}

TEST(each_task_goes_by_its_own_limit)
{
	static struct job strict, lax;

	pool_open(4, 4, 0);
	SUBMIT(HELD(&held, .key = 1));
	SUBMIT(HELD(&held, .key = 1, .key_limit = 2));
	latch_wait(&held.started, 2);
	SUBMIT(HELD(&strict, .key = 1, .key_limit = 1));
	SUBMIT(TASK(&lax, .key = 1, .key_limit = UINT32_MAX));
	release(&held, 1);
	CHECK(is_held_back(&strict) && is_held_back(&lax));
	release(&held, 1);
	latch_wait(&lax.finished, 1);
	release_all(&strict);
}

TEST(one_is_ready_only_when_every_earlier_one_is_taken)
{
	static struct job jobs[3];

	open_with_busy_worker(3);
	for (int i = 0; i < 3; i++)
		SUBMIT(TASK(&jobs[i], .key = 1, .key_limit = 3, .priority = LOW + i));
	CHECK_LOAD(1, 3, 2);
	finish_all();
	for (int i = 0; i < 3; i++)
		CHECK_EQ(jobs[i].turn, 2 + i);
}

TEST(the_next_joins_the_queue_when_it_becomes_ready)
{
	static struct job next;

	pool_open(1, 1, 2);
	SUBMIT(HELD(&held, .key = 1));
	SUBMIT(TASK(&next, .key = 1));
	CHECK_OK(submit_run(&quick));
	finish_all();
	CHECK(quick.turn == 2 && next.turn == 3);
}

TEST(a_parked_task_holds_back_its_key_until_it_is_cancelled)
{
	static struct job first;
	struct tide_group *group = entered_group();
	struct tide_future *delayed, *following;

	pool_open(3, 3, 0);
	delayed = future_of(TASK(&first, .key = 1, .delay = AGES));
	following = future_of(TASK(&first, .key = 1, .after = group));
	SUBMIT(TASK(&quick, .key = 1, .key_limit = 3, .priority = HIGH));
	CHECK_LOAD(0, 3, 3);
	withdraw(delayed);
	CHECK(is_held_back(&quick));
	withdraw(following);
	latch_wait(&quick.finished, 1);
	leave_and_release(group);
}

TEST(its_turn_does_not_cut_short_a_delay_or_an_after)
{
	struct tide_group *group = entered_group();

	pool_open(2, 2, 2);
	SUBMIT(HELD(&held, .key = 1));
	SUBMIT(HELD(&held, .key = 2));
	SUBMIT(TASK(&quick, .key = 1, .delay = AGES));
	SUBMIT(TASK(&quick, .key = 2, .after = group));
	release_all(&held);
	CHECK(is_held_back(&quick));
	CHECK_LOAD(0, 2, 2);
	leave_and_release(group);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
}

/* A ready task with a key, and another behind it. The only worker is busy. */
static struct tide_future *open_with_two_in_line(int64_t queue_timeout)
{
	static struct job first;
	struct tide_future *future;

	open_with_busy_worker(2);
	future = future_of(TASK(&first, .key = 1, .queue_timeout = queue_timeout));
	SUBMIT(TASK(&quick, .key = 1));
	CHECK_LOAD(1, 2, 1);
	return future;
}

TEST(cancelling_a_ready_task_makes_the_next_ready)
{
	withdraw(open_with_two_in_line(0));
	CHECK_LOAD(1, 1, 0);
	finish_all();
	CHECK_EQ(runs(&quick), 1);
}

TEST(evicting_a_ready_task_makes_the_next_ready)
{
	static struct job newcomer;
	struct tide_future *first = open_with_two_in_line(0);

	SET(OVERFLOW, overflow, TIDE_DISCARD_OLDEST);
	SUBMIT(TASK(&newcomer, .key = 1));
	CHECK_EQ(take_outcome(first), TIDE_DISCARDED);
	CHECK_LOAD(1, 2, 1);
	finish_all();
	CHECK(quick.turn == 2 && newcomer.turn == 3);
}

TEST(an_expired_task_makes_the_next_ready)
{
	struct tide_future *first = open_with_two_in_line(1);

	sleep_for(BRIEF);
	finish_all();
	CHECK_EQ(take_outcome(first), TIDE_EXPIRED);
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_task_that_was_not_admitted_does_not_hold_its_key)
{
	static struct job refused;

	pool_open_full(1, 0);
	CHECK_EQ(try_submit(TASK(&refused, .key = 1)), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_CALLER_RUNS);
	CHECK_EQ(try_submit(TASK(&refused, .key = 1)), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_DISCARD);
	SUBMIT(TASK(&refused, .key = 1));
	finish_all();
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .key = 1))), TIDE_COMPLETED);
	CHECK_EQ(runs(&refused), 0);
}

static void exit_thread(void *unused)
{
	pthread_exit(unused);
}

TEST(a_task_that_exits_its_thread_frees_its_key)
{
	open_with_busy_worker(2);
	SUBMIT(BARE(.fn = exit_thread, .key = 1));
	SUBMIT(TASK(&quick, .key = 1));
	finish_all();
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_queue_timeout_runs_behind_a_key)
{
	struct tide_future *future;

	pool_open(2, 2, 0);
	SUBMIT(HELD(&held, .key = 1));
	future = future_of(TASK(&quick, .key = 1, .queue_timeout = BRIEF));
	sleep_for(2 * BRIEF);
	finish_all();
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
}

TEST(a_long_line_expires_on_a_small_stack)
{
	config.stack_size = 1;
	pool_open(1, 1, TIDE_UNBOUNDED);
	SUBMIT(HELD(&held, .key = 1));
	for (int i = 0; i < ROUNDS(20000); i++)
		SUBMIT(TASK(&quick, .key = 1, .queue_timeout = 1));
	sleep_for(BRIEF);
	finish_all();
	CHECK_EQ(quick.reported[TIDE_EXPIRED], ROUNDS(20000));
}

TEST(a_drain_runs_the_line_but_for_its_delayed_tasks)
{
	static struct job distant;

	pool_open(2, 2, 3);
	SUBMIT(HELD(&held, .key = 1));
	for (int i = 0; i < 2; i++) {
		SUBMIT(TASK(&distant, .key = 1, .delay = AGES));
		SUBMIT(TASK(&quick, .key = 1));
	}
	shut_down(TIDE_DRAIN);
	CHECK_EQ(distant.reported[TIDE_ABANDONED], 2);
	CHECK(is_held_back(&quick));
	pool_close();
	CHECK_EQ(runs(&quick), 2);
}

static int drain(void *unused)
{
	(void)unused;
	return tide_pool_shutdown(pool, TIDE_DRAIN);
}

TEST(the_callback_of_an_abandoned_delay_holds_up_no_key)
{
	struct call drainer;

	pool_open(1, 1, 2);
	for (int i = 0; i < 2; i++)
		SUBMIT(BARE(.fn = run, .arg = &held, .done = hold_as_done, .key = 1,
			    .delay = AGES));
	SUBMIT(TASK(&quick, .key = 1));
	call_start_blocked(&drainer, drain, NULL);
	latch_wait(&quick.finished, 1);
	release_all(&held);
	CHECK_OK(call_join(&drainer));
}

TEST(a_drain_starts_a_worker_for_what_an_abandoned_delay_held_back)
{
	static struct job distant;

	pool_open(1, 1, 1);
	SUBMIT(TASK(&distant, .key = 1, .delay = AGES));
	SUBMIT(TASK(&quick, .key = 1));
	pool_close();
	CHECK_EQ(runs(&quick), 1);
}

static void use_keys(uint64_t from, uint64_t count)
{
	for (uint64_t key = from; key < from + count; key++)
		SUBMIT(TASK(&quick, .key = key, .submit_timeout = TIDE_FOREVER));
	pool_wait_idle();
}

TEST(a_key_costs_nothing_once_unused)
{
	int64_t before;

	pool_open(1, 1, 256);
	use_keys(1, 1000);
	before = resident();
	use_keys(1001, ROUNDS(100000));
	CHECK_RESIDENT_LE(before + MIB);
	CHECK_EQ(runs(&quick), 1000 + ROUNDS(100000));
}

TEST(a_limit_needs_a_key)
{
	pool_open(1, 1, 0);
	CHECK_INVALID(try_submit(TASK(&quick, .key_limit = 1)), "key_limit");
	CHECK_EQ(stats().accepted, 0);
}
