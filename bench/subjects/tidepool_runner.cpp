// SPDX-License-Identifier: MIT
/* Groups, futures and scopes, on a tide::pool. */
#include "subjects/tidepool_runner.h"

#include <tidepool.hpp>
#include <vector>

#include "workloads/recursion.hpp"

namespace
{

tide::pool &pool_of(void *pool)
{
	return *static_cast<tide::pool *>(pool);
}

struct scopes {
	template <class Root> static uint64_t enter(void *pool, const Root &root)
	{
		return pool_of(pool).submit(root).get();
	}

	template <class Child> static void split(void *pool, unsigned int count, const Child &child)
	{
		tide::scope tasks(pool_of(pool));

		for (unsigned int i = 0; i < count - 1; i++)
			tasks.spawn([&child, i] { child(i); });
		child(count - 1);
		tasks.wait();
	}
};

/* For the tree alone, which always splits in two. */
struct forks {
	template <class Root> static uint64_t enter(void *, const Root &root)
	{
		return root();
	}

	template <class Child> static void split(void *pool, unsigned int, const Child &child)
	{
		pool_of(pool).parallel_invoke([&] { child(0); }, [&] { child(1); });
	}
};

void *create(unsigned int threads)
{
	return new tide::pool(threads);
}

void destroy(void *pool)
{
	delete &pool_of(pool);
}

void post(void *pool, uint64_t *sums, uint64_t seed, size_t count)
{
	tide::group batch;

	for (size_t i = 0; i < count; i++)
		pool_of(pool).post(tide::options().in(batch),
				   [sums, seed, i] { sums[i] += task_work(seed + i); });
	batch.wait();
}

uint64_t submit(void *pool, size_t count)
{
	std::vector<tide::future<uint64_t>> futures;
	uint64_t sum = 0;

	futures.reserve(count);
	for (uint64_t seed = 1; seed <= count; seed++)
		futures.push_back(pool_of(pool).submit([seed] { return task_work(seed); }));
	for (auto &future : futures)
		sum += future.get();
	return sum;
}

using by = recursion<scopes>;

} // namespace

const struct runner runner = { create, destroy, post, submit, by::tree, by::skynet, by::queens };

uint64_t tree_by_forks(void *pool, size_t levels)
{
	return recursion<forks>::tree(pool, levels);
}

void post_by_scope(void *pool, uint64_t *sums, uint64_t seed, size_t count)
{
	tide::scope batch(pool_of(pool));

	for (size_t i = 0; i < count; i++)
		batch.spawn([sums, seed, i] { sums[i] += task_work(seed + i); });
	batch.wait();
}
