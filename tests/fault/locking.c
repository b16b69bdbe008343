/* SPDX-License-Identifier: MIT */
/* A thread is frozen while it holds a lock: who waits for it, and how. */
#include <sched.h>

/* The library that this is linked with keeps track of locks. */
#define TIDE_RACES
#include "base/lock.h"
#include "fixture.h"
#include "races.h"

static int trade_refusal_for_discard(void *capacity)
{
	struct tide_config changed = config;

	changed.overflow = TIDE_DISCARD;
	changed.queue_capacity = *(size_t *)capacity;
	return tide_pool_configure(pool, &changed, TIDE_SET_OVERFLOW | TIDE_SET_QUEUE_CAPACITY);
}

/* Two of two places are held, and the changer holds the pool's lock. */
static void open_in_mid_change(struct call *changer, size_t *capacity)
{
	pool_open_full(1, 1);
	await_quiet();
	call_start_frozen(race_named("policy: new policy, old limit"), changer,
			  trade_refusal_for_discard, capacity);
}

TEST(a_refusal_does_not_wait_for_a_change_nor_see_half_of_it)
{
	struct call changer;

	open_in_mid_change(&changer, &(size_t){ 2 });
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	thaw();
	CHECK_OK(call_join(&changer));
	submit_many(run, &quick, 2);
	CHECK_EQ(quick.reported[TIDE_DISCARDED], 1);
}

TEST(a_refusal_does_not_wait_for_a_worker_that_is_leaving)
{
	pool_open_full(2, 0);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	race_freeze(race_named("retire: offered to leave"));
	release(&held, 1);
	await_frozen();
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	thaw();
}

/* The second change writes over the policy that the submit is reading. */
TEST(a_policy_that_changes_while_it_is_read_is_read_again)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	config.block_timeout = TIDE_NOWAIT;
	pool_open_full(1, 0);
	call_start_frozen(race_named("policy: half read"), &submitter, submit_run, &quick);
	config.overflow = TIDE_DISCARD;
	config.block_timeout = 1;
	for (int change = 0; change < 2; change++)
		CHECK_OK(tide_pool_configure(pool, &config,
					     TIDE_SET_OVERFLOW | TIDE_SET_BLOCK_TIMEOUT));
	thaw();
	CHECK_OK(call_join(&submitter));
	CHECK_EQ(quick.reported[TIDE_DISCARDED], 1);
}

static cpu_set_t allowed;

/* Confine the caller to the @n'th of the CPUs that it had at first. */
static void pin_to(int n)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && n-- == 0)
			CPU_SET(cpu, &one);
	CHECK_OK(sched_setaffinity(0, sizeof(one), &one));
}

static int read_state(void *unused)
{
	(void)unused;
	return (int)stats().state;
}

static int read_state_on_second_cpu(void *unused)
{
	pin_to(1);
	return read_state(unused);
}

/* Two threads in turn lose the pool's lock. */
static uint64_t spins_with(int (*second_loser)(void *unused))
{
	struct race *spin = race_named("spin: for a rival");
	struct call changer, losers[2];
	uint64_t before, spins;

	open_in_mid_change(&changer, &(size_t){ 1 });
	before = spin->arrivals;
	call_start_blocked(&losers[0], read_state, NULL);
	call_start_blocked(&losers[1], second_loser, NULL);
	spins = spin->arrivals - before;
	thaw();
	CHECK_OK(call_join(&changer));
	calls_join(losers, 2, TIDE_RUNNING);
	return spins;
}

static bool has_several_cpus(void)
{
	CHECK_OK(sched_getaffinity(0, sizeof(allowed), &allowed));
	return CPU_COUNT(&allowed) > 1;
}

TEST(on_one_cpu_a_loser_sleeps_at_once)
{
	has_several_cpus();
	pin_to(0);
	CHECK_EQ(spins_with(read_state), 0);
}

TEST(on_several_it_spins_first)
{
	CHECK_EQ(spins_with(read_state) > 0, has_several_cpus());
}

TEST(and_so_do_losers_that_are_pinned_apart)
{
	bool several = has_several_cpus();

	pin_to(0);
	CHECK_EQ(spins_with(several ? read_state_on_second_cpu : read_state) > 0, several);
}

static struct tide_lock lock;

/* As a loser does, but with no timeout, which would hide a missing wake-up. */
static int sleep_until_unlocked(void *unused)
{
	(void)unused;
	lock.is_held = TIDE_HELD_AND_AWAITED;
	lock.wake_wanted = true;
	while (lock.is_held)
		tide_futex_wait(&lock.is_held, TIDE_HELD_AND_AWAITED, TIDE_FOREVER);
	return 0;
}

TEST(an_unlock_wakes_a_sleeper)
{
	struct call sleeper;

	tide_lock(&lock);
	call_start_blocked(&sleeper, sleep_until_unlocked, NULL);
	tide_unlock(&lock);
	CHECK_OK(call_join(&sleeper));
}

static int take_lock(void *unused)
{
	(void)unused;
	tide_lock(&lock);
	return 0;
}

TEST(a_sleeper_that_the_unlock_misses_gets_the_lock_all_the_same)
{
	struct call sleeper;

	tide_lock(&lock);
	call_start_blocked(&sleeper, take_lock, NULL);
	lock.is_held = false;
	await_quiet();
	CHECK(sleeper.returned);
	CHECK_OK(call_join(&sleeper));
	CHECK(lock.is_held);
}

/* If it did, it would lose a millisecond. */
TEST(a_loser_does_not_go_to_sleep_after_an_unlock_that_has_missed_it)
{
	struct call loser;

	tide_lock(&lock);
	call_start_frozen(race_named("lock: about to sleep"), &loser, take_lock, NULL);
	lock.is_held = false;
	thaw();
	await_quiet();
	CHECK(loser.returned);
	CHECK_OK(call_join(&loser));
}
