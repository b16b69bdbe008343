/* SPDX-License-Identifier: MIT */
/* A plugin that uses each kind of object, and cleans up after itself. */
#include <stdatomic.h>
#include <tidepool.h>

#define TASKS 8

static atomic_int runs;

static void put_one(void *queue)
{
	if (tide_queue_put(queue, NULL, TIDE_NOWAIT) == 0)
		runs++;
}

static int use(struct tide_pool *pool, struct tide_group *group, struct tide_queue *queue)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = put_one;
	task.arg = queue;
	task.group = group;
	for (int i = 0; i < TASKS; i++) {
		struct tide_future *future;

		if (tide_submit_task(pool, &task, &future))
			return 1;
		tide_future_release(future);
	}
	/* The refusal touches the library's thread-local storage on the host's thread. */
	return tide_pool_resize(pool, 3, 3, 100) || !tide_pool_resize(pool, 2, 1, 0) ||
	       tide_group_wait(group, TIDE_FOREVER) || runs != TASKS;
}

/* Returns the backend's name, or NULL if anything failed. */
const char *plugin_run(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_group *group = NULL;
	struct tide_queue *queue = NULL;
	struct tide_pool *pool;
	bool failed;

	config.core_threads = 2;
	config.stack_size = 1; /* so that the C library's cache of stacks cannot hide a leak */
	failed = tide_pool_create(&pool, &config) || tide_group_create(&group) ||
		 tide_queue_create(&queue, TASKS) || use(pool, group, queue);
	tide_pool_destroy(pool);
	tide_group_release(group);
	tide_queue_destroy(queue);
	return failed ? NULL : tide_backend();
}
