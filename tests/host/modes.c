/* SPDX-License-Identifier: MIT */
/* Pieces run in their caller's floating-point modes, and leave a helper's as they were. */
#include <fenv.h>
#include <float.h>

#include "parallel.h"
#include "traits.h"

#define CELLS 1000

static change_fn *const changes[] = {
	round_up,
	round_down,
#if defined(__x86_64__) || defined(__i386__)
	flush_to_zero,
	truncate_x87_to_single,
#endif
};

static void reset_modes(void)
{
	CHECK_OK(fesetenv(FE_DFL_ENV));
}

/* Make a call that gets help, and check the modes in both of its pieces and after it. */
static void check_a_call(void *unused)
{
	struct traits caller = own_traits();

	(void)unused;
	split(HALVES(check_modes, &caller, check_modes, &caller));
	check_modes(&caller);
}

static void on_every_worker(tide_fn *fn, void *arg)
{
	unsigned int workers = config.max_threads, target = runs(&held) + workers;

	pool_wait_idle();
	submit_many(fn, arg, workers);
	latch_wait(&held.started, target);
	release(&held, workers);
	pool_wait_idle();
}

static void check_modes_and_hold(void *expected)
{
	check_modes(expected);
	hold(&held);
}

static void check_workers_have(struct traits *modes)
{
	on_every_worker(check_modes_and_hold, modes);
}

TEST_PIECES(a_mode_set_after_making_the_pool_reaches_the_helper_and_does_not_stay)
{
	pool_open_after(stay, 2, 2);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		CHECK(changes[i]());
		check_a_call(NULL);
		reset_modes();
		check_workers_have(&heritage);
	}
}

TEST_PIECES(a_mode_of_the_creator_does_not_reach_the_pieces)
{
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		pool_open_after(changes[i], 2, 2);
		check_a_call(NULL);
		check_workers_have(&heritage);
		pool_destroy();
	}
}

static struct traits left_by_task;

static void round_up_and_hold(void *unused)
{
	(void)unused;
	CHECK(round_up());
	hold(&held);
}

TEST_PIECES(nor_does_one_that_a_task_left_set)
{
	CHECK(round_up());
	left_by_task = own_traits();
	reset_modes();
	pool_open_after(stay, 2, 2);
	on_every_worker(round_up_and_hold, NULL);
	check_a_call(NULL);
	check_workers_have(&left_by_task);
}

/* A helper that polls goes straight from one call to the next. */
static void check_calls_in_changing_modes(void *unused)
{
	for (size_t round = 0; round < ROUNDS(400); round++) {
		if (round % 3)
			CHECK(changes[round % ARRAY_SIZE(changes)]());
		check_a_call(unused);
		reset_modes();
	}
}

TEST_PIECES(each_call_of_a_thread_or_a_task_has_its_own)
{
	pool_open_after(stay, 2, 2);
	check_calls_in_changing_modes(NULL);
	run_in_pool(check_calls_in_changing_modes, NULL);
	check_workers_have(&heritage);
}

static void call_rounding_down(void *unused)
{
	int before = fegetround();

	CHECK(round_down());
	check_a_call(unused);
	CHECK_OK(fesetround(before));
}

/* With two threads, the outer call's caller is the only one that can help its helper. */
TEST_PIECES(a_nested_call_has_its_own)
{
	for (unsigned int threads = 2; threads <= 3; threads++) {
		struct traits outer;

		pool_open_after(stay, threads, threads);
		CHECK(round_up());
		outer = own_traits();
		split(HALVES(check_modes, &outer, call_rounding_down, NULL));
		check_modes(&outer);
		split(HALVES(call_rounding_down, NULL, check_modes, &outer));
		split(HALVES(check_modes, &outer, check_a_call, NULL));
		check_modes(&outer);
		reset_modes();
		check_workers_have(&heritage);
		pool_destroy();
	}
}

static void leave_rounding_down(void *unused)
{
	(void)unused;
	CHECK(round_down());
}

TEST_PIECES(a_mode_that_a_piece_left_set_does_not_stay_with_the_helper)
{
	pool_open_after(stay, 2, 2);
	split(HALVES(nothing, NULL, leave_rounding_down, NULL));
	check_workers_have(&heritage);
}

static struct job pieces;

static void hold_piece_rounding_up(void *unused, size_t begin, size_t end)
{
	(void)unused;
	CHECK_EQ(fegetround(), FE_UPWARD);
	hold_piece(&pieces, begin, end);
}

static int loop_rounding_up(void *unused)
{
	CHECK(round_up());
	return tide_parallel_for(pool, 0, 16, 1, hold_piece_rounding_up, unused);
}

static void check_modes_and_run(void *expected)
{
	check_modes(expected);
	run(&quick);
}

TEST(a_task_between_two_pieces_runs_in_the_workers_own)
{
	struct call caller;

	pool_open_after(stay, 2, 2);
	occupy(1);
	call_start(&caller, loop_rounding_up, NULL);
	latch_wait(&pieces.started, 2);
	CHECK_OK(tide_submit(pool, check_modes_and_run, &heritage));
	release(&pieces, 2);
	latch_wait(&quick.finished, 1);
	latch_wait(&pieces.started, 4);
	release_all(&pieces);
	CHECK_OK(call_join(&caller));
}

static void divide(void *cells, size_t begin, size_t end)
{
	/* Every other quotient is subnormal. */
	static const volatile double dividends[] = { 1, DBL_MIN };

	for (size_t i = begin; i < end; i++)
		((double *)cells)[i] = dividends[i % 2] / (double)(i + 3);
}

static void divide_in_company(void *cells, size_t begin, size_t end)
{
	latch_add(&pieces.started, 1);
	latch_wait(&pieces.started, 2);
	divide(cells, begin, end);
}

TEST(a_loop_gives_the_cells_of_a_plain_one)
{
	static double plain[CELLS], parallel[CELLS];

	pool_open_after(stay, 4, 4);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		pieces.started.count = 0;
		CHECK(changes[i]());
		divide(plain, 0, CELLS);
		CHECK_OK(tide_parallel_for(pool, 0, CELLS, 8, divide_in_company, parallel));
		reset_modes();
		for (size_t cell = 0; cell < CELLS; cell++)
			CHECK(parallel[cell] == plain[cell]);
	}
}
