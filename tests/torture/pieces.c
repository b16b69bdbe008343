/* SPDX-License-Identifier: MIT */
/* The pool's torture: loops and forks, nested in each other. */
#include "play.h"

#define CELLS 24
#define DEPTH 3

/* One call. Only the library orders its plain fields. */
struct node {
	const struct node *parent;
	pthread_t caller;
	unsigned int depth;
	size_t first, grain, length;
	unsigned char cells[CELLS];
	bool in_task;
};

static void make_call(const struct node *parent, bool in_task);

bool is_inside(const struct node *node, const struct node *outer)
{
	while (node && node != outer)
		node = node->parent;
	return node == outer;
}

static void run_piece(struct node *node, size_t from, size_t to)
{
	bool is_helped = !pthread_equal(node->caller, pthread_self());
	bool is_on_actor = !tide_worker_data();
	bool is_taken_back = is_helped && is_on_actor; /* so a worker will wait for it */
	bool invites_that = plan.uses[SUBTASKS] && !node->in_task && !is_on_actor;

	CHECK(is_inside(node, waiting.call));
	CHECK(node->in_task || !tide_should_stop());
	if (is_helped)
		hit(&pool_paths[PIECE_HELPED]);
	while (from < to)
		node->cells[from++]++;
	dawdle();
	if (one_in(invites_that && node->depth ? 3 : 24))
		sleep_for((int64_t)roll(TIDE_MS(0.2))); /* so that help comes, and waiters sleep */
	if (node->depth < DEPTH &&
	    one_in(node->length == 2 || (invites_that && !node->depth) ? 2 : 10))
		make_call(node, node->in_task);
	if (plan.uses[REGIONS] && one_in(64))
		block_for_a_while();
	if (plan.uses[SUBTASKS] && one_in(is_taken_back ? 2 : 48)) {
		hit(&pool_paths[is_on_actor ? OUTSIDER_SUBMITTED : PIECE_SUBMITTED]);
		wait_for_subtasks(node, node->in_task);
	}
}

static void run_range(void *arg, size_t begin, size_t end)
{
	struct node *node = arg;

	CHECK(begin >= node->first && begin < end && end - node->first <= node->length);
	CHECK(!node->grain || end - begin < 2 * node->grain);
	CHECK(end - begin >= node->grain || end - begin == node->length);
	run_piece(node, begin - node->first, end - node->first);
}

static void run_left(void *node)
{
	run_piece(node, 0, 1);
}

static void run_right(void *node)
{
	run_piece(node, 1, 2);
}

static void make_call(const struct node *parent, bool in_task)
{
	const struct node *outer = waiting.call;
	struct node node = {
		.parent = parent,
		.caller = pthread_self(),
		.depth = parent ? parent->depth + 1 : 0,
		.first = one_in(2) ? 0 : PTRDIFF_MAX - CELLS,
		.grain = roll(5),
		.length = one_in(2) ? 2 : roll(CELLS + 1),
		.in_task = in_task,
	};

	waiting.call = &node;
	if (node.length == 2)
		CHECK_OK(tide_parallel_invoke(pool, run_left, &node, run_right, &node));
	else
		CHECK_OK(tide_parallel_for(pool, node.first, node.first + node.length, node.grain,
					   run_range, &node));
	waiting.call = outer;
	for (size_t i = 0; i < CELLS; i++)
		CHECK_EQ(node.cells[i], i < node.length);
}

void make_a_parallel_call(bool in_task)
{
	make_call(NULL, in_task);
}
