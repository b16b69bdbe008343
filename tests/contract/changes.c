/* SPDX-License-Identifier: MIT */
/* Changes are atomic and act at once. */
#include "fixture.h"

TEST(sizes_are_checked_as_a_whole)
{
	pool_open(2, 4, 10);
	CHECK_OK(tide_pool_resize(pool, 8, 9, 10));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	config.core_threads = 2;
	config.queue_capacity = 99;
	CHECK_EQ(
		tide_pool_configure(pool, &config, TIDE_SET_CORE_THREADS | TIDE_SET_QUEUE_CAPACITY),
		-EINVAL);
	CHECK_EQ(stats().core_threads, 1);
	CHECK_EQ(stats().queue_capacity, 10);
}

static int trade_threads_for_capacity(void *stop)
{
	for (unsigned int i = 0; !*(atomic_bool *)stop; i++)
		CHECK_OK(tide_pool_resize(pool, 1 + i % 4, 1 + i % 4, 9 - i % 4));
	return 0;
}

TEST(no_reader_or_submitter_sees_half_a_change)
{
	static atomic_bool stop;
	struct call changers[2];

	pool_open_full(1, 9);
	calls_start(changers, 2, trade_threads_for_capacity, &stop);
	for (int i = 0; i < ROUNDS(100000); i++) {
		CHECK_OK(tide_pool_get_config(pool, &config));
		CHECK_EQ(config.core_threads, config.max_threads);
		CHECK_EQ(config.max_threads + config.queue_capacity, 10);
		CHECK_EQ(submit_run(&quick), -EAGAIN);
	}
	stop = true;
	calls_join(changers, 2, 0);
}

static void check_resize_releases(unsigned int max_threads, size_t capacity, unsigned int released)
{
	struct call submitters[6];

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 1);
	block_submitters(submitters, 6, &held);
	CHECK_OK(tide_pool_resize(pool, 1, max_threads, capacity));
	await_quiet();
	CHECK_EQ(calls_returned(submitters, 6), released);
	CHECK_EQ(stats().blocked_submitters, 6 - released);
	CHECK_OK(tide_pool_resize(pool, 1, max_threads, TIDE_UNBOUNDED));
	calls_join(submitters, 6, 0);
}

TEST(more_capacity_releases_the_submitters_that_fit)
{
	check_resize_releases(1, 5, 4);
}

TEST(more_threads_release_the_submitters_that_fit)
{
	check_resize_releases(4, 1, 3);
}

TEST(less_capacity_loses_nothing_and_admits_nothing)
{
	pool_open_full(1, 20);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 5));
	for (unsigned int queued = 20; queued >= 5; queued--) {
		CHECK_EQ(stats().queued, queued);
		CHECK_EQ(submit_run(&quick), -EAGAIN);
		release(&held, 1);
		latch_wait(&held.started, 22 - queued);
	}
	CHECK_OK(submit_hold(&held));
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	pool_close();
	CHECK_EQ(runs(&held), 22);
	CHECK_EQ(reports(&held), 0);
}

TEST(a_lower_maximum_retires_workers_between_tasks)
{
	static struct job backlog;

	pool_open(4, 4, 10);
	occupy(4);
	submit_many(hold, &backlog, 10);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	await_quiet();
	CHECK_EQ(stats().threads, 4);
	CHECK_EQ(held.finished.count, 0);
	release_all(&held);
	await_quiet();
	CHECK_EQ(stats().threads, 1);
	CHECK_EQ(runs(&backlog), 1);
	CHECK(!held.told_to_stop);
	release_all(&backlog);
	pool_wait_idle();
	CHECK_EQ(runs(&backlog), 10);
}

/* Four workers asleep, none of which is about to time out. */
static void open_sleepers(unsigned int core_threads, int64_t keep_alive)
{
	config.keep_alive = keep_alive;
	pool_open(core_threads, 4, 0);
	occupy(4);
	release_all(&held);
	await_quiet();
	CHECK_EQ(stats().threads, 4);
}

static void check_settles_at(unsigned int threads)
{
	AWAIT(stats().threads <= threads);
	await_quiet();
	CHECK_EQ(stats().threads, threads);
}

TEST(a_lower_maximum_reaches_sleepers)
{
	open_sleepers(4, TIDE_FOREVER);
	CHECK_OK(tide_pool_resize(pool, 1, 2, 0));
	check_settles_at(2);
}

TEST(a_shorter_keep_alive_reaches_sleepers)
{
	open_sleepers(1, TIDE_SEC(3600));
	config.keep_alive = TIDE_MS(1);
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_KEEP_ALIVE));
	check_settles_at(1);
}

TEST(a_lower_core_reaches_sleepers)
{
	open_sleepers(4, TIDE_MS(1));
	CHECK_OK(tide_pool_resize(pool, 2, 4, 0));
	check_settles_at(2);
}

TEST(core_timeout_reaches_sleepers)
{
	open_sleepers(4, TIDE_MS(1));
	config.core_timeout = true;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_CORE_TIMEOUT));
	check_settles_at(0);
}

TEST(a_blocked_submitter_keeps_its_policy_and_timeout)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 0);
	block_submitters(&submitter, 1, &held);
	config.overflow = TIDE_DISCARD;
	config.block_timeout = 1;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW | TIDE_SET_BLOCK_TIMEOUT));
	await_quiet();
	CHECK(!submitter.returned);
	release_all(&held);
	CHECK_OK(call_join(&submitter));
	pool_wait_idle();
	CHECK_EQ(runs(&held), 2);
}

TEST(a_draining_pool_can_be_given_more_workers)
{
	pool_open_full(1, 5);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(tide_pool_resize(pool, 4, 4, 100));
	latch_wait(&held.started, 4);
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
}
