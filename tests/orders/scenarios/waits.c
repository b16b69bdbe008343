/* SPDX-License-Identifier: MIT */
/* A wait list loses no wake-up, though the things are provided and looked for with no ordering. */
#include "scenario.h"
#include "sync/waitlist.h"

struct shelf {
	struct tide_waitlist list;
	_Atomic int64_t spin;
	_Atomic bool things[2];
	_Atomic int providers;
	bool signs_off;
};

static void init_shelf(struct shelf *shelf)
{
	*shelf = (struct shelf){ .spin = choose(2) ? 0 : TIDE_NOWAIT, .signs_off = choose(2) };
	tide_waitlist_init(&shelf->list, choose(2) ? TIDE_WAKE_NEWEST : TIDE_WAKE_OLDEST,
			   &shelf->spin);
}

static _Atomic bool *thing_on(struct shelf *shelf)
{
	for (int i = 0; i < 2; i++) {
		if (atomic_load_explicit(&shelf->things[i], memory_order_relaxed))
			return &shelf->things[i];
	}
	return NULL;
}

static void provide(void *shared)
{
	struct shelf *shelf = shared;
	int own = atomic_fetch_add_explicit(&shelf->providers, 1, memory_order_relaxed);

	atomic_store_explicit(&shelf->things[own], true, memory_order_relaxed);
	if (shelf->signs_off)
		tide_waitlist_signal_and_leave(&shelf->list, 1, true);
	else
		tide_waitlist_signal(&shelf->list);
}

static int64_t until_thing(void *shelf)
{
	return thing_on(shelf) ? 0 : TIDE_FOREVER;
}

static void take(void *shared)
{
	struct shelf *shelf = shared;
	_Atomic bool *thing;

	do {
		tide_waitlist_wait(&shelf->list, until_thing, shelf, NULL);
		thing = thing_on(shelf);
	} while (!thing || !atomic_exchange_explicit(thing, false, memory_order_relaxed));
	if (tide_waitlist_needs_signal(&shelf->list) && thing_on(shelf))
		tide_waitlist_wake_one(&shelf->list);
}

SCENARIO(waiter_is_woken, .executions = 3000)
{
	struct shelf shelf;

	init_shelf(&shelf);
	TOGETHER(&shelf, provide, take);
}

SCENARIO(waiters_relay, .executions = 10000)
{
	struct shelf shelf;

	init_shelf(&shelf);
	TOGETHER(&shelf, provide, provide, take, take);
}

static bool obtain_nothing(void *context, void *arg)
{
	(void)context;
	(void)arg;
	return false;
}

static void hold_the_lock(void *shared)
{
	struct shelf *shelf = shared;

	for (int i = 0; i < 3; i++)
		CHECK(!tide_waitlist_grant(&shelf->list,
					   &(struct tide_filter){ obtain_nothing, NULL }));
}

static void provide_to_a_sleeper(void *shared)
{
	struct shelf *shelf = shared;

	while (!tide_waitlist_has_sleepers(&shelf->list))
		sched_yield();
	TOGETHER(shelf, provide, hold_the_lock);
}

SCENARIO(wake_up_is_left_to_the_holder_of_the_lock, .executions = 5000)
{
	struct shelf shelf;

	init_shelf(&shelf);
	TOGETHER(&shelf, take, provide_to_a_sleeper);
}

static bool is_never_over(void *unused)
{
	(void)unused;
	return false;
}

static void await_alert(void *shared)
{
	struct shelf *shelf = shared;
	uint32_t seen = 0;

	CHECK(tide_waitlist_await(&shelf->list, is_never_over, NULL, TIDE_FOREVER, &seen) ==
	      -EAGAIN);
	CHECK(seen == 1 && thing_on(shelf));
}

static void alert(void *shared)
{
	struct shelf *shelf = shared;

	atomic_store_explicit(&shelf->things[0], true, memory_order_relaxed);
	tide_waitlist_alert(&shelf->list);
}

SCENARIO(alert_reaches_every_sleeper, .executions = 3000)
{
	struct shelf shelf;

	init_shelf(&shelf);
	TOGETHER(&shelf, alert, await_alert, await_alert);
}
