/* SPDX-License-Identifier: MIT */
/*
 * Waits and cancels among very many tasks, on one worker. Each case takes a fraction of a second if
 * its cost is linear, and outlasts the watchdog if that is quadratic.
 */
#include "parallel.h"
#include "shorthand.h"

#define TASKS ROUNDS(300000)
#define KEY 7

/* Only the one worker counts. */
static uintptr_t count;

static void count_in_order(void *number)
{
	CHECK_EQ((uintptr_t)number, count++);
}

static void count_one(void *unused)
{
	(void)unused;
	count++;
}

#define NUMBERED(number, ...) BARE(.fn = count_in_order, .arg = (void *)(number), __VA_ARGS__)

/* With a key, the waiter has to look for a deadlock too. */
static void run_with_key(tide_fn *fn, uintptr_t expected)
{
	pool_open(1, 1, TIDE_UNBOUNDED);
	SUBMIT(BARE(.fn = fn, .key = UINT64_MAX));
	pool_wait_idle();
	CHECK_EQ(count, expected);
}

static void serve(void *number)
{
	submit_and_join(&NUMBERED(number, .priority = NORMAL));
	CHECK_EQ(count, (uintptr_t)number + 1);
}

TEST_WAITS_AND_FLUSH(a_backlog_of_requests_that_each_wait)
{
	open_with_busy_worker(TIDE_UNBOUNDED);
	for (uintptr_t i = 0; i < TASKS; i++)
		CHECK_OK(tide_submit(pool, serve, (void *)i));
	finish_all();
	CHECK_EQ(count, TASKS);
}

static void wait_for_end_of_chain(void *unused)
{
	struct tide_group *last = NULL;

	(void)unused;
	for (uintptr_t i = 0; i < TASKS; i++) {
		struct tide_group *group = new_group();

		SUBMIT(NUMBERED(i, .group = group, .after = last));
		tide_group_release(last);
		last = group;
	}
	submit_and_join(&NUMBERED(TASKS, .after = last));
	tide_group_release(last);
}

TEST_WAITS(the_end_of_a_chain_of_stages)
{
	run_with_key(wait_for_end_of_chain, TASKS + 1);
}

static void wait_for_middle_of_key(void *unused)
{
	struct subtask middle = { 0 };

	(void)unused;
	for (uintptr_t i = 0; i < 2 * (uintptr_t)TASKS; i++) {
		if (i == TASKS)
			middle = subtask_of(NUMBERED(i, .key = KEY));
		else
			SUBMIT(NUMBERED(i, .key = KEY));
	}
	join(&middle);
	CHECK_EQ(count, TASKS + 1);
}

TEST_WAITS(the_middle_of_the_queue_of_a_key)
{
	run_with_key(wait_for_middle_of_key, 2 * (uintptr_t)TASKS);
}

static void wait_for_members(struct tide_task member, bool has_own_keys)
{
	member.group = new_group();
	for (uintptr_t i = 0; i < TASKS; i++) {
		if (has_own_keys) {
			member.key = i + 1;
			SUBMIT(BARE(.fn = nothing, .key = member.key));
		}
		SUBMIT(member);
	}
	CHECK_OK(tide_group_wait(member.group, TIDE_FOREVER));
	CHECK_EQ(count, TASKS);
	tide_group_release(member.group);
}

static void wait_for_one_key(void *unused)
{
	wait_for_members(BARE(.fn = count_one, .arg = unused, .key = KEY), false);
}

TEST(a_group_whose_members_share_a_key)
{
	run_with_key(wait_for_one_key, TASKS);
}

static void wait_for_many_keys(void *unused)
{
	wait_for_members(BARE(.fn = count_one, .arg = unused), true);
}

TEST(a_group_whose_members_are_each_behind_another_task)
{
	run_with_key(wait_for_many_keys, TASKS);
}

static void wait_for_second_stage(void *unused)
{
	struct tide_group *stage = new_group();

	for (uintptr_t i = 0; i < TASKS; i++)
		SUBMIT(BARE(.fn = nothing, .group = stage));
	wait_for_members(BARE(.fn = count_one, .arg = unused, .after = stage), false);
	tide_group_release(stage);
}

TEST(a_large_group_that_comes_after_another)
{
	run_with_key(wait_for_second_stage, TASKS);
}

static struct tide_future *victims[TASKS];

static void cancel_next_victim(void *unused)
{
	(void)unused;
	withdraw(victims[count++]);
}

static void wait_while_members_are_cancelled(void *unused)
{
	struct tide_group *group = new_group();

	(void)unused;
	for (size_t i = 0; i < TASKS; i++) {
		SUBMIT(BARE(.fn = cancel_next_victim, .group = group, .key = KEY));
		victims[i] = future_of(TASK(&quick, .group = group, .key = KEY));
	}
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(tide_group_dropped(group), TASKS);
	tide_group_release(group);
}

TEST(a_group_whose_parked_members_are_cancelled_one_by_one)
{
	run_with_key(wait_while_members_are_cancelled, TASKS);
}

/* Half are ready and half are parked. The newest go first, being the furthest from any head. */
TEST(cancelling_many_groups_of_one_task)
{
	static struct tide_group *groups[TASKS];

	open_with_busy_worker(TIDE_UNBOUNDED);
	for (size_t i = 0; i < TASKS; i++) {
		groups[i] = new_group();
		SUBMIT(TASK(&quick, .group = groups[i], .key = i % 2 ? KEY : 0));
	}
	for (size_t i = TASKS; i--;) {
		CHECK_OK(tide_group_cancel(groups[i]));
		CHECK_EQ(tide_group_dropped(groups[i]), 1);
		tide_group_release(groups[i]);
	}
	CHECK_EQ(quick.reported[TIDE_CANCELLED], TASKS);
}

/* ThreadSanitizer keeps no more than 65,536 frames. */
#define DEPTH (SANITIZED ? 2000 : 100000)
#define STACK_PER_LEVEL (SANITIZED ? 16 * KIB : 6 * KIB)

static void descend(void *unused)
{
	if (++count < DEPTH)
		submit_and_join(&BARE(.fn = descend, .arg = unused));
	CHECK_EQ(count, DEPTH);
}

TEST_WAITS_AND_FLUSH(deeply_nested_waits)
{
	config.stack_size = DEPTH * STACK_PER_LEVEL;
	run_with_key(descend, DEPTH);
}
