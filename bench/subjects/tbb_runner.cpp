// SPDX-License-Identifier: MIT
/* oneTBB's task_group, in the arena that each calling thread has by default. It has no futures. */
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include "workloads/recursion.hpp"

namespace
{

struct groups {
	template <class Root> static uint64_t enter(void *, const Root &root)
	{
		return root();
	}

	template <class Child> static void split(void *, unsigned int count, const Child &child)
	{
		tbb::task_group group;

		for (unsigned int i = 0; i < count - 1; i++)
			group.run([&child, i] { child(i); });
		group.run_and_wait([&] { child(count - 1); });
	}
};

/* The limit counts a caller, which runs tasks while it waits. */
void *create(unsigned int threads)
{
	return new tbb::global_control(tbb::global_control::max_allowed_parallelism, threads);
}

void destroy(void *limit)
{
	tbb::task_scheduler_handle scheduler{ tbb::attach{} };

	delete static_cast<tbb::global_control *>(limit);
	tbb::finalize(scheduler, std::nothrow);
}

void post(void *, uint64_t *sums, uint64_t seed, size_t count)
{
	tbb::task_group group;

	for (size_t i = 0; i < count; i++)
		group.run([sums, seed, i] { sums[i] += task_work(seed + i); });
	group.wait();
}

using by = recursion<groups>;

} // namespace

const struct runner runner = { create, destroy, post, nullptr, by::tree, by::skynet, by::queens };
