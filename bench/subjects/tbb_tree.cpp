// SPDX-License-Identifier: MIT
/* The tree, on oneTBB. */
#include <oneapi/tbb/task_group.h>

#include "workloads/tree.h"

static uint64_t grow(uint64_t node, unsigned int levels)
{
	uint64_t own = tree_work(node), left = 0, right = 0;

	if (levels > 1) {
		tbb::task_group group;

		group.run([&] { left = grow(2 * node, levels - 1); });
		group.run_and_wait([&] { right = grow(2 * node + 1, levels - 1); });
	}
	return own + left + right;
}

void tree(void)
{
	tree_measure([](void *, unsigned int levels) { return grow(1, levels); }, nullptr);
}
