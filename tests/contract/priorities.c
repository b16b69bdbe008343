/* SPDX-License-Identifier: MIT */
/* Priorities, the places reserved for high tasks, and whom an overflow evicts. */
#include "shorthand.h"

#define FAIR_SPAN 32
#define BACKLOG 640

TEST(higher_goes_first_and_equals_keep_their_order)
{
	static struct job jobs[3][3];

	open_with_busy_worker(9);
	for (int i = 0; i < 3; i++)
		for (int priority = LOW; priority <= HIGH; priority++)
			SUBMIT(TASK(&jobs[HIGH - priority][i], .priority = priority));
	CHECK_LOAD(1, 9, 0);
	finish_all();
	for (int i = 0; i < 9; i++)
		CHECK_EQ(jobs[i / 3][i % 3].turn, 2 + i);
}

TEST(equals_are_in_the_order_in_which_they_became_ready)
{
	static struct job parked, before, behind;
	struct tide_group *group = entered_group();

	open_with_busy_worker(4);
	CHECK_OK(submit_run(&quick));
	SUBMIT(TASK(&parked, .priority = HIGH, .after = group));
	SUBMIT(TASK(&before, .priority = HIGH));
	leave_and_release(group);
	SUBMIT(TASK(&behind, .priority = HIGH));
	finish_all();
	CHECK(before.turn == 2 && parked.turn == 3 && behind.turn == 4 && quick.turn == 5);
}

TEST(every_priority_starts_and_wakes_a_worker)
{
	for (int priority = LOW; priority <= HIGH; priority++) {
		pool_open(1, 1, 0);
		for (int i = 0; i < 2; i++) {
			CHECK_EQ(take_outcome(future_of(TASK(&quick, .priority = priority))),
				 TIDE_COMPLETED);
			await_quiet();
		}
		pool_close();
	}
}

/* The priorities that the only worker took, in order. */
static int taken[3 * BACKLOG], takes;

static void note_priority(void *priority)
{
	taken[takes++] = (int)(intptr_t)priority;
}

static void queue_backlog(intptr_t priority)
{
	for (int i = 0; i < BACKLOG; i++)
		SUBMIT(BARE(.fn = note_priority, .arg = (void *)priority,
			    .priority = (int32_t)priority));
}

static int count_taken(int priority, int from, int length)
{
	int count = 0;

	for (int i = from; i < from + length; i++)
		count += taken[i] == priority;
	return count;
}

static void check_share(int priority, int from, int length)
{
	for (int i = from; i + FAIR_SPAN <= from + length; i++)
		CHECK_GE(count_taken(priority, i, FAIR_SPAN), 1);
	CHECK_LE(count_taken(priority, from, length), length / FAIR_SPAN * 5 / 4);
}

TEST(each_lower_priority_gets_one_take_in_32)
{
	open_with_busy_worker(TIDE_UNBOUNDED);
	for (int priority = LOW; priority <= HIGH; priority++)
		queue_backlog(priority);
	finish_all();
	check_share(NORMAL, 0, BACKLOG);
	check_share(LOW, 0, 2 * BACKLOG);
}

TEST(low_gets_its_share_with_nothing_normal_between)
{
	open_with_busy_worker(TIDE_UNBOUNDED);
	queue_backlog(HIGH);
	queue_backlog(LOW);
	finish_all();
	check_share(LOW, 0, BACKLOG);
}

static void check_admits(int priority, unsigned int count)
{
	while (count--)
		SUBMIT(HELD(&held, .priority = priority));
	CHECK_EQ(try_submit(HELD(&held, .priority = priority)), -EAGAIN);
}

static void end_one_task(void)
{
	release(&held, 1);
	await_quiet();
}

TEST(only_high_tasks_take_the_reserve)
{
	config.high_reserve = 2;
	pool_open_full(1, 1);
	check_admits(LOW, 0);
	check_admits(NORMAL, 0);
	check_admits(HIGH, 2);
	CHECK_LOAD(1, 3, 0);
	CHECK_EQ(stats().queue_remaining, 0);
	CHECK_EQ(stats().overflowed, 3);
	end_one_task();
	check_admits(NORMAL, 0);
	check_admits(HIGH, 1);
	release(&held, 2);
	end_one_task();
	check_admits(NORMAL, 1);
}

TEST(high_tasks_take_ordinary_places_first)
{
	config.high_reserve = 2;
	pool_open(1, 1, 1);
	SUBMIT(HELD(&held, .priority = HIGH));
	SUBMIT(HELD(&held, .priority = HIGH));
	check_admits(NORMAL, 0);
	check_admits(HIGH, 2);
	CHECK_EQ(stats().threads, 1);
}

TEST(the_reserve_is_live_and_lies_beyond_any_size)
{
	pool_open_full(1, 0);
	check_admits(HIGH, 0);
	SET(HIGH_RESERVE, high_reserve, 2);
	check_admits(HIGH, 2);
	CHECK_OK(tide_pool_resize(pool, 1, 2, 2));
	check_admits(NORMAL, 1);
	check_admits(HIGH, 2);
	SET(HIGH_RESERVE, high_reserve, 0);
	end_one_task();
	check_admits(HIGH, 0);
	pool_close();
	CHECK_EQ(runs(&held), 6);
}

TEST(a_vast_reserve_does_not_wrap)
{
	config.high_reserve = SIZE_MAX;
	pool_open_full(1, 1);
	check_admits(NORMAL, 0);
	SUBMIT(TASK(&quick, .priority = HIGH));
	CHECK_OK(tide_pool_resize(pool, 1, 1, TIDE_UNBOUNDED));
	SUBMIT(TASK(&quick, .priority = HIGH));
	SET(HIGH_RESERVE, high_reserve, 2);
	SUBMIT(TASK(&quick, .priority = HIGH));
}

static int refuse_oddly(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK_EQ(task->priority, HIGH);
	return -EDOM;
}

TEST(a_policy_applies_to_a_high_task_only_beyond_the_reserve)
{
	static const int results[] = { -EAGAIN, -ETIMEDOUT, 0, 0, 0, -EDOM };

	config.on_overflow = refuse_oddly;
	config.block_timeout = BRIEF;
	pool_open_full(1, 1);
	for (unsigned int policy = 0; policy <= TIDE_CUSTOM; policy++) {
		SET(OVERFLOW, overflow, policy);
		SET(HIGH_RESERVE, high_reserve, policy + 1);
		SUBMIT(TASK(&quick, .priority = HIGH));
		CHECK_EQ(stats().overflowed, policy);
		CHECK_EQ(try_submit(TASK(&quick, .priority = HIGH)), results[policy]);
		CHECK_EQ(stats().overflowed, policy + 1);
		CHECK_EQ(stats().queued, policy + 2);
	}
}

/* Two ordinary submitters are blocked, and then a high one. */
static struct call ordinary[2], urgent;

static void block_both_kinds(void)
{
	static struct tide_task task;

	config.overflow = TIDE_BLOCK;
	config.high_reserve = 1;
	pool_open_full(1, 1);
	block_submitters(ordinary, 2, &held);
	task = HELD(&held, .priority = HIGH);
	SUBMIT(task);
	call_start_blocked(&urgent, submit_task, &task);
	CHECK_EQ(stats().blocked_submitters, 3);
}

static void check_only_the_high_one_got_in(void)
{
	CHECK_OK(call_join(&urgent));
	await_quiet();
	CHECK_EQ(stats().blocked_submitters, 2);
	release_all(&held);
	calls_join(ordinary, 2, 0);
}

TEST(a_freed_reserved_place_reaches_a_high_submitter_behind_others)
{
	block_both_kinds();
	release(&held, 1);
	check_only_the_high_one_got_in();
}

TEST(a_larger_reserve_releases_only_high_submitters)
{
	block_both_kinds();
	SET(HIGH_RESERVE, high_reserve, 2);
	check_only_the_high_one_got_in();
}

TEST(more_capacity_releases_a_high_submitter_that_alone_fits)
{
	block_both_kinds();
	CHECK_OK(tide_pool_resize(pool, 1, 1, 2));
	check_only_the_high_one_got_in();
}

TEST(shutdown_releases_submitters_of_both_kinds)
{
	block_both_kinds();
	shut_down(TIDE_DRAIN);
	CHECK_EQ(call_join(&urgent), -ESHUTDOWN);
	calls_join(ordinary, 2, -ESHUTDOWN);
}

static void check_evicts(struct tide_task task, struct job *victim)
{
	uint64_t discarded = stats().discarded;

	CHECK_EQ(reports(victim), 0);
	SUBMIT(task);
	CHECK_EQ(victim->reported[TIDE_DISCARDED], 1);
	CHECK_EQ(stats().discarded, discarded + 1);
}

TEST(the_victim_is_the_oldest_of_the_lowest_priority)
{
	static struct job jobs[6];

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_busy_worker(6);
	for (int i = 0; i < 6; i++)
		SUBMIT(TASK(&jobs[i % 3 * 2 + i / 3], .priority = LOW + i % 3));
	for (int i = 0; i < 6; i++)
		check_evicts(TASK(&quick, .priority = HIGH), &jobs[i]);
	finish_all();
	CHECK_EQ(runs(&quick), 6);
}

TEST(the_victim_is_never_above_the_newcomer)
{
	static struct job high, normal, low, second_normal, third_normal;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_busy_worker(2);
	SUBMIT(TASK(&high, .priority = HIGH));
	CHECK_OK(submit_run(&normal));
	check_evicts(TASK(&low, .priority = LOW), &low);
	check_evicts(task_for(&second_normal), &normal);
	check_evicts(TASK(&high, .priority = HIGH), &second_normal);
	check_evicts(task_for(&third_normal), &third_normal);
	finish_all();
	CHECK_EQ(runs(&high), 2);
}

TEST(a_plain_submit_evicts_a_low_task_before_an_older_one)
{
	static struct job low;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_busy_worker(2);
	CHECK_OK(submit_run(&quick));
	SUBMIT(TASK(&low, .priority = LOW));
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(low.reported[TIDE_DISCARDED], 1);
	finish_all();
	CHECK_EQ(runs(&quick), 2);
}

TEST(a_cancelled_task_is_no_victim)
{
	static struct job normal;
	struct tide_future *low;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_busy_worker(1);
	low = future_of(TASK(&quick, .priority = LOW));
	withdraw(low);
	CHECK_OK(submit_run(&normal));
	check_evicts(TASK(&quick, .priority = HIGH), &normal);
	CHECK_LOAD(1, 1, 0);
}

TEST(tasks_of_every_priority_are_cancelled_expired_and_abandoned)
{
	open_with_busy_worker(3);
	for (int priority = LOW; priority <= HIGH; priority++) {
		withdraw(future_of(TASK(&quick, .priority = priority)));
		SUBMIT(TASK(&quick, .priority = priority, .queue_timeout = 1));
	}
	sleep_for(BRIEF);
	release(&held, 1);
	pool_wait_idle();
	occupy(1);
	for (int priority = LOW; priority <= HIGH; priority++)
		SUBMIT(TASK(&quick, .priority = priority));
	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_EXPIRED], 3);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 3);
	CHECK_EQ(runs(&quick), 0);
}

TEST(a_drain_runs_every_priority)
{
	open_with_busy_worker(3);
	for (int priority = LOW; priority <= HIGH; priority++)
		SUBMIT(TASK(&quick, .priority = priority));
	shut_down(TIDE_DRAIN);
	pool_close();
	CHECK_EQ(runs(&quick), 3);
}

TEST(an_unknown_priority_is_refused)
{
	pool_open(1, 1, 0);
	CHECK_INVALID(try_submit(TASK(&quick, .priority = HIGH + 1)), "priority");
	CHECK_INVALID(try_submit(TASK(&quick, .priority = LOW - 1)), "-2");
	CHECK_INVALID(try_submit(TASK(&quick, .priority = INT32_MIN)), "priority");
	CHECK_EQ(stats().accepted, 0);
}
