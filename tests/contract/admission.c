/* SPDX-License-Identifier: MIT */
/* A pool overflows if and only if it holds max_threads + queue_capacity tasks. */
#include "fixture.h"

static void check_holds_exactly(unsigned int core, unsigned int max, size_t capacity)
{
	struct job job = { 0 };

	pool_open(core, max, capacity);
	submit_many(hold, &job, max + capacity);
	CHECK_EQ(submit_hold(&job), -EAGAIN);
	release_all(&job);
	pool_close();
	CHECK_EQ(runs(&job), max + capacity);
}

TEST(no_capacity_is_rounded)
{
	static const size_t capacities[] = { 0, 1, 2, 3, 6, 63, 64, 65, 1000, 1023, 1024, 70001 };

	for (size_t i = 0; i < ARRAY_SIZE(capacities); i++) {
		for (config.growth = 0; config.growth <= TIDE_THREADS_FIRST; config.growth++) {
			check_holds_exactly(1, 1, capacities[i]);
			check_holds_exactly(0, 3, capacities[i]);
		}
	}
}

TEST(fifteen_fit_and_one_call_makes_ten_run)
{
	pool_open(2, 5, 10);
	submit_many(hold, &held, 15);
	CHECK_EQ(submit_hold(&held), -EAGAIN);
	await_quiet();
	CHECK_EQ(runs(&held), 5);

	CHECK_OK(tide_pool_resize(pool, 10, 10, 100));
	await_quiet();
	CHECK_EQ(runs(&held), 10);
	CHECK_EQ(stats().queued, 5);
	CHECK_EQ(stats().queue_remaining, 95);
}

TEST(a_task_that_ends_frees_one_place)
{
	pool_open_full(2, 3);
	for (unsigned int ended = 1; ended <= 20; ended++) {
		release(&held, 1);
		latch_wait(&held.started, 2 + ended);
		CHECK_OK(submit_hold(&held));
		CHECK_EQ(submit_hold(&held), -EAGAIN);
	}
}

TEST(the_limit_saturates)
{
	static const size_t capacities[] = { TIDE_UNBOUNDED, SIZE_MAX - 1,     SIZE_MAX - 2,
					     SIZE_MAX / 2,   SIZE_MAX / 2 + 1, UINT32_MAX };

	pool_open_full(2, 0);
	for (size_t i = 0; i < ARRAY_SIZE(capacities); i++) {
		CHECK_OK(tide_pool_resize(pool, 2, 2, capacities[i]));
		submit_many(run, &quick, 100);
		CHECK_EQ(stats().queue_capacity, capacities[i]);
	}
}

static int submit_until_full(void *unused)
{
	int accepted = 0, error;

	(void)unused;
	while (!(error = submit_hold(&held)))
		accepted++;
	CHECK_EQ(error, -EAGAIN);
	CHECK_EQ(stats().active + stats().queued, stats().queue_capacity + 2);
	return accepted;
}

TEST(racing_submitters_fill_it_exactly)
{
	struct call submitters[6];

	pool_open_full(2, 0);
	for (size_t capacity = 997; capacity < 20000; capacity += 997) {
		int accepted = 0;

		CHECK_OK(tide_pool_resize(pool, 2, 2, capacity));
		calls_start(submitters, ARRAY_SIZE(submitters), submit_until_full, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(submitters); i++)
			accepted += call_join(&submitters[i]);
		CHECK_EQ(accepted, 997);
	}
}

TEST(a_burst_that_fits_is_taken_while_workers_sleep_or_retire)
{
	config.keep_alive = TIDE_MS(0.02);
	pool_open(2, 4, 0);
	for (int round = 0; round < ROUNDS(2000); round++) {
		submit_many(run, &quick, 4);
		pool_wait_idle();
	}
	CHECK_EQ(runs(&quick), 4 * ROUNDS(2000));
}

static int raise_core_or_prestart(void *start)
{
	static atomic_uint round;

	latch_add(start, 1);
	latch_wait(start, 2);
	if (round % 3 != 2)
		CHECK_OK(tide_pool_resize(pool, 5, 5, 10));
	return round++ % 3 ? tide_pool_prestart(pool) : 0;
}

/* Java's pool refuses one in about 2,000 rounds of this. */
TEST(fifteen_fit_while_core_is_raised_or_prestarted)
{
	for (int round = 0; round < ROUNDS(4000); round++) {
		struct latch start = { 0 };
		struct job job = { 0 };
		struct call changer;

		pool_open(1, 5, 10);
		call_start(&changer, raise_core_or_prestart, &start);
		latch_add(&start, 1);
		latch_wait(&start, 2);
		submit_many(hold, &job, 15);
		CHECK_EQ(submit_hold(&job), -EAGAIN);
		CHECK_OK(call_join(&changer));
		release_all(&job);
		pool_destroy();
		CHECK_EQ(runs(&job), 15);
		test_progress();
	}
}
