// SPDX-License-Identifier: MIT
/* With no pool, a caller runs its own tasks. */
#include "workloads/recursion.hpp"

namespace
{

struct calls {
	template <class Root> static uint64_t enter(void *, const Root &root)
	{
		return root();
	}

	template <class Child> static void split(void *, unsigned int count, const Child &child)
	{
		for (unsigned int i = 0; i < count; i++)
			child(i);
	}
};

void *create(unsigned int)
{
	return nullptr;
}

void destroy(void *)
{
}

void post(void *, uint64_t *sums, uint64_t seed, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sums[i] += task_work(seed + i);
}

uint64_t submit(void *, size_t count)
{
	uint64_t sum = 0;

	for (uint64_t seed = 1; seed <= count; seed++)
		sum += task_work(seed);
	return sum;
}

using by = recursion<calls>;

} // namespace

const struct runner runner = { create, destroy, post, submit, by::tree, by::skynet, by::queens };
