/* SPDX-License-Identifier: MIT */
/* What spawns cost in memory and in stack. */
#include "spawner.h"

TEST(a_pool_that_never_spawns_pays_nothing)
{
	struct holdings before;
	uint64_t allocations;

	pool_open(1, 1, 16);
	run_in_pool(run, &quick);
	before = holdings();
	allocations = memory_fault.calls;
	for (int i = 0; i < 10; i++)
		run_in_pool(run, &quick);
	await_quiet();
	CHECK_EQ(memory_fault.calls, allocations);
	CHECK_EQ(holdings().threads, before.threads);
	CHECK_EQ(take_census("tide").threads, 1);

	/* What spawns need was not there yet. */
	run_tree(2);
	CHECK_GE(memory_fault.calls, allocations + 1);
}

TEST(an_idle_pool_that_has_spawned_never_wakes)
{
	struct census before;

	pool_open(2, 2, 0);
	run_tree(10);
	await_quiet();
	before = take_census("tide");
	sleep_for(5 * BRIEF); /* longer than a spawn may lie buried */
	CHECK_EQ(take_census("tide").switches, before.switches);
	CHECK_LE(before.threads, 2);
}

static void check_steady(void (*load)(void))
{
	uint64_t allocations;

	pool_open(1, 1, 0);
	for (int round = 0; round < 50; round++)
		load();
	allocations = memory_fault.calls;
	for (int round = 0; round < ROUNDS(200); round++)
		load();
	CHECK_EQ(memory_fault.calls - allocations, 0);
}

static void plant(void *unused)
{
	(void)unused;
	run_tree(8);
}

static void small_tree(void)
{
	run_in_pool(plant, NULL);
}

TEST(trees_allocate_nothing)
{
	check_steady(small_tree);
}

static void small_fan(void)
{
	static char bytes[96];

	spawner_start();
	for (size_t i = 0; i < 20; i++) {
		order_spawn(BARE(.fn = nothing, .arg = bytes, .arg_size = i % 2 * sizeof(bytes)));
		tide_future_release(order_future(TASK(&quick, .key = i % 3)));
	}
	spawner_stop();
	pool_wait_idle();
}

TEST_BOTH_SIDES(fans_with_futures_keys_and_copies_allocate_nothing)
{
	check_steady(small_fan);
}

static int64_t ceiling;
static _Atomic uint64_t leaves;

/* Nobody waits, so only the order of the takes keeps it narrow. */
static void branch(void *arg)
{
	static _Thread_local unsigned int own_leaves;
	uintptr_t levels = (uintptr_t)arg;

	if (levels > 1) {
		SPAWN(BARE(.fn = branch, .arg = (void *)(levels - 1)));
		SPAWN(BARE(.fn = branch, .arg = (void *)(levels - 1)));
	} else if (own_leaves++ % 65536 == 0) {
		tally(&leaves, 1);
		CHECK_RESIDENT_LE(ceiling);
	}
}

TEST(a_tree_of_four_million_needs_a_few_megabytes)
{
	uintptr_t levels = SANITIZED ? 14 : 22;

	pool_open(2, 2, 0);
	ceiling = resident() + 4 * MIB;
	run_in_pool(branch, (void *)levels);
	CHECK_EQ(stats().completed, (UINT64_C(1) << levels) - 1);
	CHECK_GE(leaves, 1);
}

#define WIDE (SANITIZED ? 20000 : 1000000)

static void fan_out(void *unused)
{
	(void)unused;
	for (int i = 0; i < WIDE; i++)
		SPAWN(BARE(.fn = nothing));
	CHECK_EQ(stats().queued, WIDE);
}

TEST_BOTH_SIDES(memory_goes_back_after_a_fan_out_of_a_million)
{
	int64_t before;

	pool_open(1, 1, 0);
	before = resident();
	if (from_outside) {
		occupy(1);
		fan_out(NULL);
		finish_all();
	} else {
		run_in_pool(fan_out, NULL);
	}
	await_quiet();
	CHECK_EQ(stats().completed, WIDE + 1);
	CHECK_RESIDENT_LE(before + 8 * MIB);
}

static void spawn_and_cancel(void *unused)
{
	int64_t before = resident();

	(void)unused;
	for (int i = 0; i < ROUNDS(200000); i++)
		withdraw(spawned(task_for(&quick)));
	CHECK_RESIDENT_LE(before + 4 * MIB);
}

TEST(cancelled_spawns_do_not_pile_up)
{
	pool_open(1, 1, 0);
	run_in_pool(spawn_and_cancel, NULL);
	occupy(1);
	spawn_and_cancel(NULL);
}

#define LINKS ROUNDS(100000)

static unsigned int links;

/* True until the chain is long enough. Each link must be about as deep in the stack as the first. */
static bool add_link(void)
{
	static intptr_t first;
	intptr_t frame = (intptr_t)__builtin_frame_address(0);

	if (!first)
		first = frame;
	CHECK_LE(first - frame, 4 * KIB);
	return ++links < LINKS;
}

static void continue_by_task(void *group)
{
	if (add_link())
		SPAWN(BARE(.fn = continue_by_task, .arg = group, .group = group));
}

static void continue_by_done(void *group, enum tide_outcome outcome)
{
	(void)outcome;
	if (add_link())
		SPAWN(BARE(.fn = nothing, .arg = group, .done = continue_by_done, .group = group));
}

static void check_chain(tide_fn *first, void *arg)
{
	pool_open(1, 1, 0);
	run_in_pool(first, arg);
	CHECK_EQ(links, LINKS);
}

TEST(a_chain_of_continuations_nests_nothing)
{
	check_chain(continue_by_task, NULL);
}

static void wait_for_chain(void *first)
{
	struct tide_task *task = first;

	task->arg = task->group = new_group();
	SPAWN(*task);
	CHECK_OK(tide_group_wait(task->group, TIDE_FOREVER));
	tide_group_release(task->group);
}

TEST(nor_does_one_that_a_worker_waits_for)
{
	check_chain(wait_for_chain, &BARE(.fn = continue_by_task));
}

TEST(nor_does_a_chain_of_callbacks)
{
	check_chain(wait_for_chain, &BARE(.fn = nothing, .done = continue_by_done));
}

static void cancel_own_group(void *group)
{
	CHECK_OK(tide_group_cancel(group));
}

TEST(nor_do_callbacks_that_retry_in_a_cancelled_group)
{
	check_chain(wait_for_chain, &BARE(.fn = cancel_own_group, .done = continue_by_done));
	CHECK_EQ(stats().cancelled, LINKS - 1);
}

static void abandon(void *unused)
{
	(void)unused;
	shut_down(TIDE_ABANDON);
}

TEST(nor_do_callbacks_that_retry_in_an_abandon)
{
	pool_open(1, 1, 0);
	SPAWN(BARE(.fn = abandon, .done = continue_by_done));
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(stats().abandoned, LINKS - 1);
}

static void continue_after_delay(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	(void)outcome;
	if (add_link())
		SPAWN(BARE(.fn = nothing, .done = continue_after_delay, .delay = TIDE_SEC(3600),
			   .key = 1));
}

static void drain(void *unused)
{
	(void)unused;
	shut_down(TIDE_DRAIN);
}

TEST(nor_do_delayed_retries_in_a_drain)
{
	pool_open(1, 1, 0);
	SPAWN(BARE(.fn = drain, .done = continue_after_delay));
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(stats().abandoned, LINKS - 1);
}
