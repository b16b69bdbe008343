// SPDX-License-Identifier: MIT
/* The tree, with a group for each pair of children: by spawn, and by submit. */
#include <tidepool.h>

#include "harness/shim.h"
#include "workloads/tree.h"

/* Set before the first task. */
static struct tide_pool *pool;
static int (*start)(struct tide_pool *pool, const struct tide_task *task,
		    struct tide_future **future);

struct subtree {
	uint64_t node;
	unsigned int levels;
	uint64_t sum;
};

static void grow(void *arg);

static inline void check(int error, const char *call)
{
	if (error)
		bench_check(error, call);
}

static inline void run_all(struct subtree *trees, int count)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = grow;
	check(tide_group_create(&task.group), "tide_group_create");
	for (int i = 0; i < count; i++) {
		task.arg = &trees[i];
		check(start(pool, &task, NULL), "starting a task");
	}
	check(tide_group_wait(task.group, TIDE_FOREVER), "tide_group_wait");
	tide_group_release(task.group);
}

static void grow(void *arg)
{
	struct subtree *self = arg;

	self->sum = tree_work(self->node);
	if (self->levels > 1) {
		struct subtree halves[2] = { { 2 * self->node, self->levels - 1, 0 },
					     { 2 * self->node + 1, self->levels - 1, 0 } };

		run_all(halves, 2);
		self->sum += halves[0].sum + halves[1].sum;
	}
}

static uint64_t run_tree(void *unused, unsigned int levels)
{
	struct subtree root = { 1, levels, 0 };

	(void)unused;
	run_all(&root, 1);
	return root.sum;
}

static void measure(const struct tide_config *config)
{
	check(tide_pool_create(&pool, config), "tide_pool_create");
	tree_measure(run_tree, NULL);
	pool_destroy(pool);
}

void tree(void)
{
	start = tide_spawn;
	measure(NULL);
}

static void submitted_tree(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.queue_capacity = TIDE_UNBOUNDED; /* many workers could fill the default */
	start = tide_submit_task;
	measure(&config);
}

BENCH_CASES static void cases(void)
{
	bench_case(submitted_tree, "submitted_tree/levels:16");
}
