/* SPDX-License-Identifier: MIT */
/* tide_submit_all(): every task or none. */
#include "shorthand.h"

#define MOST 100

static struct tide_task batch[MOST];

static void fill_with(struct tide_task task)
{
	for (int i = 0; i < MOST; i++)
		batch[i] = task;
}

static int submit_batch(size_t count)
{
	return tide_submit_all(pool, batch, count);
}

static int submit_three(void *unused)
{
	(void)unused;
	return submit_batch(3);
}

TEST(tasks_are_admitted_in_order_and_are_copied)
{
	static struct job jobs[MOST];

	open_with_busy_worker(MOST);
	for (int i = 0; i < MOST; i++)
		batch[i] = i % 3 ? BARE(.fn = run, .arg = &jobs[i]) : task_for(&jobs[i]);
	CHECK_OK(submit_batch(MOST));
	fill_with(task_for(&quick));
	CHECK_EQ(stats().accepted, 1 + MOST);
	finish_all();
	for (int i = 0; i < MOST; i++) {
		CHECK_EQ(jobs[i].turn, 2 + i);
		CHECK_EQ(reports(&jobs[i]), i % 3 == 0);
	}
}

TEST(a_batch_starts_and_wakes_the_workers_that_it_needs)
{
	fill_with(held_task_for(&held));
	pool_open(1, 4, 0);
	for (unsigned int round = 1; round <= 2; round++) {
		CHECK_OK(submit_batch(4));
		latch_wait(&held.started, 4 * round);
		release(&held, 4);
		await_quiet();
	}
	CHECK_EQ(stats().threads_started, 4);
}

TEST(each_task_keeps_its_own_schedule)
{
	static struct job first, second, last, urgent, distant;
	struct tide_group *group = new_group();

	batch[0] = TASK(&first, .key = 1, .group = group, .priority = LOW);
	batch[1] = TASK(&second, .key = 1, .group = group, .priority = HIGH);
	batch[2] = TASK(&last, .after = group, .priority = HIGH);
	batch[3] = TASK(&distant, .delay = AGES);
	batch[4] = TASK(&urgent, .priority = HIGH);
	open_with_busy_worker(5);
	CHECK_OK(submit_batch(5));
	CHECK_LOAD(1, 5, 3);
	release_all(&held);
	CHECK(is_held_back(&distant));
	CHECK(urgent.turn == 2 && first.turn == 3 && second.turn == 4 && last.turn == 5);
	tide_group_release(group);
}

TEST(no_tasks_are_no_error_even_in_a_full_pool)
{
	pool_open_full(1, 0);
	CHECK_OK(submit_batch(0));
	CHECK_OK(tide_submit_all(pool, NULL, 0));
	CHECK_EQ(stats().accepted, 1);
	CHECK_EQ(stats().overflowed, 0);
}

TEST(no_policy_makes_room_or_takes_a_part)
{
	struct tide_group *group = new_group();

	config.on_overflow = forbid_overflow;
	config.block_timeout = TIDE_NOWAIT;
	fill_with(TASK(&quick, .group = group));
	open_with_busy_worker(3);
	CHECK_OK(submit_hold(&held));
	for (unsigned int policy = 0; policy <= TIDE_CUSTOM; policy++) {
		SET(OVERFLOW, overflow, policy);
		CHECK_EQ(submit_batch(3), -EAGAIN);
		CHECK_LOAD(1, 1, 0);
		CHECK_EQ(stats().rejected, policy + 1);
	}
	CHECK_EQ(runs(&quick) + reports(&quick) + reports(&held), 0);
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	CHECK_OK(submit_batch(2));
	tide_group_release(group);
}

TEST(more_than_the_pool_has_places_is_refused_at_once)
{
	config.overflow = TIDE_BLOCK;
	fill_with(task_for(&quick));
	pool_open(2, 2, 3);
	CHECK_EQ(submit_batch(6), -EAGAIN);
	batch[0].submit_timeout = TIDE_FOREVER;
	CHECK_EQ(submit_batch(6), -EAGAIN);
	CHECK_OK(submit_batch(5));
}

TEST(the_first_tasks_timeout_or_else_the_policy_says_how_long_to_wait)
{
	fill_with(TASK(&quick, .submit_timeout = TIDE_FOREVER));
	open_with_busy_worker(2);
	batch[0].submit_timeout = 0;
	CHECK_EQ(submit_batch(3), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_BLOCK);
	SET(BLOCK_TIMEOUT, block_timeout, BRIEF);
	CHECK_TIMES_OUT(submit_batch(3), BRIEF);
	batch[0].submit_timeout = TIDE_NOWAIT;
	CHECK_EQ(submit_batch(3), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_DISCARD);
	batch[0].submit_timeout = 2 * BRIEF;
	CHECK_TIMES_OUT(submit_batch(3), 2 * BRIEF);
	CHECK_LOAD(1, 0, 0);
	CHECK_EQ(reports(&quick), 0);
}

static struct call batcher;

/* A batch of three waits for a full pool of four places. */
static void block_a_batch(void)
{
	config.overflow = TIDE_BLOCK;
	fill_with(task_for(&quick));
	pool_open_full(1, 3);
	call_start_blocked(&batcher, submit_three, NULL);
	CHECK_EQ(stats().blocked_submitters, 1);
}

TEST(a_waiting_batch_collects_no_places_and_may_be_overtaken)
{
	block_a_batch();
	sleep_for(BRIEF);
	release(&held, 2);
	await_quiet();
	CHECK_LOAD(1, 1, 0);
	SUBMIT(HELD(&held, .submit_timeout = TIDE_NOWAIT));
	SUBMIT(HELD(&held, .submit_timeout = TIDE_NOWAIT));
	release(&held, 3);
	CHECK_OK(call_join(&batcher));
	await_quiet();
	CHECK_LOAD(1, 3, 0);
}

TEST(a_waiting_batch_does_not_keep_a_place_from_a_later_submitter)
{
	struct call single;

	block_a_batch();
	call_start_blocked(&single, submit_hold, &held);
	release(&held, 1);
	CHECK_OK(call_join(&single));
	release_all(&held);
	CHECK_OK(call_join(&batcher));
}

TEST(growth_admits_a_waiting_batch_once_it_fits)
{
	block_a_batch();
	CHECK_OK(tide_pool_resize(pool, 1, 1, 5));
	await_quiet();
	CHECK(!batcher.returned);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 6));
	CHECK_OK(call_join(&batcher));
}

TEST(a_shrink_refuses_a_waiting_batch_that_can_no_longer_fit)
{
	block_a_batch();
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	release_all(&held);
	CHECK_EQ(call_join(&batcher), -EAGAIN);
}

TEST(shutdown_refuses_waiting_and_later_batches)
{
	block_a_batch();
	shut_down(TIDE_QUIESCE);
	CHECK_EQ(call_join(&batcher), -ESHUTDOWN);
	release_all(&held);
	CHECK_EQ(submit_batch(1), -ESHUTDOWN);
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

static void wait_for_room_in_own_pool(void *unused)
{
	CHECK_EQ(submit_three(unused), -EDEADLK);
}

TEST(a_task_may_not_wait_for_room_for_a_batch)
{
	config.overflow = TIDE_BLOCK;
	fill_with(task_for(&quick));
	pool_open(1, 1, 2);
	run_in_pool(wait_for_room_in_own_pool, NULL);
}

TEST(the_reserve_is_open_only_if_all_are_high)
{
	config.high_reserve = 3;
	fill_with(TASK(&quick, .priority = HIGH));
	open_with_busy_worker(1);
	for (int i = 0; i < 2; i++) {
		batch[i].priority = NORMAL;
		CHECK_EQ(submit_batch(2), -EAGAIN);
		batch[i].priority = HIGH;
	}
	CHECK_EQ(submit_batch(5), -EAGAIN);
	CHECK_OK(submit_batch(4));
}

TEST(a_high_batch_waits_for_the_reserve)
{
	config.high_reserve = 2;
	fill_with(TASK(&quick, .priority = HIGH, .submit_timeout = TIDE_FOREVER));
	pool_open_full(1, 0);
	call_start_blocked(&batcher, submit_three, NULL);
	release_all(&held);
	CHECK_OK(call_join(&batcher));
}

static int submit_until_refused(void *unused)
{
	int error;

	while (!(error = submit_three(unused)))
		;
	return error;
}

TEST(racing_batches_fill_the_pool_exactly)
{
	struct call submitters[4];

	fill_with(task_for(&quick));
	open_with_busy_worker(3 * 3000 + 2);
	calls_start(submitters, 4, submit_until_refused, NULL);
	calls_join(submitters, 4, -EAGAIN);
	CHECK_LOAD(1, 3 * 3000, 0);
}

TEST(one_bad_task_refuses_them_all_and_is_named)
{
	fill_with(task_for(&quick));
	pool_open(1, 1, MOST);
	batch[42].fn = NULL;
	CHECK_INVALID(submit_batch(MOST), "42");
	batch[37].queue_timeout = -1;
	CHECK_INVALID(submit_batch(40), "37");
	CHECK_INVALID(submit_batch(40), "queue_timeout");
	batch[0].size = 0;
	CHECK_INVALID(submit_batch(1), "size");
	CHECK_EQ(tide_submit_all(pool, NULL, 1), -EINVAL);
	CHECK_EQ(tide_submit_all(NULL, &batch[1], 1), -EINVAL);
	CHECK_EQ(stats().accepted, 0);
}

TEST(the_first_tasks_size_is_the_stride)
{
	struct {
		struct tide_task known;
		uint64_t tail;
	} newer[2] = { { task_for(&quick), 0 }, { task_for(&held), 1 } };

	pool_open(1, 1, 1);
	newer[0].known.size = sizeof(newer[0]);
	CHECK_EQ(tide_submit_all(pool, &newer[0].known, 2), -EINVAL);
	newer[1].tail = 0;
	CHECK_OK(tide_submit_all(pool, &newer[0].known, 2));
	pool_wait_idle();
	CHECK(runs(&quick) == 1 && runs(&held) == 1);
}

TEST(a_batch_that_would_have_no_worker_is_refused_whole)
{
	fill_with(task_for(&quick));
	pool_open(2, 2, 1);
	fault_arm(&thread_fault, 0);
	CHECK_EQ(submit_batch(3), -ENOMEM);
	fault_disarm(&thread_fault);
	CHECK_LOAD(0, 0, 0);
	CHECK_EQ(reports(&quick), 0);
	CHECK_OK(submit_batch(3));
}

TEST(without_memory_a_batch_fails_whole_or_its_tail_is_discarded)
{
	unsigned int accepted = 0;

	fill_with(task_for(&quick));
	open_with_busy_worker(TIDE_UNBOUNDED);
	for (uint64_t successes = 0; successes < 8; successes++) {
		int error;

		fault_arm(&memory_fault, successes);
		while (!(error = submit_batch(MOST)))
			accepted += MOST;
		fault_disarm(&memory_fault);
		CHECK_EQ(error, -ENOMEM);
		CHECK_EQ(stats().accepted, 1 + accepted);
		CHECK_EQ(stats().queued + quick.reported[TIDE_DISCARDED], accepted);
	}
	finish_all();
	CHECK_EQ(reports(&quick), accepted);
}
