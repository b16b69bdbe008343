// SPDX-License-Identifier: MIT
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include "subjects/subject.h"

const struct subject subject = {
	"peer", VERSION_OF(TBB_VERSION_MAJOR, TBB_VERSION_MINOR, TBB_VERSION_PATCH),
	"task_arena::enqueue(), which keeps only a rough order; concurrent_bounded_queue; "
	"parallel_for() with the auto, static or simple partitioner; parallel_invoke(); "
	"task_group"
};

const pool_abilities pool_can = []() noexcept {
	pool_abilities can{};

	can.nested = can.deep_backlog = true;
	return can;
}();

/* set_capacity() is not safe while the queue is in use. */
resize_fn *const queue_set_capacity = nullptr;

namespace
{

/* The limit counts the main thread, for which the arena keeps no slot. */
struct arena_pool {
	tbb::global_control limit;
	tbb::task_arena arena;

	explicit arena_pool(unsigned int workers)
		: limit(tbb::global_control::max_allowed_parallelism, workers + 1),
		  arena(static_cast<int>(workers), 0)
	{
	}
};

using bounded_queue = tbb::concurrent_bounded_queue<void *>;

} // namespace

void *pool_create(const pool_settings *settings)
{
	return new arena_pool(settings->workers);
}

void pool_submit(void *pool, void *token)
{
	static_cast<arena_pool *>(pool)->arena.enqueue([token] { task_run(token); });
}

void pool_destroy(void *pool)
{
	tbb::task_scheduler_handle scheduler{ tbb::attach{} };

	delete static_cast<arena_pool *>(pool);
	/* Joins the workers, and lets the next pool have another hard limit on their number. */
	tbb::finalize(scheduler, std::nothrow);
}

void *queue_create(size_t capacity)
{
	auto *queue = new bounded_queue;

	queue->set_capacity(static_cast<std::ptrdiff_t>(capacity));
	return queue;
}

void queue_put(void *queue, void *item)
{
	static_cast<bounded_queue *>(queue)->push(item);
}

void *queue_take(void *queue)
{
	void *item = nullptr;

	static_cast<bounded_queue *>(queue)->pop(item);
	return item;
}

void queue_destroy(void *queue)
{
	delete static_cast<bounded_queue *>(queue);
}
