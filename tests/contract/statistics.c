/* SPDX-License-Identifier: MIT */
/* Gauges and counters at rest. Counters of a single feature are checked with that feature. */
#include "fixture.h"

#define CHECK_GAUGES(threads_, active_, queued_, remaining_)                     \
	(CHECK_EQ(stats().threads, threads_), CHECK_EQ(stats().active, active_), \
	 CHECK_EQ(stats().queued, queued_), CHECK_EQ(stats().queue_remaining, remaining_))

TEST(gauges_follow_the_load)
{
	pool_open(2, 3, 4);
	CHECK_GAUGES(0, 0, 0, 4);
	submit_many(hold, &held, 1);
	CHECK_GAUGES(1, 1, 0, 4);
	submit_many(hold, &held, 4);
	CHECK_GAUGES(2, 2, 3, 1);
	submit_many(hold, &held, 2);
	CHECK_GAUGES(3, 3, 4, 0);
	release_all(&held);
	pool_wait_idle();
	CHECK_GAUGES(3, 0, 0, 4);
}

TEST(what_remains_stops_at_zero_or_is_unbounded)
{
	pool_open_full(1, 5);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 2));
	CHECK_GAUGES(1, 1, 5, 0);
	CHECK_OK(tide_pool_resize(pool, 1, 1, TIDE_UNBOUNDED));
	CHECK_GAUGES(1, 1, 5, TIDE_UNBOUNDED);
}

TEST(counters_outlast_the_workers_that_earned_them)
{
	config.keep_alive = 0;
	pool_open(0, 4, 0);
	for (unsigned int round = 1; round <= 3; round++) {
		occupy(4);
		release(&held, 4);
		await_quiet();
		CHECK_EQ(stats().accepted, 4 * round);
		CHECK_EQ(stats().completed, 4 * round);
		CHECK_EQ(stats().threads_started, 4 * round);
		CHECK_EQ(stats().threads_retired, 4 * round);
		CHECK_EQ(stats().peak_threads, 4);
	}
	CHECK_EQ(stats().rejected + stats().overflowed + stats().thread_failures, 0);
}
