/* SPDX-License-Identifier: MIT */
/* Memory follows use. */
#include "shorthand.h"

TEST(a_large_capacity_costs_nothing_until_it_is_filled)
{
	int64_t before = resident();

	pool_open(1, 1, 1000000000);
	CHECK_EQ(stats().queue_remaining, 1000000000);
	CHECK_RESIDENT_LE(before + 256 * KIB);
}

TEST(storage_is_given_back_after_a_shrink)
{
	size_t backlog = ROUNDS(200000);
	int64_t before;

	pool_open(1, 1, backlog);
	occupy(1);
	before = resident();
	submit_many(run, &quick, backlog);
	release_all(&held);
	pool_wait_idle();
	CHECK_OK(tide_pool_resize(pool, 1, 1, 16));
	CHECK_RESIDENT_LE(before + MIB);
	CHECK_EQ(runs(&quick), backlog);
}

/* They take several times what may stay. */
#define KEYS ROUNDS(400000)

static struct tide_future *futures[KEYS];

/*
 * Returns what may be resident afterwards. For a steady load an unbounded pool keeps up to 8 MiB of
 * storage, 4 of jobs and 2 of keys.
 */
static int64_t open_with_many_keys(struct tide_task task, bool with_futures)
{
	int64_t before;

	memset(futures, 0xff, sizeof(futures));
	open_with_busy_worker(TIDE_UNBOUNDED);
	before = resident();
	for (size_t i = 0; i < KEYS; i++) {
		task.key = i + 1;
		CHECK_OK(tide_submit_task(pool, &task, with_futures ? &futures[i] : NULL));
	}
	return before + 16 * MIB;
}

TEST(the_memory_of_keys_goes_back_once_their_group_is_cancelled)
{
	struct tide_group *group = new_group();
	int64_t allowed = open_with_many_keys(TASK(&quick, .group = group), false);

	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], KEYS);
	CHECK_RESIDENT_LE(allowed);
	tide_group_release(group);
}

/* The last to go are then spread over all of the memory. */
TEST(or_once_they_are_cancelled_in_any_order)
{
	int64_t allowed = open_with_many_keys(TASK(&quick, .delay = AGES), true);
	uint64_t seed = test_options.seed;

	for (size_t left = KEYS; left; left--) {
		size_t chosen = random_below(&seed, left);

		withdraw(futures[chosen]);
		futures[chosen] = futures[left - 1];
	}
	CHECK_RESIDENT_LE(allowed);
}

TEST(or_once_they_have_run)
{
	int64_t allowed = open_with_many_keys(task_for(&quick), false);

	finish_all();
	CHECK_EQ(runs(&quick), KEYS);
	await_quiet();
	CHECK_RESIDENT_LE(allowed);
}

TEST(or_once_they_are_abandoned)
{
	int64_t allowed = open_with_many_keys(task_for(&quick), false);

	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], KEYS);
	CHECK_RESIDENT_LE(allowed);
}

static void fill_and_drain(size_t tasks)
{
	occupy(1);
	submit_many(run, &quick, tasks);
	release(&held, 1);
	pool_wait_idle();
}

TEST(steady_submitting_does_not_allocate)
{
	uint64_t allocations;

	pool_open(1, 1, 5000);
	for (int round = 0; round < 10; round++)
		fill_and_drain(5000);
	allocations = memory_fault.calls;
	CHECK_GE(allocations, 1);
	for (int round = 0; round < ROUNDS(100); round++)
		fill_and_drain(5000);
	CHECK_EQ(memory_fault.calls - allocations, 0);
}

TEST(retired_workers_do_not_pile_up)
{
	int64_t before = resident();

	config.keep_alive = 0;
	pool_open(0, 1, 0);
	for (int round = 0; round < ROUNDS(600); round++) {
		run_in_pool(run, &quick);
		AWAIT(stats().threads == 0);
	}
	CHECK_EQ(stats().threads_retired, ROUNDS(600));
	CHECK_RESIDENT_LE(before + MIB);
}

TEST(create_survives_the_failure_of_each_allocation)
{
	uint64_t successes = 0;

	for (;; successes++) {
		struct tide_pool *made = (struct tide_pool *)&config;
		int error;

		fault_arm(&memory_fault, successes);
		error = tide_pool_create(&made, NULL);
		fault_disarm(&memory_fault);
		if (!error) {
			CHECK_OK(tide_pool_destroy(made));
			break;
		}
		CHECK_EQ(error, -ENOMEM);
		CHECK(made == NULL);
	}
	CHECK_GE(successes, 1);
}

TEST(a_submit_without_memory_keeps_nothing)
{
	size_t accepted = 0;
	int error;

	pool_open(1, 1, 10000000);
	occupy(1);
	fault_arm(&memory_fault, 0);
	while (!(error = submit_run(&quick)))
		accepted++;
	CHECK_EQ(error, -ENOMEM);
	CHECK_EQ(stats().queued, accepted);
	CHECK_OK(tide_pool_resize(pool, 1, 1, accepted + 1));
	fault_disarm(&memory_fault);
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	pool_close();
	CHECK_EQ(runs(&quick), accepted + 1);
}

TEST(a_group_that_never_empties_lets_go_of_members_that_have_run)
{
	struct tide_group *group = entered_group();
	int64_t settled = 0;

	pool_open(1, 1, 100);
	for (int round = 0; round < ROUNDS(500); round++) {
		for (int i = 0; i < 100; i++)
			SUBMIT(TASK(&quick, .group = group));
		pool_wait_idle();
		if (round == 10)
			settled = holdings().blocks;
	}
	CHECK_LE(holdings().blocks - settled, 500);
	CHECK_LE(holdings().mapped_bytes, 2 * MIB);
	leave_and_release(group);
}
