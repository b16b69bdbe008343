// SPDX-License-Identifier: MIT
#include <tidepool.h>

#include "harness/shim.h"
#include "subjects/subject.h"

void *queue_create(size_t capacity)
{
	struct tide_queue *queue;

	bench_check(tide_queue_create(&queue, capacity), "tide_queue_create");
	return queue;
}

void queue_put(void *queue, void *item)
{
	int error = tide_queue_put(queue, item, TIDE_FOREVER);

	if (error)
		bench_check(error, "tide_queue_put");
}

void *queue_take(void *queue)
{
	void *item;
	int error = tide_queue_take(queue, &item, TIDE_FOREVER);

	if (error)
		bench_check(error, "tide_queue_take");
	return item;
}

void queue_destroy(void *queue)
{
	tide_queue_destroy(queue);
}

static void set_capacity(void *queue, size_t capacity)
{
	bench_check(tide_queue_resize(queue, capacity), "tide_queue_resize");
}

resize_fn *const queue_set_capacity = set_capacity;
