/* SPDX-License-Identifier: MIT */
/* A work item's one timer. */
#include "shorthand.h"

static struct tide_work *work;

static void open_with_work(tide_fn *fn, struct job *job)
{
	pool_open(1, 1, 0);
	work = new_work(fn, job);
}

static void schedule(int64_t delay, int64_t period)
{
	CHECK_OK(tide_work_schedule(work, delay, period));
}

/* A flush would make an armed item run. */
static void check_disarmed_after(unsigned int count)
{
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	CHECK_EQ(runs(&quick), count);
	tide_work_release(work);
}

TEST(it_fires_once_and_never_early)
{
	open_with_work(run, &quick);
	for (unsigned int i = 0; i < 3; i++) {
		int64_t since = now();

		schedule(i * BRIEF, 0);
		latch_wait(&quick.started, i + 1);
		CHECK_GE(now() - since, i * BRIEF);
	}
	check_disarmed_after(3);
}

TEST(an_armed_item_leaves_the_pool_idle_and_wants_no_worker)
{
	open_with_work(run, &quick);
	schedule(TIDE_FOREVER - 1, TIDE_FOREVER);
	CHECK(is_held_back(&quick));
	CHECK_OK(tide_pool_wait_idle(pool, TIDE_NOWAIT));
	CHECK_LOAD(0, 0, 0);
	CHECK_EQ(stats().threads, 0);
	tide_work_release(work);
}

TEST(a_sooner_time_replaces_the_last_and_its_period)
{
	open_with_work(run, &quick);
	schedule(AGES, AGES);
	await_quiet();
	schedule(BRIEF, 0);
	latch_wait(&quick.started, 1);
	check_disarmed_after(1);
}

TEST(a_later_time_replaces_the_last)
{
	int64_t since;
	bool in_time;

	open_with_work(run, &quick);
	since = now();
	schedule(2 * BRIEF, 0);
	schedule(AGES, 0);
	in_time = now() - since < 2 * BRIEF;
	sleep_for(3 * BRIEF);
	CHECK(is_held_back(&quick) || !in_time);
	tide_work_release(work);
}

TEST(queueing_and_the_timer_leave_each_other_alone)
{
	open_with_work(run, &quick);
	occupy(1);
	CHECK_OK(tide_work_queue(work));
	schedule(AGES, 0);
	finish_all();
	CHECK_EQ(runs(&quick), 1);
	CHECK_OK(tide_work_queue(work));
	pool_wait_idle();
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	check_disarmed_after(3);
}

TEST(a_period_repeats_and_no_tick_is_early)
{
	int64_t since = now();

	open_with_work(run, &quick);
	schedule(BRIEF, BRIEF / 5);
	for (unsigned int tick = 0; tick < 20; tick++) {
		latch_wait(&quick.started, tick + 1);
		CHECK_GE(now() - since, BRIEF + tick * (BRIEF / 5));
	}
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	check_disarmed_after(runs(&quick));
}

/*
 * Hold up the timer thread in the callback of a task that expires behind a key. It calls that itself
 * only if it can start no thread for it.
 */
static void stall_timers(void)
{
	unsigned int target = runs(&held) + 1;

	SUBMIT(BARE(.fn = run, .arg = &held, .done = hold_as_done, .key = 1, .queue_timeout = 1));
	latch_wait(&held.started, target);
}

/* A timer that counted from its last firing would leave a whole period after one that was late. */
static bool catches_up(int64_t period)
{
	unsigned int before = runs(&quick);
	int64_t armed, resumed, ran_again;

	stall_timers();
	armed = now();
	schedule(period, period);
	sleep_for(2 * period + period / 2);
	resumed = now();
	release(&held, 1);
	latch_wait(&quick.started, before + 2);
	ran_again = now();
	CHECK_GE(ran_again - armed, 3 * period);
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	return ran_again - resumed < period;
}

TEST(a_late_timer_fires_once_and_then_keeps_to_its_rate)
{
	static struct job distant;
	int64_t period = 2 * BRIEF;

	config.expire_on_time = true;
	pool_open(1, 1, 2);
	work = new_work(run, &quick);
	SUBMIT(TASK(&distant, .key = 1, .delay = AGES));
	CHECK_OK(tide_pool_prestart(pool));
	fault_arm(&thread_fault, 0);
	while (!catches_up(period))
		period += BRIEF;
	tide_work_release(work);
}

static void stop_ticking(void *job)
{
	schedule(AGES, 0);
	run(job);
}

TEST(missed_ticks_become_one_run)
{
	open_with_work(stop_ticking, &quick);
	occupy(1);
	schedule(0, BRIEF / 10);
	sleep_for(3 * BRIEF);
	release_all(&held);
	latch_wait(&quick.finished, 1);
	pool_wait_idle();
	CHECK_LE(runs(&quick), 2); /* one more tick may come as the run starts */
	tide_work_release(work);
}

TEST(a_period_too_short_to_keep_starves_no_other_timer)
{
	open_with_work(run, &held);
	schedule(0, 1);
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .delay = BRIEF))), TIDE_COMPLETED);
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	check_disarmed_after(1);
}

TEST(a_tick_grows_a_pool_whose_workers_are_stuck)
{
	pool_open(1, 2, 0);
	work = new_work(run, &quick);
	occupy(1);
	schedule(BRIEF, 0);
	latch_wait(&quick.started, 1);
	check_disarmed_after(1);
}

TEST(a_flush_fires_it_now)
{
	open_with_work(run, &quick);
	schedule(AGES, 0);
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	CHECK_EQ(quick.finished.count, 1);
	check_disarmed_after(1);
}

TEST(a_flush_keeps_the_period_and_counts_it_from_now)
{
	int64_t since = now();

	open_with_work(run, &quick);
	schedule(AGES, BRIEF);
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	latch_wait(&quick.started, 3);
	CHECK_GE(now() - since, 2 * BRIEF);
	tide_work_release(work);
}

TEST(a_flush_that_times_out_has_fired_it)
{
	open_with_work(run, &quick);
	occupy(1);
	schedule(AGES, 0);
	CHECK_EQ(tide_work_flush(work, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_EQ(tide_work_queue(work), -EALREADY);
	finish_all();
	check_disarmed_after(1);
}

TEST(cancel_disarms_it_and_it_can_be_armed_again)
{
	open_with_work(run, &quick);
	schedule(AGES, AGES);
	CHECK_OK(tide_work_cancel(work, TIDE_NOWAIT));
	CHECK_OK(tide_work_flush(work, TIDE_NOWAIT));
	schedule(1, 0);
	latch_wait(&quick.started, 1);
	check_disarmed_after(1);
}

static void rearm(void *job)
{
	run(job);
	if (runs(job) < 10)
		schedule(BRIEF / 100, 0);
}

TEST(its_own_function_may_arm_it)
{
	open_with_work(rearm, &quick);
	schedule(0, 0);
	latch_wait(&quick.started, 10);
	check_disarmed_after(10);
}

TEST(a_ticking_item_does_not_keep_a_pool_from_quiescing)
{
	open_with_work(run, &quick);
	schedule(0, BRIEF / 10);
	latch_wait(&quick.started, 2);
	shut_down(TIDE_QUIESCE);
	CHECK_OK(wait_terminated(NULL));
	check_disarmed_after(runs(&quick));
}

TEST(a_negative_delay_is_due_now_and_replaces_the_last)
{
	static const int64_t overdue[] = { -1, -AGES, INT64_MIN };

	open_with_work(run, &quick);
	for (unsigned int i = 0; i < ARRAY_SIZE(overdue); i++) {
		schedule(AGES, AGES);
		schedule(overdue[i], 0);
		latch_wait(&quick.finished, i + 1);
	}
	check_disarmed_after(ARRAY_SIZE(overdue));
}

/* Counted from the past, the second tick would come at once. */
TEST(after_a_negative_delay_the_period_counts_from_now)
{
	open_with_work(run, &quick);
	schedule(BRIEF - AGES, AGES);
	latch_wait(&quick.finished, 1);
	sleep_for(2 * BRIEF);
	await_quiet();
	CHECK_EQ(runs(&quick), 1);
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	CHECK_EQ(runs(&quick), 2);
	tide_work_release(work);
}

TEST(a_negative_period_is_refused_and_replaces_nothing)
{
	open_with_work(run, &quick);
	schedule(AGES, 0);
	CHECK_INVALID(tide_work_schedule(work, -1, -1), "period");
	CHECK_INVALID(tide_work_schedule(work, 0, -1), "period");
	CHECK(is_held_back(&quick));
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	check_disarmed_after(1);
}
