/* SPDX-License-Identifier: MIT */
/* Tests of the model: it must show what the standard allows, and never what that forbids. */
#include <stdlib.h>

#include "base/spin.h"
#include "scenario.h"

struct litmus {
	_Atomic uint32_t x, y;
	uint32_t seen_x, seen_y;
	int plain;
	memory_order store, fence, load; /* of the side that writes x */
	memory_order other;		 /* of the accesses of the side that writes y */
};

static void write_x_read_y(void *shared)
{
	struct litmus *test = shared;

	atomic_store_explicit(&test->x, 1, test->store);
	atomic_thread_fence(test->fence);
	test->seen_y = atomic_load_explicit(&test->y, test->load);
}

static void write_y_read_x(void *shared)
{
	struct litmus *test = shared;

	atomic_store_explicit(&test->y, 1, test->other);
	if (test->other != memory_order_seq_cst)
		atomic_thread_fence(memory_order_seq_cst);
	test->seen_x = atomic_load_explicit(&test->x, test->other);
}

static void one_sees_the_other(memory_order store, memory_order fence, memory_order load,
			       memory_order other)
{
	struct litmus test = { .store = store, .fence = fence, .load = load, .other = other };

	TOGETHER(&test, write_x_read_y, write_y_read_x);
	CHECK(test.seen_x || test.seen_y);
}

SCENARIO(model_pairs_fences_with_seq_cst_accesses, .executions = 2000)
{
	memory_order other = choose(2) ? memory_order_seq_cst : memory_order_relaxed;

	if (choose(2))
		one_sees_the_other(memory_order_relaxed, memory_order_seq_cst, memory_order_relaxed,
				   other);
	else
		one_sees_the_other(memory_order_seq_cst, memory_order_relaxed, memory_order_seq_cst,
				   other);
}

SCENARIO(model_lets_a_load_pass_an_acq_rel_fence, .executions = 2000, .fails_with = "CHECK")
{
	one_sees_the_other(memory_order_relaxed, memory_order_acq_rel, memory_order_relaxed,
			   memory_order_seq_cst);
}

SCENARIO(model_lets_a_seq_cst_load_pass_a_release, .executions = 2000, .fails_with = "CHECK")
{
	one_sees_the_other(memory_order_release, memory_order_relaxed, memory_order_seq_cst,
			   memory_order_seq_cst);
}

static void write_x_fail_on_y(void *shared)
{
	struct litmus *test = shared;

	atomic_store(&test->x, 1);
	test->seen_y = 1;
	atomic_compare_exchange_strong_explicit(&test->y, &test->seen_y, 1, memory_order_relaxed,
						memory_order_relaxed);
}

SCENARIO(model_lets_a_swap_fail_on_a_stale_value, .executions = 2000, .fails_with = "CHECK")
{
	struct litmus test = { .other = memory_order_seq_cst };

	TOGETHER(&test, write_x_fail_on_y, write_y_read_x);
	CHECK(test.seen_x || test.seen_y);
}

static void write_x_then_y(void *shared)
{
	struct litmus *test = shared;

	atomic_store(&test->x, 1);
	atomic_store_explicit(&test->y, 1, test->store);
}

static void read_y_then_x(void *shared)
{
	struct litmus *test = shared;

	CHECK(!atomic_load(&test->y) || atomic_load(&test->x));
}

SCENARIO(model_lets_a_relaxed_store_pass_a_seq_cst_one, .executions = 2000, .fails_with = "CHECK")
{
	TOGETHER(&(struct litmus){ .store = memory_order_relaxed }, write_x_then_y, read_y_then_x);
}

static void write_x(void *shared)
{
	atomic_store(&((struct litmus *)shared)->x, 1);
}

static void write_y(void *shared)
{
	atomic_store(&((struct litmus *)shared)->y, 1);
}

static void see_x_first(void *shared)
{
	struct litmus *test = shared;

	test->seen_x = atomic_load(&test->x) && !atomic_load(&test->y);
}

static void see_y_first(void *shared)
{
	struct litmus *test = shared;

	test->seen_y = atomic_load(&test->y) && !atomic_load(&test->x);
}

SCENARIO(model_has_a_single_order, .executions = 5000)
{
	struct litmus test = { 0 };

	TOGETHER(&test, write_x, write_y, see_x_first, see_y_first);
	CHECK(!test.seen_x || !test.seen_y);
}

static void write_unpublished(void *shared)
{
	struct litmus *test = shared;

	test->plain = 1;
	atomic_store_explicit(&test->x, 1, memory_order_relaxed);
}

static void fence_and_flag(void *shared)
{
	struct litmus *test = shared;

	test->plain = 1;
	atomic_thread_fence(memory_order_seq_cst);
	atomic_store_explicit(&test->x, 1, memory_order_relaxed);
}

static void pass_the_flag_on(void *shared)
{
	struct litmus *test = shared;

	atomic_store_explicit(&test->y, atomic_load_explicit(&test->x, memory_order_relaxed),
			      memory_order_relaxed);
}

static void fence_if_flagged(void *shared)
{
	struct litmus *test = shared;

	if (atomic_load_explicit(&test->y, memory_order_relaxed)) {
		atomic_thread_fence(memory_order_seq_cst);
		test->plain = 2;
	}
}

/* One fence surely runs after the other, but the thread between them carries no order. */
SCENARIO(model_gives_fences_no_order_of_their_own, .executions = 2000, .fails_with = "DATA RACE")
{
	TOGETHER(&(struct litmus){ 0 }, fence_and_flag, pass_the_flag_on, fence_if_flagged);
}

static void sleep_on_x(void *shared)
{
	tide_futex_wait(&((struct litmus *)shared)->x, 0, INT64_MAX);
}

static void wake_x(void *shared)
{
	tide_futex_wake(&((struct litmus *)shared)->x, 1);
}

SCENARIO(model_finds_a_lost_wake_up, .executions = 2000, .fails_with = "DEADLOCK")
{
	TOGETHER(&(struct litmus){ 0 }, sleep_on_x, wake_x);
}

SCENARIO(model_finds_a_free_that_races, .executions = 2000, .fails_with = "DATA RACE")
{
	struct litmus *test = calloc(1, sizeof(*test));
	struct role role = { .play = write_unpublished, .shared = test };

	pthread_create(&role.thread, NULL, play_role, &role);
	while (!atomic_load(&test->x))
		sched_yield();
	free(test);
	pthread_join(role.thread, NULL);
}

SCENARIO(model_finds_a_race_on_the_stack, .executions = 2000, .fails_with = "DATA RACE")
{
	struct litmus test = { 0 };
	struct role role = { .play = write_unpublished, .shared = &test };

	pthread_create(&role.thread, NULL, play_role, &role);
	test.plain = 2;
	pthread_join(role.thread, NULL);
}
