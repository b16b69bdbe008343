/* SPDX-License-Identifier: MIT */
/* Loops and forks as their caller sees them: the ranges, the errors and the cost. */
#include <stdlib.h>

#include "parallel.h"
#include "shorthand.h"

#define PIECES_MAX 32768
#define END_MAX ((size_t)PTRDIFF_MAX)

struct range {
	size_t begin, end;
};

static struct range ranges[PIECES_MAX];
static _Atomic uint64_t range_count;

static void note_range(void *arg, size_t begin, size_t end)
{
	uint64_t count = tally(&range_count, 1);

	CHECK(arg == ranges);
	CHECK_LE(count, PIECES_MAX);
	ranges[count - 1] = (struct range){ begin, end };
}

static int compare_ranges(const void *one, const void *other)
{
	const struct range *a = one, *b = other;

	return (a->begin > b->begin) - (a->begin < b->begin);
}

static void check_cover(size_t begin, size_t end, size_t grain)
{
	size_t next = begin;

	range_count = 0;
	CHECK_OK(tide_parallel_for(pool, begin, end, grain, note_range, ranges));
	qsort(ranges, range_count, sizeof(*ranges), compare_ranges);
	for (const struct range *range = ranges; range < ranges + range_count; range++) {
		size_t length = range->end - range->begin;

		CHECK(range->begin == next && range->end > next);
		CHECK(!grain || length / 2 < grain);
		CHECK(length >= grain || length == end - begin);
		next = range->end;
	}
	CHECK(next == end);
}

static void at_each_width(void (*check)(void))
{
	static const unsigned int widths[] = { 1, 2, 3, 17, 40 };

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		pool_open(widths[i], widths[i], 0);
		check();
		pool_close();
	}
}

static void check_short_ranges(void)
{
	for (size_t length = 0; length <= 36; length++)
		for (size_t grain = 0; grain <= length + 1; grain += 1 + grain / 4)
			check_cover(7, 7 + length, grain);
}

TEST(pieces_cover_a_short_range_once_and_keep_to_the_grain)
{
	at_each_width(check_short_ranges);
}

static void check_random_ranges(void)
{
	uint64_t sequence = test_options.seed;

	for (int round = 0; round < ROUNDS(60); round++) {
		size_t length = random_below(&sequence, END_MAX >> random_below(&sequence, 31));
		size_t begin = random_below(&sequence, END_MAX - length);

		check_cover(begin, begin + length, 1 + length / (1 + random_below(&sequence, 300)));
		check_cover(begin, begin + length % 100000, 0);
	}
}

TEST(pieces_cover_a_random_range_once_and_keep_to_the_grain)
{
	at_each_width(check_random_ranges);
}

static void check_extreme_ranges(void)
{
	static const size_t huge_grains[] = {
		0,	 END_MAX / 100, END_MAX / 3,  END_MAX / 2, END_MAX / 2 + 1,
		END_MAX, END_MAX + 1,	SIZE_MAX - 1, SIZE_MAX,
	};

	for (size_t i = 0; i < ARRAY_SIZE(huge_grains); i++) {
		check_cover(0, END_MAX, huge_grains[i]);
		check_cover(END_MAX - 1, END_MAX, huge_grains[i]);
	}
	check_cover(END_MAX / 2, END_MAX, END_MAX / 7);
	for (size_t grain = 0; grain < 9; grain++)
		check_cover(END_MAX - 100, END_MAX, grain);
	check_cover(END_MAX, END_MAX, 1);
}

TEST(ranges_and_grains_may_reach_the_largest_size)
{
	at_each_width(check_extreme_ranges);
}

static void forbid_range(void *unused, size_t begin, size_t end)
{
	(void)unused;
	test_fail(__FILE__, __LINE__, "called from %zu to %zu", begin, end);
}

static void check_negative_ends_are_refused(void *unused)
{
	static const size_t ends[] = { (size_t)-1, (size_t)-1000, END_MAX + 1 };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		CHECK_INVALID(tide_parallel_for(pool, 0, ends[i], 0, forbid_range, unused), "end");
		CHECK_INVALID(
			tide_parallel_for(pool, ends[i] - 1, ends[i], 1, forbid_range, unused),
			"end");
		CHECK_INVALID(tide_parallel_for(pool, ends[i], ends[i], 1, forbid_range, unused),
			      "end");
	}
}

TEST(an_end_that_was_a_negative_number_is_refused)
{
	pool_open(2, 2, 0);
	check_negative_ends_are_refused(NULL);
	CHECK_EQ(stats().threads_started, 0);
	split(HALVES(check_negative_ends_are_refused, NULL, check_negative_ends_are_refused, NULL));
}

TEST(a_fork_calls_each_function_with_its_own_argument)
{
	pool_open(2, 2, 0);
	release_all(&held);
	CHECK_OK(tide_parallel_invoke(pool, run, &quick, hold, &held));
	CHECK(quick.finished.count == 1 && held.finished.count == 1);
	CHECK_OK(tide_parallel_invoke(pool, nothing, NULL, run, &quick));
	CHECK_EQ(runs(&quick), 2);
}

TEST(bad_arguments_are_refused_and_nothing_is_called)
{
	pool_open(2, 2, 0);
	CHECK_INVALID(tide_parallel_for(NULL, 0, 1, 0, run_piece, &quick), "pool");
	CHECK_INVALID(tide_parallel_for(pool, 0, 1, 0, NULL, NULL), "fn");
	CHECK_INVALID(tide_parallel_for(pool, 0, 0, 0, NULL, NULL), "fn");
	CHECK_INVALID(tide_parallel_for(pool, 2, 1, 0, run_piece, &quick), "begin (2)");
	CHECK_INVALID(tide_parallel_for(pool, SIZE_MAX, 0, 1, run_piece, &quick), "end (0)");
	CHECK_INVALID(tide_parallel_invoke(NULL, run, &quick, run, &quick), "pool");
	CHECK_INVALID(tide_parallel_invoke(pool, NULL, NULL, run, &quick), "a is NULL");
	CHECK_INVALID(tide_parallel_invoke(pool, run, &quick, NULL, NULL), "b is NULL");
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(stats().threads_started, 0);
}

TEST_PIECES(a_call_returns_only_when_its_helper_has)
{
	struct call caller;

	pool_open(2, 2, 0);
	call_start(&caller, call_split, HALVES(run, &quick, hold, &held));
	latch_wait(&quick.finished, 1);
	await_quiet();
	CHECK(!caller.returned);
	release(&held, 1);
	call_join(&caller);
	CHECK_EQ(held.finished.count, 1);
}

#define SIDE 12

static unsigned char cube[SIDE * SIDE * SIDE];

struct slab {
	unsigned char *cells;
	size_t stride;
};

static void fill_slab(void *arg, size_t begin, size_t end)
{
	const struct slab *slab = arg;

	for (size_t i = begin; i < end; i++) {
		struct slab inner = { slab->cells + i * slab->stride, slab->stride / SIDE };

		if (inner.stride)
			CHECK_OK(tide_parallel_for(pool, 0, SIDE, i % 3, fill_slab, &inner));
		else
			++*inner.cells;
	}
}

static void fill_cube(void *unused)
{
	(void)unused;
	memset(cube, 0, sizeof(cube));
	CHECK_OK(tide_parallel_for(pool, 0, SIDE, 0, fill_slab,
				   &(struct slab){ cube, SIDE * SIDE }));
	for (size_t i = 0; i < sizeof(cube); i++)
		CHECK_EQ(cube[i], 1);
}

static void fill_cube_as_done(void *arg, enum tide_outcome outcome)
{
	(void)outcome;
	fill_cube(arg);
}

TEST(loops_nest_in_a_thread_a_task_a_callback_and_a_work_item)
{
	struct tide_work *work;

	pool_open(4, 4, 0);
	work = new_work(fill_cube, NULL);
	for (int round = 0; round < ROUNDS(40); round++) {
		fill_cube(NULL);
		run_in_pool(fill_cube, NULL);
		take_outcome(future_of(BARE(.fn = nothing, .done = fill_cube_as_done)));
		CHECK_OK(tide_work_queue(work));
		CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
	}
	tide_work_release(work);
}

static int fork_at_start(void *context, void **worker_data)
{
	(void)worker_data;
	twice(run, context);
	return 0;
}

static void fork_at_stop(void *context, void *worker_data)
{
	(void)worker_data;
	twice(run, context);
}

TEST_PIECES(thread_hooks_may_make_a_call)
{
	uint64_t started;

	config.context = &quick;
	config.on_thread_start = fork_at_start;
	config.on_thread_stop = fork_at_stop;
	pool_open(3, 3, 0);
	CHECK_OK(tide_pool_prestart(pool));
	started = stats().threads_started;
	pool_close();
	CHECK_EQ(started, 3);
	CHECK_EQ(runs(&quick), 4 * started);
}

static int compute_often(void *unused)
{
	(void)unused;
	for (int round = 0; round < ROUNDS(100); round++)
		check_fibonacci(&(unsigned int){ 10 });
	return 0;
}

TEST_PIECES(several_threads_call_at_once)
{
	struct call callers[4];

	pool_open(3, 3, 0);
	calls_start(callers, ARRAY_SIZE(callers), compute_often, NULL);
	calls_join(callers, ARRAY_SIZE(callers), 0);
}

static void loop_on(void *other)
{
	CHECK_OK(tide_parallel_for(other, 0, 2, 1, hold_piece, &held));
}

TEST(a_piece_may_make_a_call_on_another_pool)
{
	struct tide_pool *other;
	struct call caller;

	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_create(&other, &config));
	call_start(&caller, call_split, HALVES(loop_on, other, loop_on, other));
	latch_wait(&held.started, 4);
	release_all(&held);
	call_join(&caller);
	CHECK_OK(tide_pool_destroy(other));
}

TEST_PIECES(a_warm_pool_allocates_nothing)
{
	uint64_t allocations;

	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	split(HALVES(nothing, NULL, nothing, NULL));
	await_quiet();
	allocations = memory_fault.calls;
	check_fibonacci(&(unsigned int){ 16 });
	for (int round = 0; round < ROUNDS(100); round++)
		split(HALVES(check_fibonacci, &(unsigned int){ 5 }, check_fibonacci,
			     &(unsigned int){ 8 }));
	CHECK_EQ(memory_fault.calls - allocations, 0);
}

/* Brief calls in quick succession are what makes a helper look again by itself. */
TEST(a_pool_never_wakes_once_its_calls_are_over)
{
	struct census before;

	config.keep_alive = TIDE_MS(1);
	pool_open(3, 3, 0);
	CHECK_OK(tide_pool_prestart(pool));
	compute_often(NULL);
	for (int round = 0; round < ROUNDS(200); round++)
		split(HALVES(nothing, NULL, nothing, NULL));
	await_quiet();
	sleep_for(BRIEF);
	await_quiet();
	before = take_census("tide");
	sleep_for(5 * BRIEF);
	CHECK_EQ(take_census("tide").switches, before.switches);
	CHECK_EQ(take_census("tide").awake, 0);
	CHECK_LOAD(0, 0, 0);
}

static void check_caller_does_it_all(void)
{
	unsigned int threads = take_census("").threads;

	check_short_ranges();
	check_extreme_ranges();
	fill_cube(NULL);
	for (way = BY_FORKS; way <= BY_LOOPS; way++)
		check_fibonacci(&(unsigned int){ 10 });
	CHECK_OK(tide_parallel_invoke(pool, run, &quick, run, &quick));
	CHECK(runs(&quick) == 2 && quick.ran_on == gettid());
	CHECK_EQ(take_census("").threads, threads);

	check_negative_ends_are_refused(NULL);
	CHECK_INVALID(tide_parallel_for(pool, 0, 1, 0, NULL, NULL), "fn");
	CHECK_INVALID(tide_parallel_invoke(pool, run, &quick, NULL, NULL), "b is NULL");
	CHECK_EQ(submit_run(&quick), -ECHILD);
}

static void fork_process(void *unused)
{
	(void)unused;
	await_quiet();
	run_in_child(check_caller_does_it_all);
}

TEST(a_forked_child_does_it_all_itself)
{
	pool_open(2, 2, 0);
	fork_process(NULL);
	CHECK_OK(tide_pool_prestart(pool));
	fork_process(NULL);
	occupy(2);
	fork_process(NULL);
}

TEST_PIECES(so_does_one_that_was_forked_in_a_task_or_a_piece)
{
	pool_open(2, 2, 0);
	run_in_pool(fork_process, NULL);
	split(HALVES(fork_process, NULL, nothing, NULL));
	split(HALVES(nothing, NULL, fork_process, NULL));
}
