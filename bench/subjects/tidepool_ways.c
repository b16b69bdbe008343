// SPDX-License-Identifier: MIT
/* Everyday work in tidepool's other ways: closures in a scope, and the tree with no scope. */
#include <tidepool.h>

#include "harness/cpus.h"
#include "harness/shim.h"
#include "subjects/tidepool_runner.h"
#include "workloads/everyday.h"

typedef int start_fn(struct tide_pool *pool, const struct tide_task *task,
		     struct tide_future **future);

/* Set before the first task. */
static start_fn *start;

struct subtree {
	struct tide_pool *pool;
	uint64_t node;
	size_t levels;
	uint64_t sum;
};

static void grow(void *arg);

static inline void check(int error, const char *call)
{
	if (error)
		bench_check(error, call);
}

/* Starts @queued in a new group, grows @own meanwhile if there is one, and waits. */
static inline void grow_both(struct subtree *queued, struct subtree *own)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = grow;
	task.arg = queued;
	check(tide_group_create(&task.group), "tide_group_create");
	check(start(queued->pool, &task, NULL), "starting a task");
	if (own)
		grow(own);
	check(tide_group_wait(task.group, TIDE_FOREVER), "tide_group_wait");
	tide_group_release(task.group);
}

static void grow(void *arg)
{
	struct subtree *self = arg;

	self->sum = task_work(self->node);
	if (self->levels > 1) {
		struct subtree left = { self->pool, 2 * self->node, self->levels - 1, 0 };
		struct subtree right = { self->pool, 2 * self->node + 1, self->levels - 1, 0 };

		grow_both(&left, &right);
		self->sum += left.sum + right.sum;
	}
}

static uint64_t tree_by_groups(void *pool, size_t levels)
{
	struct subtree root = { pool, 1, levels, 0 };

	grow_both(&root, NULL);
	return root.sum;
}

static void time_groups(start_fn *how)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	start = how;
	config.core_threads = cpu_count();
	if (how == tide_submit_task)
		config.queue_capacity = TIDE_UNBOUNDED; /* many workers could fill the default */
	check(tide_pool_create(&pool, &config), "tide_pool_create");
	everyday_time_tree(tree_by_groups, pool);
	pool_destroy(pool);
}

static void time_forks(void)
{
	void *pool = runner.create(cpu_count());

	everyday_time_tree(tree_by_forks, pool);
	runner.destroy(pool);
}

enum way {
	SPAWNS,
	SUBMITS,
	FORKS
};

static const char *const ways[] = { "spawns", "submits", "forks", NULL };

static void other_tree(void)
{
	enum way way = bench_choice("of", ways);

	if (way == FORKS)
		time_forks();
	else
		time_groups(way == SPAWNS ? tide_spawn : tide_submit_task);
}

static uint64_t closures_by_scope(void *pool, size_t tasks)
{
	return everyday_post_and_sum(post_by_scope, pool, tasks);
}

static void scoped_closures(void)
{
	everyday_time_batches(closures_by_scope, 1);
}

BENCH_CASES static void cases(void)
{
	bench_case(scoped_closures, "scoped_closures/tasks:1000");
	for (size_t i = 0; ways[i]; i++)
		bench_case(other_tree, "other_tree/of:%s/levels:16", ways[i]);
}
