// SPDX-License-Identifier: MIT
#include <future>
#include <taskflow/taskflow.hpp>
#include <vector>

#include "workloads/recursion.hpp"

static constexpr const char *version = tf::version();

const struct subject subject = { "peer", version,
				 "Executor::async(); a TaskGroup with silent_async() and corun()" };

namespace
{

tf::Executor &executor_of(void *pool)
{
	return *static_cast<tf::Executor *>(pool);
}

struct groups {
	/* Only a worker may make a TaskGroup. */
	template <class Root> static auto enter(void *pool, Root root)
	{
		return executor_of(pool).async(root).get();
	}

	template <class Child> static void split(void *pool, unsigned int count, const Child &child)
	{
		tf::TaskGroup group = executor_of(pool).task_group();

		for (unsigned int i = 0; i < count - 1; i++)
			group.silent_async([&child, i] { child(i); });
		child(count - 1);
		group.corun();
	}
};

void *create(unsigned int threads)
{
	return new tf::Executor(threads);
}

void destroy(void *pool)
{
	delete &executor_of(pool);
}

void post(void *pool, uint64_t *sums, uint64_t seed, size_t count)
{
	groups::enter(pool, [=] {
		tf::TaskGroup group = executor_of(pool).task_group();

		for (size_t i = 0; i < count; i++)
			group.silent_async([sums, seed, i] { sums[i] += task_work(seed + i); });
		group.corun();
	});
}

uint64_t submit(void *pool, size_t count)
{
	std::vector<std::future<uint64_t>> futures;
	uint64_t sum = 0;

	futures.reserve(count);
	for (uint64_t seed = 1; seed <= count; seed++)
		futures.push_back(executor_of(pool).async([seed] { return task_work(seed); }));
	for (auto &future : futures)
		sum += future.get();
	return sum;
}

using by = recursion<groups>;

} // namespace

const struct runner runner = { create, destroy, post, submit, by::tree, by::skynet, by::queens };
