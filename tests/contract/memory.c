/* SPDX-License-Identifier: MIT */
/* Memory follows use. */
#include "fixture.h"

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
