/* SPDX-License-Identifier: MIT */
/* The memory of a large backlog of tasks with futures. */
#include "shorthand.h"

/* Well beyond the first few thousand, which the pool allocates one by one and keeps. */
#define BACKLOG (SANITIZED ? 8000 : 50000)

static struct tide_future *futures[BACKLOG];
static uintptr_t numbered, last_run;

static void run_in_order(void *number)
{
	CHECK_GE((uintptr_t)number, last_run + 1);
	last_run = (uintptr_t)number;
}

static void expect_cancel(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)arg;
	CHECK(fn == run_in_order && why == TIDE_CANCELLED);
}

static struct tide_future *submit_next(uint64_t key)
{
	return future_of(BARE(.fn = run_in_order, .arg = (void *)++numbered, .key = key));
}

/* Tasks with a key are of the larger kind. */
static void open_with_backlog(uint64_t key)
{
	config.on_drop = expect_cancel;
	pool_open(1, 1, BACKLOG);
	occupy(1);
	for (size_t i = 0; i < BACKLOG; i++)
		futures[i] = submit_next(key);
}

static void release_futures(size_t first, size_t stride)
{
	for (size_t i = first; i < BACKLOG; i += stride)
		CHECK_EQ(take_outcome(futures[i]), TIDE_COMPLETED);
}

static void check_is_given_back(uint64_t key)
{
	struct holdings before = holdings();
	int64_t resident_before;

	memset(futures, 0, sizeof(futures));
	resident_before = resident();
	open_with_backlog(key);
	finish_all();
	release_futures(0, 1);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 16));
	CHECK_LE(holdings().blocks - before.blocks, 2100);
	CHECK_RESIDENT_LE(resident_before + 2 * MIB);
	pool_close();
	check_nothing_leaked(before);
}

TEST(is_given_back_once_the_futures_are_released)
{
	check_is_given_back(0);
}

TEST(is_given_back_by_tasks_that_were_parked_too)
{
	check_is_given_back(1);
}

TEST(is_given_back_by_futures_that_outlive_their_pool)
{
	struct holdings before = holdings();

	open_with_backlog(0);
	finish_all();
	release_futures(0, 3);
	pool_close();
	release_futures(1, 3);
	CHECK_EQ(tide_future_cancel(futures[(BACKLOG - 3) / 3 * 3 + 2]), -EALREADY);
	release_futures(2, 3);
	check_nothing_leaked(before);
}

TEST(is_used_again_around_futures_that_are_kept)
{
	uint64_t allocations;

	open_with_backlog(0);
	finish_all();
	release_futures(0, 2);
	allocations = memory_fault.calls;
	for (size_t i = 0; i < BACKLOG; i += 2) {
		futures[i] = submit_next(0);
		if (i % 128 == 0)
			pool_wait_idle();
	}
	CHECK_LE(memory_fault.calls - allocations, 2);
	release_futures(0, 1);
}

TEST(a_submit_without_memory_keeps_nothing)
{
	struct holdings before = holdings();
	uint64_t accepted = 1 + BACKLOG;
	int error;

	open_with_backlog(0);
	CHECK_OK(tide_pool_resize(pool, 1, 1, TIDE_UNBOUNDED));
	fault_arm(&memory_fault, 0);
	while (!(error = try_submit(task_for(&quick))))
		accepted++;
	CHECK_EQ(error, -ENOMEM);
	fault_disarm(&memory_fault);
	SUBMIT(task_for(&quick));
	finish_all();
	CHECK_EQ(stats().completed, accepted + 1);
	release_futures(0, 1);
	pool_close();
	check_nothing_leaked(before);
}

static int64_t bytes_held(void)
{
	struct holdings now_held = holdings();

	return now_held.mapped_bytes + 128 * now_held.blocks;
}

/* As many dead tasks as live ones may be queued, and more while a sweep is on its way. */
TEST(stays_flat_and_in_order_while_tasks_are_cancelled_and_submitted_again)
{
	uint64_t sequence = test_options.seed;
	int64_t before = bytes_held(), of_backlog;

	open_with_backlog(0);
	of_backlog = bytes_held() - before;
	for (size_t round = 0; round < 6 * (size_t)BACKLOG; round++) {
		size_t victim = random_below(&sequence, BACKLOG);

		withdraw(futures[victim]);
		futures[victim] = submit_next(0);
	}
	CHECK_LE(bytes_held() - before, 3 * of_backlog);
	finish_all();
	release_futures(0, 1);
	CHECK_EQ(stats().completed, 1 + BACKLOG);
}
