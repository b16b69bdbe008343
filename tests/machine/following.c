/* SPDX-License-Identifier: MIT */
/* A pool of TIDE_AUTO follows its CPU quota while it is busy. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fakes.h"

#define A_WHILE TIDE_SEC(2)

static void skip_range(void *unused, size_t begin, size_t end)
{
	(void)unused;
	(void)begin;
	(void)end;
}

static void loop_a_while_later(struct tide_pool *in)
{
	let_pass(A_WHILE);
	CHECK_OK(tide_parallel_for(in, 0, 1, 0, skip_range, NULL));
}

static void follows_in_version(int version)
{
	static const unsigned int quotas[] = { 6, 1, 8, 3 };

	set_cpu_quota(version, 2);
	pool_open(TIDE_AUTO, TIDE_AUTO, 1);
	for (size_t i = 0; i < ARRAY_SIZE(quotas); i++) {
		set_cpu_quota(version, quotas[i]);
		let_pass(A_WHILE);
		run_in_pool(run, &quick);
		AWAIT(stats().core_threads == quotas[i]);
		CHECK_EQ(stats().max_threads, quotas[i]);
		CHECK_EQ(tide_parallel_width(pool), quotas[i]);
	}
}

TEST(tasks_follow_version_1)
{
	follows_in_version(1);
}

TEST(tasks_follow_version_2)
{
	follows_in_version(2);
}

TEST(a_backlog_of_long_tasks_gets_its_workers_after_one_of_them)
{
	set_cpu_quota(2, 1);
	pool_open(TIDE_AUTO, TIDE_AUTO, 1000);
	submit_many(run, &quick, 500);
	pool_wait_idle();
	await_quiet();
	submit_many(hold, &held, 20);
	latch_wait(&held.started, 1);
	set_cpu_quota(2, 4);
	let_pass(A_WHILE);
	release(&held, 1);
	latch_wait(&held.started, 5);

	set_cpu_quota(2, 2);
	let_pass(A_WHILE);
	/* One at a time: a worker that ends its task during the reading rightly takes another. */
	release(&held, 1);
	AWAIT(stats().threads == 3);
	release(&held, 1);
	AWAIT(stats().threads == 2);
	CHECK_EQ(held.started.count, 5);
}

TEST(loops_alone_follow_and_read_once_in_a_while)
{
	unsigned int before;

	set_cpu_quota(2, 1);
	pool_open(TIDE_AUTO, 5, 1);
	set_cpu_quota(2, 7);
	before = readings;
	loop_a_while_later(pool);
	CHECK_EQ(stats().core_threads, 5);
	CHECK_EQ(stats().max_threads, 5);
	for (int i = 0; i < 100; i++) {
		CHECK_OK(tide_parallel_for(pool, 0, 1, 0, skip_range, NULL));
		run_in_pool(run, &quick);
	}
	CHECK_EQ(readings, before + 1);
}

TEST(counts_that_were_given_stay_and_nothing_is_read)
{
	unsigned int before;

	set_cpu_quota(2, 2);
	pool_open(3, TIDE_AUTO, 1);
	set_cpu_quota(2, 6);
	before = readings;
	loop_a_while_later(pool);
	run_in_pool(run, &quick);
	await_quiet();
	CHECK_EQ(readings, before);
	CHECK_EQ(stats().max_threads, 3);

	CHECK_OK(tide_pool_resize(pool, TIDE_AUTO, TIDE_AUTO, 1));
	set_cpu_quota(2, 4);
	loop_a_while_later(pool);
	CHECK_EQ(stats().core_threads, 4);
}

TEST(an_idle_pool_has_no_thread_for_it_and_reads_nothing)
{
	unsigned int before;

	set_cpu_quota(2, 1);
	pool_open(TIDE_AUTO, TIDE_AUTO, 1);
	run_in_pool(run, &quick);
	await_quiet();
	before = readings;
	set_cpu_quota(2, 6);
	let_pass(A_WHILE);
	await_quiet();
	CHECK_EQ(take_census("tide").threads, 1);
	CHECK_EQ(stats().core_threads, 1);
	CHECK_EQ(readings, before);
}

TEST(a_file_that_cannot_be_read_lifts_no_quota)
{
	static const char *const paths[] = { GROUPS, V2("/a/cpu.max") };

	set_cpu_quota(2, 2);
	pool_open(TIDE_AUTO, TIDE_AUTO, 1);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		unreadable = paths[i];
		loop_a_while_later(pool);
		CHECK_EQ(stats().core_threads, 2);
	}
}

static void check_default_counts(unsigned int core)
{
	struct tide_stats now = TIDE_STATS_INIT;

	CHECK_OK(tide_pool_stats(tide_default_pool(), &now));
	CHECK_EQ(now.core_threads, core);
	CHECK_EQ(now.max_threads, core + 256);
	CHECK_EQ(tide_parallel_width(tide_default_pool()), core);
}

TEST(the_default_pool_follows_and_keeps_its_room)
{
	CHECK_OK(unsetenv("TIDEPOOL_THREADS"));
	set_cpu_quota(1, 2);
	check_default_counts(2);
	set_cpu_quota(1, 5);
	loop_a_while_later(tide_default_pool());
	check_default_counts(5);
}

TEST(the_environment_fixes_the_default_pools_count_and_width)
{
	CHECK_OK(setenv("TIDEPOOL_THREADS", "3", 1));
	check_default_counts(3);
	set_cpu_quota(2, 1);
	loop_a_while_later(tide_default_pool());
	check_default_counts(3);
}

static void check_ignored(void)
{
	char text[4096] = "";
	int ends[2];

	check_default_counts(8);
	CHECK(strstr(tide_last_error(), "TIDEPOOL_THREADS is ignored"));
	CHECK(!strchr(tide_last_error(), '\n'));
	CHECK_OK(pipe(ends));
	CHECK_OK(tide_pool_dump(tide_default_pool(), ends[1]));
	CHECK_GE(read(ends[0], text, sizeof(text) - 1), 1);
	CHECK(strstr(text, "TIDEPOOL_THREADS is ignored"));
	close(ends[0]);
	close(ends[1]);
}

TEST(a_count_that_makes_no_sense_is_ignored_in_words)
{
	static const char *const texts[] = { "0",   "-1",   "four",	  "4x",
					     "2.5", "8193", "4294967298", "1\n2" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		CHECK_OK(setenv("TIDEPOOL_THREADS", texts[i], 1));
		run_in_child(check_ignored);
	}
}

TEST(a_setuid_program_ignores_the_environment)
{
	CHECK_OK(setenv("TIDEPOOL_THREADS", "3", 1));
	is_setuid = true;
	check_ignored();
}
