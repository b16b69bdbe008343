/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <sched.h>

#include "torture.h"

static _Thread_local uint64_t sequence;

uint64_t roll(uint64_t bound)
{
	static _Atomic uint64_t workers;

	if (!sequence)
		sequence = test_options.seed +
			   atomic_fetch_add_explicit(&workers, 1, memory_order_relaxed);
	return random_below(&sequence, bound);
}

bool one_in(uint64_t chances)
{
	return roll(chances) == 0;
}

void dawdle(void)
{
	if (one_in(16))
		sched_yield();
	else if (one_in(64))
		sleep_for((int64_t)roll(TIDE_MS(0.1)));
}

int64_t roll_timeout(bool finite)
{
	if (!finite && one_in(3))
		return TIDE_FOREVER;
	return one_in(2) ? TIDE_NOWAIT : 1 + (int64_t)roll(TIDE_MS(0.1));
}

static int actor_main(void *arg)
{
	struct actor *actor = arg;

	sequence = actor->seed;
	actor->fn(actor->index);
	return 0;
}

void actors_start(struct actor *actors, unsigned int count, void (*fn)(unsigned int index))
{
	for (unsigned int i = 0; i < count; i++) {
		actors[i] = (struct actor){ .fn = fn, .index = i, .seed = roll(UINT64_MAX) };
		call_start(&actors[i].call, actor_main, &actors[i]);
	}
}

void actors_join(struct actor *actors, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		call_join(&actors[i].call);
}

void hit(struct path *path)
{
	atomic_fetch_add_explicit(&path->hits, 1, memory_order_relaxed);
}

static bool all_were_hit(const struct path *paths)
{
	for (; paths->name; paths++)
		if (!paths->hits)
			return false;
	return true;
}

void torture(void (*round)(void), struct path *paths)
{
	int64_t end = now() + TIDE_SEC(test_options.seconds);
	uint64_t rounds = 0;

	do {
		round();
		rounds++;
		test_progress();
	} while (now() < end ||
		 (!all_were_hit(paths) && now() < end + TIDE_SEC(test_options.watchdog)));

	test_note("%10" PRIu64 " rounds", rounds);
	for (const struct path *path = paths; path->name; path++)
		test_note("%10" PRIu64 " %s", path->hits, path->name);
	CHECK(all_were_hit(paths));
}
