/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "faults.h"
#include "process.h"
#include "races.h"
#include "torture.h"

/* What the C library's arenas and its cache of stacks may come to hold, however long the run. */
#define RESIDENT_SLACK (8 * MIB)

/* They have filled by the middle of a run of so many rounds, so the second half adds little. */
#define SETTLING_ROUNDS 2000
#define SETTLED_SLACK MIB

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
	tally(&path->hits, 1);
}

/* Delays everywhere would cancel out, so a round dwells on a few points. */
static void roll_mischief(void)
{
	uint64_t elsewhere = one_in(2) ? 0 : 200;

	for_each_race(race) race->delay_one_in = one_in(16) ? 1U << roll(6) : elsewhere;
	early_wake_one_in = one_in(4) ? 2 + roll(8) : 0;
}

/* Some take a second CPU, a tide_queue, or a store that can be caught in mid-operation at will. */
static bool is_out_of_reach(const struct race *race)
{
	cpu_set_t cpus;

	if (strstr(race->name, "queue:"))
		return true;
	if (strstr(race->name, "search") || strstr(race->name, "spin:"))
		return sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) < 2;
	return strstr(race->name, "must retry") && strcmp(tide_backend(), "ck_ring") != 0;
}

/* The points of spawns are left to the case that spawns. */
static bool is_to_meet(const struct ordeal *ordeal, const struct race *race)
{
	if (ordeal->meets_races_of)
		return strstr(race->name, ordeal->meets_races_of);
	return ordeal->meets_every_race && !strstr(race->name, "spawn");
}

/* The name of a path that has yet to be hit, or NULL. */
static const char *first_missed(const struct ordeal *ordeal)
{
	for (const struct path *path = ordeal->paths; path->name; path++)
		if (!path->hits && !path->optional)
			return path->name;
	for_each_race(race)
	{
		if (is_to_meet(ordeal, race) && !race->arrivals && !is_out_of_reach(race))
			return race->name;
	}
	return NULL;
}

static void note_counts(const struct ordeal *ordeal)
{
	for (const struct path *path = ordeal->paths; path->name; path++)
		test_note("%12" PRIu64 " %s", path->hits, path->name);
	if (race_count)
		test_note("%12" PRIu64 " spurious wake-ups", early_wakes);
	for_each_race(race)
	{
		if (race->arrivals)
			test_note("%12" PRIu64 " at \"%s\", %" PRIu64 " delayed", race->arrivals,
				  race->name, race->delays);
	}
}

static void roll_headroom(void)
{
	race_headroom = 1 + roll(UINT64_C(1) << roll(12));
}

static void play_alone(const struct ordeal *ordeal)
{
	struct holdings before = holdings();

	roll_headroom();
	ordeal->round();
	check_nothing_leaked(before);
}

static void play_rounds(const struct ordeal *ordeal)
{
	int64_t span = TIDE_SEC(test_options.seconds), start = now();
	int64_t patience = span + TIDE_SEC(test_options.watchdog);
	int64_t ceiling = resident() + RESIDENT_SLACK, peaks[2] = { 0 };
	uint64_t rounds = 0;

	do {
		int64_t *peak = &peaks[now() - start > span / 2], used;

		roll_mischief();
		if (ordeal->open)
			ordeal->round();
		else
			play_alone(ordeal);
		used = resident();
		*peak = used > *peak ? used : *peak;
		if (!SANITIZED)
			CHECK_LE(used, ceiling);
		rounds++;
		test_progress();
	} while (now() - start < (first_missed(ordeal) ? patience : span));

	test_note("%12" PRIu64 " rounds", rounds);
	test_note("%12" PRId64 " KiB resident at most in the first half, %" PRId64 " in the second",
		  peaks[0] / KIB, peaks[1] / KIB);
	if (!SANITIZED && rounds >= SETTLING_ROUNDS)
		CHECK_LE(peaks[1], peaks[0] + SETTLED_SLACK);
}

void torture(const struct ordeal *ordeal)
{
	struct holdings before = holdings();

	roll_headroom();
	if (ordeal->open)
		ordeal->open();
	play_rounds(ordeal);
	if (ordeal->open)
		ordeal->close();
	check_nothing_leaked(before);
	note_counts(ordeal);
	if (first_missed(ordeal))
		test_fail(__FILE__, __LINE__, "never hit: %s", first_missed(ordeal));
}
