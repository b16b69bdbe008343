// SPDX-License-Identifier: MIT
#include <concurrentqueue/blockingconcurrentqueue.h>

#include "harness/shim.h"
#include "subjects/subject.h"

const struct subject subject = {
	"peer", "",
	"BlockingConcurrentQueue, which is unbounded and keeps no order between producers"
};

resize_fn *const queue_set_capacity = nullptr;

using blocking_queue = moodycamel::BlockingConcurrentQueue<void *>;

void *queue_create(size_t capacity)
{
	return new blocking_queue(capacity);
}

void queue_put(void *queue, void *item)
{
	if (!static_cast<blocking_queue *>(queue)->enqueue(item))
		bench_fail("out of memory");
}

void *queue_take(void *queue)
{
	void *item = nullptr;

	static_cast<blocking_queue *>(queue)->wait_dequeue(item);
	return item;
}

void queue_destroy(void *queue)
{
	delete static_cast<blocking_queue *>(queue);
}
