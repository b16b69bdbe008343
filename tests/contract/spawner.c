/* SPDX-License-Identifier: MIT */
#include "spawner.h"

bool from_outside;

/* The latches hand the rest back and forth. */
static struct {
	struct latch given, obeyed;
	const struct tide_task *task; /* NULL: stop */
	struct tide_future **future;
} order;

static void obey(void *unused)
{
	(void)unused;
	for (;;) {
		latch_wait(&order.given, latch_add(&order.obeyed, 1));
		if (!order.task)
			return;
		CHECK_OK(tide_spawn(pool, order.task, order.future));
	}
}

void spawner_start(void)
{
	CHECK_OK(tide_submit(pool, obey, NULL));
	latch_wait(&order.obeyed, order.given.count + 1);
}

void spawner_stop(void)
{
	order.task = NULL;
	latch_add(&order.given, 1);
}

void open_with_spawner(size_t capacity)
{
	pool_open(1, 1, capacity);
	spawner_start();
}

void finish_spawns(void)
{
	spawner_stop();
	finish_all();
}

static void give_order(const struct tide_task *task, struct tide_future **future)
{
	if (from_outside) {
		CHECK_OK(tide_spawn(pool, task, future));
		return;
	}
	order.task = task;
	order.future = future;
	latch_wait(&order.obeyed, latch_add(&order.given, 1) + 1);
	order.task = NULL;
	order.future = NULL;
}

struct tide_future *order_future(struct tide_task task)
{
	struct tide_future *future = NULL;

	give_order(&task, &future);
	return future;
}

void order_spawn(struct tide_task task)
{
	give_order(&task, NULL);
}

struct subtree {
	unsigned int levels;
	uint64_t tasks;
};

static void grow(void *arg)
{
	struct subtree *tree = arg,
		       halves[2] = { { tree->levels - 1, 0 }, { tree->levels - 1, 0 } };

	if (tree->levels > 1) {
		struct tide_group *group = new_group();

		SPAWN(BARE(.fn = grow, .arg = &halves[0], .group = group));
		SPAWN(BARE(.fn = grow, .arg = &halves[1], .group = group));
		CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
		tide_group_release(group);
	}
	tree->tasks = 1 + halves[0].tasks + halves[1].tasks;
}

void run_tree(unsigned int levels)
{
	struct subtree tree = { levels, 0 };

	CHECK_EQ(take_outcome(spawned(BARE(.fn = grow, .arg = &tree))), TIDE_COMPLETED);
	CHECK_EQ(tree.tasks, (UINT64_C(1) << levels) - 1);
}
