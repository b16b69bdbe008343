/* SPDX-License-Identifier: MIT */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "races.h"
#include "threads.h"

#define RACES_MAX 256
#define LONGEST_DELAY 200000

struct race races[RACES_MAX];
size_t race_count;
uint64_t race_headroom;
_Atomic uint64_t early_wake_one_in, early_wakes;
void (*_Atomic race_visitor)(void);

/* Weak, since the linker makes no section for a library that has no points. */
extern struct race_site *sites_start[] __asm__("__start_race_sites") __attribute__((weak));
extern struct race_site *sites_end[] __asm__("__stop_race_sites") __attribute__((weak));

/* By thread id, which shares a word with the point so that a collision shows. Relaxed. */
static _Atomic uint64_t trails[4096];

static _Thread_local pid_t self;
static _Thread_local uint64_t sequence;

static struct latch frozen, thawed;

static struct race *race_for(const char *name)
{
	for_each_race(race)
	{
		if (!strcmp(race->name, name))
			return race;
	}
	CHECK_LE(race_count + 1, RACES_MAX);
	races[race_count].name = name;
	return &races[race_count++];
}

struct race *race_named(const char *name)
{
	size_t known = race_count;
	struct race *race = race_for(name);

	CHECK_EQ(race_count, known);
	return race;
}

__attribute__((constructor)) static void gather_sites(void)
{
	for (struct race_site **site = sites_start; site != sites_end; site++)
		(*site)->race = race_for((*site)->name);
}

static uint64_t self_id(void)
{
	if (!self) {
		self = gettid();
		sequence = test_options.seed + (uint64_t)self;
	}
	return (uint64_t)self;
}

static bool happens(_Atomic uint64_t *one_in)
{
	uint64_t chances = peek(one_in);

	return chances && self_id() && !random_below(&sequence, chances);
}

/* A spin lets in a thread on another CPU, a yield one on this CPU, and a sleep many. */
static void delay(void)
{
	int64_t span = (int64_t)random_below(&sequence, LONGEST_DELAY);

	switch (random_below(&sequence, 3)) {
	case 0:
		for (int64_t end = now() + span / 20; now() < end;)
			;
		break;
	case 1:
		sched_yield();
		break;
	default:
		sleep_for(span);
	}
}

void race_visit(void)
{
	void (*visitor)(void) = atomic_load_explicit(&race_visitor, memory_order_relaxed);

	if (visitor)
		visitor();
}

void race_arrive(struct race *race)
{
	uint64_t id = self_id(), spared = peek(&race->freeze_all_but);
	void (*on_arrival)(void) = atomic_load_explicit(&race->on_arrival, memory_order_relaxed);

	atomic_store_explicit(&trails[id % ARRAY_SIZE(trails)],
			      id * RACES_MAX + (uint64_t)(race - races), memory_order_relaxed);
	tally(&race->arrivals, 1);
	race_visit();
	if (on_arrival)
		on_arrival();
	if (spared && spared != id && atomic_exchange(&race->freeze_all_but, 0))
		freeze();
	if (happens(&race->delay_one_in)) {
		tally(&race->delays, 1);
		delay();
	}
}

bool race_wakes_early(void)
{
	if (!happens(&early_wake_one_in))
		return false;
	tally(&early_wakes, 1);
	return true;
}

const char *race_last_of(pid_t thread)
{
	uint64_t id = (uint64_t)thread, trail = peek(&trails[id % ARRAY_SIZE(trails)]);

	return trail / RACES_MAX == id ? races[trail % RACES_MAX].name : NULL;
}

void race_freeze(struct race *race)
{
	race->freeze_all_but = self_id();
}

void call_start_frozen(struct race *race, struct call *call, int (*fn)(void *arg), void *arg)
{
	race_freeze(race);
	call_start(call, fn, arg);
	await_frozen();
}

void freeze(void)
{
	int saved = errno;

	latch_wait(&thawed, latch_add(&frozen, 1));
	errno = saved;
}

void await_frozen(void)
{
	latch_wait(&frozen, thawed.count + 1);
}

void thaw(void)
{
	latch_add(&thawed, 1);
}
