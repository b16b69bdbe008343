/* SPDX-License-Identifier: MIT */
/* A lock orders its holders, and leaves none asleep. */
#include "base/lock.h"
#include "scenario.h"

struct counter {
	struct tide_lock lock;
	int count;
};

/* Long enough, at times, for the others to give up spinning. */
static void count_slowly(struct counter *counter)
{
	for (unsigned int turns = choose(2) * choose(40); turns; turns--)
		sched_yield();
	counter->count++;
}

static void count_under_lock(void *shared)
{
	struct counter *counter = shared;

	tide_lock(&counter->lock);
	count_slowly(counter);
	tide_unlock(&counter->lock);
}

SCENARIO(lock_orders_its_holders, .executions = 5000)
{
	struct counter counter = { 0 };

	TOGETHER(&counter, count_under_lock, count_under_lock, count_under_lock);
	CHECK(counter.count == 3);
}
