/* SPDX-License-Identifier: MIT */
/* A reduce: its cuts and joins, its memory, and its errors. */
#include <string.h>

#include "fixture.h"

#define IDENTITY 7

/* What a partial result covers, and a hash of the tree that made it. Any padding may follow. */
struct trace {
	size_t begin, end;
	uint64_t tree;
};

union padded {
	struct trace trace;
	char bytes[5000];
};

static uint64_t mix(uint64_t a, uint64_t b)
{
	return (a * UINT64_C(0x9e3779b97f4a7c15) >> 7) + b * 3;
}

static void fold_trace(void *grain, void *partial, size_t begin, size_t end)
{
	struct trace *trace = partial;

	CHECK_EQ(trace->tree, IDENTITY);
	CHECK_EQ((uintptr_t)partial % _Alignof(struct trace), 0);
	CHECK(begin < end && (!grain || end - begin < 2 * *(size_t *)grain));
	*trace = (struct trace){ begin, end, mix(begin, end) };
}

static void join_traces(void *unused, void *into, const void *from)
{
	const struct trace *right = from;
	struct trace *left = into;

	(void)unused;
	CHECK_EQ(left->end, right->begin);
	*left = (struct trace){ left->begin, right->end, mix(left->tree, right->tree) };
}

static uint64_t tree_of(size_t length, size_t grain, size_t size)
{
	union padded result = { .trace.tree = IDENTITY };

	CHECK_OK(tide_parallel_reduce(pool, 5, 5 + length, grain, &result, size, fold_trace,
				      join_traces, grain ? &grain : NULL));
	CHECK_EQ(result.trace.end - result.trace.begin, length);
	return result.trace.tree;
}

TEST(the_tree_depends_on_neither_the_pool_nor_the_size)
{
	static const size_t lengths[] = { 0, 1, 2, 3, 63, 129, 1000, 4099 }, grains[] = { 0, 1, 7 };
	static const size_t sizes[] = { sizeof(struct trace), 128, 129, 2048, 5000 };

	pool_open(1, 1, 1);
	for (size_t i = 0; i < ARRAY_SIZE(lengths) * ARRAY_SIZE(grains); i++) {
		size_t length = lengths[i / ARRAY_SIZE(grains)],
		       grain = grains[i % ARRAY_SIZE(grains)];
		uint64_t first = tree_of(length, grain, sizes[0]);

		for (unsigned int k = 0; k < ARRAY_SIZE(sizes); k++) {
			CHECK_OK(tide_pool_resize(pool, 5 - k, 5 - k, 1));
			CHECK_EQ(tree_of(length, grain, sizes[k]), first);
		}
	}
}

static uint64_t plain_tree(size_t first, size_t leaves, size_t grain)
{
	return leaves == 1 ? mix(first, first + grain)
			   : mix(plain_tree(first, leaves / 2, grain),
				 plain_tree(first + leaves / 2 * grain, leaves / 2, grain));
}

/* Users' stored results depend on these. */
TEST(the_cuts_with_no_grain_are_fixed)
{
	pool_open(3, 3, 1);
	CHECK_EQ(tree_of(256, 0, sizeof(struct trace)), plain_tree(5, 64, 4));
	CHECK_EQ(tree_of(1 << 16, 0, sizeof(struct trace)), plain_tree(5, 256, 256));
	CHECK_EQ(tree_of(1 << 30, 0, sizeof(struct trace)), plain_tree(5, 1024, 1 << 20));
}

static void fold_series(void *unused, void *sum, size_t begin, size_t end)
{
	(void)unused;
	for (size_t i = begin; i < end; i++)
		*(double *)sum += (i % 3 ? 1e-3 : -1e6) / (double)(i + 1);
}

static void add_doubles(void *unused, void *left, const void *right)
{
	(void)unused;
	*(double *)left += *(const double *)right;
}

static double first_sum;

static double sum_series(void)
{
	double sum = 0;

	CHECK_OK(tide_parallel_reduce(pool, 0, 50000, 0, &sum, sizeof(sum), fold_series,
				      add_doubles, NULL));
	return sum;
}

static void check_series(void)
{
	CHECK(sum_series() == first_sum);
}

static void check_series_in_task(void *unused)
{
	(void)unused;
	check_series();
}

TEST(a_sum_of_doubles_has_the_same_bits_wherever_it_runs)
{
	pool_open(1, 1, 4);
	first_sum = sum_series();
	run_in_child(check_series);
	for (unsigned int round = 0; round < 20; round++) {
		CHECK_OK(tide_pool_resize(pool, 1 + round % 5, 5, 4));
		submit_many(check_series_in_task, NULL, 2);
		check_series();
		pool_wait_idle();
	}
}

static int64_t most_blocks;

static void note_blocks(void *unused, void *partial, size_t begin, size_t end)
{
	fold_trace(unused, partial, begin, end);
	if (holdings().blocks > most_blocks)
		most_blocks = holdings().blocks;
}

TEST(small_results_allocate_nothing_and_large_ones_one_for_each_halving)
{
	union padded result = { .trace.tree = IDENTITY };
	struct holdings before;
	uint64_t calls;

	pool_open(1, 1, 1);
	tree_of(2, 1, 128);
	calls = fallible_calls();
	tree_of(1 << 14, 1, 128);
	CHECK_EQ(fallible_calls(), calls);
	before = holdings();
	CHECK_OK(tide_parallel_reduce(pool, 0, 1 << 12, 1, &result, sizeof(result), note_blocks,
				      join_traces, NULL));
	CHECK_LE(most_blocks - before.blocks, 12 + 1);
	check_nothing_leaked(before);
}

TEST(a_lack_of_memory_is_reported_and_leaks_nothing)
{
	struct holdings before;

	pool_open(1, 1, 1);
	sum_series();
	before = holdings();
	for (uint64_t successes = 0; successes < 8; successes++) {
		double result[1000] = { 0 };

		fault_arm_once(&memory_fault, successes);
		CHECK_EQ(tide_parallel_reduce(pool, 0, 8, 1, result, sizeof(result), fold_series,
					      add_doubles, NULL),
			 -ENOMEM);
		CHECK(strstr(tide_last_error(), "8000 bytes"));
		check_nothing_leaked(before);
	}
}

static void check_refused(size_t end, void *result, size_t size, tide_fold_fn *fold,
			  tide_join_fn *join, const char *words)
{
	CHECK_EQ(tide_parallel_reduce(pool, 1, end, 0, result, size, fold, join, NULL), -EINVAL);
	CHECK(strstr(tide_last_error(), words));
}

TEST(bad_arguments_are_refused_in_words)
{
	double sum = 0;

	check_refused(2, &sum, 8, fold_series, add_doubles, "pool is NULL");
	pool_open(1, 1, 1);
	check_refused(2, NULL, 8, fold_series, add_doubles, "result is NULL");
	check_refused(2, &sum, 0, fold_series, add_doubles, "size (0)");
	check_refused(2, &sum, SIZE_MAX, fold_series, add_doubles, "size (");
	check_refused(2, &sum, 8, NULL, add_doubles, "fold is NULL");
	check_refused(2, &sum, 8, fold_series, NULL, "join is NULL");
	check_refused(0, &sum, 8, fold_series, add_doubles, "is over end");
	check_refused(SIZE_MAX, &sum, 8, fold_series, add_doubles, "PTRDIFF_MAX");
}
