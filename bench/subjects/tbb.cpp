// SPDX-License-Identifier: MIT
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include "subjects/subject.h"

const struct subject subject = {
	"peer", VERSION_OF(TBB_VERSION_MAJOR, TBB_VERSION_MINOR, TBB_VERSION_PATCH),
	"task_arena::enqueue(), which keeps only a rough order; "
	"parallel_for() with the auto, static or simple partitioner; parallel_invoke(); "
	"task_group"
};

const pool_abilities pool_can = []() noexcept {
	pool_abilities can{};

	can.deep_backlog = true;
	return can;
}();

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
