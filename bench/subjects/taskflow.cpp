// SPDX-License-Identifier: MIT
/* The tree, on Taskflow. As in its manual, the parent runs the second child itself. */
#include <taskflow/taskflow.hpp>

#include "workloads/tree.h"

static constexpr const char *version = tf::version();

const struct subject subject = { "peer", version,
				 "a TaskGroup in each task, with silent_async() and corun()" };

static uint64_t grow(tf::Executor &executor, uint64_t node, unsigned int levels)
{
	uint64_t own = tree_work(node), left = 0, right = 0;

	if (levels > 1) {
		tf::TaskGroup group = executor.task_group();

		group.silent_async([&] { left = grow(executor, 2 * node, levels - 1); });
		right = grow(executor, 2 * node + 1, levels - 1);
		group.corun();
	}
	return own + left + right;
}

static uint64_t run_tree(void *runner, unsigned int levels)
{
	tf::Executor &executor = *static_cast<tf::Executor *>(runner);

	return executor.async([&] { return grow(executor, 1, levels); }).get();
}

void tree(void)
{
	tf::Executor executor;

	tree_measure(run_tree, &executor);
}
