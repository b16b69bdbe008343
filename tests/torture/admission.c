/* SPDX-License-Identifier: MIT */
/*
 * A pool with just one place for each actor, which holds one task at a time. However the places are
 * split between threads, queue and reserve, and whatever starts, retires or is parked, no submit may
 * be refused.
 */
#include "futures.h"
#include "torture.h"

#define ACTORS 6

enum {
	CANCELLED,
	RETIRED,
	PATHS
};

static struct path paths[PATHS + 1] = {
	[CANCELLED] = { .name = "tasks cancelled" },
	[RETIRED] = { .name = "workers retired" },
};

/* Of the round: whether tasks may be parked, and whether all are of high priority. */
static bool parking, urgent;

static void resplit(void)
{
	struct tide_config split = TIDE_CONFIG_INIT;

	split.max_threads = 1 + (unsigned int)roll(ACTORS);
	split.core_threads = (unsigned int)roll(split.max_threads + 1);
	split.high_reserve = urgent ? roll(ACTORS - split.max_threads + 1) : 0;
	split.queue_capacity = ACTORS - split.max_threads - split.high_reserve;
	CHECK_OK(tide_pool_configure(pool, &split,
				     TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS |
					     TIDE_SET_QUEUE_CAPACITY | TIDE_SET_HIGH_RESERVE));
}

static struct tide_task roll_quick_task(void)
{
	struct tide_task task = task_for(&quick);

	task.priority = urgent ? TIDE_PRIORITY_HIGH : TIDE_PRIORITY_NORMAL;
	task.key = parking ? roll(3) : 0;
	task.delay = parking && one_in(8) ? (int64_t)roll(TIDE_MS(0.05)) : 0;
	return task;
}

static void act(unsigned int actor)
{
	(void)actor;
	for (int step = 0; step < 200; step++) {
		struct tide_future *future = future_of(roll_quick_task());
		bool cancelled;

		if (one_in(4))
			resplit();
		if (one_in(32))
			CHECK_OK(tide_pool_trim(pool));
		cancelled = one_in(4) && tide_future_cancel(future) == 0;
		if (cancelled)
			hit(&paths[CANCELLED]);
		CHECK_EQ(take_outcome(future), cancelled ? TIDE_CANCELLED : TIDE_COMPLETED);
		dawdle();
	}
}

static void play_round(void)
{
	struct actor actors[ACTORS];

	parking = one_in(3);
	urgent = one_in(3);
	config.growth = (uint32_t)roll(TIDE_THREADS_FIRST + 1);
	config.keep_alive = (int64_t)roll(3) * TIDE_MS(0.05);
	pool_open(1, 1, ACTORS - 1);
	actors_start(actors, ACTORS, act);
	actors_join(actors, ACTORS);
	paths[RETIRED].hits += stats().threads_retired;
	pool_close();
}

TEST(what_fits_is_never_refused)
{
	torture(&(struct ordeal){ .round = play_round, .paths = paths });
}
