/* SPDX-License-Identifier: MIT */
/*
 * The tree, skynet and n-queens, once for every subject in C++. Rust, Java and Go have a copy.
 *
 * Only the Library differs, which has two static functions:
 *
 *	enter(pool, root)		calls root() where the library wants a recursion to begin
 *	split(pool, count, child)	starts child(i) as a task for each i below count but the last,
 *					calls the last itself, and waits for the others
 */
#ifndef BENCH_RECURSION_HPP
#define BENCH_RECURSION_HPP

#include <numeric>

#include "subjects/runner.h"

template <class Library> class recursion
{
public:
	/* The sum of task_work() over a binary tree, whose root is 1 and has the children 2 and 3. */
	static uint64_t tree(void *pool, size_t levels)
	{
		return Library::enter(pool, [=] { return subtree(pool, 1, levels); });
	}

	/* The sum of the leaves' numbers, which count from 0. */
	static uint64_t skynet(void *pool, size_t leaves)
	{
		return Library::enter(pool, [=] { return subnet(pool, 0, leaves); });
	}

	/* The number of ways to put @size queens on a board of that size. */
	static uint64_t queens(void *pool, size_t size)
	{
		return Library::enter(pool, [=] { return solutions(pool, 0, 0, size); });
	}

private:
	template <unsigned int Most, class Child>
	static uint64_t sum_of(void *pool, unsigned int count, const Child &child)
	{
		uint64_t sums[Most] = {};

		Library::split(pool, count, [&](unsigned int i) { sums[i] = child(i); });
		return std::accumulate(sums, sums + count, uint64_t{ 0 });
	}

	static uint64_t subtree(void *pool, uint64_t node, size_t levels)
	{
		uint64_t own = task_work(node);
		auto child = [=](unsigned int i) {
			return subtree(pool, 2 * node + i, levels - 1);
		};

		return levels == 1 ? own : own + sum_of<2>(pool, 2, child);
	}

	static uint64_t subnet(void *pool, uint64_t first, uint64_t leaves)
	{
		uint64_t each = leaves / SKYNET_FAN_OUT;
		auto child = [=](unsigned int i) { return subnet(pool, first + i * each, each); };

		return leaves == 1 ? first : sum_of<SKYNET_FAN_OUT>(pool, SKYNET_FAN_OUT, child);
	}

	static uint64_t solutions(void *pool, uint64_t board, unsigned int rows, unsigned int size)
	{
		uint64_t boards[MOST_QUEENS];

		if (rows == size)
			return 1;
		unsigned int count = queens_next(board, rows, size, boards);
		auto child = [&](unsigned int i) {
			return solutions(pool, boards[i], rows + 1, size);
		};

		return count ? sum_of<MOST_QUEENS>(pool, count, child) : 0;
	}
};

#endif
