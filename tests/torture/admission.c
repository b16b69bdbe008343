/* SPDX-License-Identifier: MIT */
/*
 * A pool with just one place for each actor, which holds one task at a time. However the places are
 * split between threads and queue, and whatever starts or retires, no submit may be refused.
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

static void resplit(void)
{
	unsigned int threads = 1 + (unsigned int)roll(ACTORS);

	CHECK_OK(
		tide_pool_resize(pool, (unsigned int)roll(threads + 1), threads, ACTORS - threads));
}

static void act(unsigned int actor)
{
	(void)actor;
	for (int step = 0; step < 200; step++) {
		struct tide_future *future = future_of(task_for(&quick));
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
