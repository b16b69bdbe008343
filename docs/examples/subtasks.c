/* SPDX-License-Identifier: MIT */
/* Count the nodes of a tree, with a subtask for each left branch, on a pool that has one place. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tidepool.h>

#define NODES 1023

struct node {
	struct node *left, *right;
	int size;
};

static struct tide_pool *pool;

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", strerror(-error));
}

static void measure(void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *left;
	struct node *node = arg;

	node->size = 1;
	if (!node->left)
		return; /* a node has two children or none */

	task.fn = measure;
	task.arg = node->left;
	must(tide_spawn(pool, &task, &left));
	measure(node->right);
	must(tide_future_wait(left, TIDE_FOREVER, NULL));
	tide_future_release(left);

	node->size += node->left->size + node->right->size;
}

int main(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	static struct node nodes[NODES];

	for (int i = 0; 2 * i + 2 < NODES; i++)
		nodes[i] = (struct node){ &nodes[2 * i + 1], &nodes[2 * i + 2], 0 };

	config.core_threads = config.max_threads = 1;
	config.queue_capacity = 0;
	must(tide_pool_create(&pool, &config));
	must(tide_submit(pool, measure, nodes));
	must(tide_pool_destroy(pool));

	printf("%d nodes\n", nodes[0].size);
	return EXIT_SUCCESS;
}
