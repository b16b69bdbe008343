// SPDX-License-Identifier: MIT
/* The tree of tidepool_tree.c, with a tide::scope for each pair of children. */
#include <tidepool.hpp>

#include "harness/shim.h"
#include "workloads/tree.h"

static uint64_t grow(tide::pool &pool, uint64_t node, unsigned int levels)
{
	uint64_t own = tree_work(node), left = 0, right = 0;

	if (levels > 1) {
		tide::scope halves(pool);

		halves.spawn([&] { left = grow(pool, 2 * node, levels - 1); });
		halves.spawn([&] { right = grow(pool, 2 * node + 1, levels - 1); });
		halves.wait();
	}
	return own + left + right;
}

static uint64_t run_tree(void *runner, unsigned int levels)
{
	auto &pool = *static_cast<tide::pool *>(runner);

	return pool.spawn([&] { return grow(pool, 1, levels); }).get();
}

static void scope_tree()
{
	tide::pool pool;

	tree_measure(run_tree, &pool);
}

BENCH_CASES static void cases()
{
	bench_case(scope_tree, "scope_tree/levels:16");
}
