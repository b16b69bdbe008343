/* SPDX-License-Identifier: MIT */
/* What tide_pool_labels() counts. */
#include <stdio.h>

#include "shorthand.h"

static struct tide_label_info rows[TIDE_LABELS_SHOWN] = { TIDE_LABEL_INFO_INIT };

static size_t read_rows(void)
{
	size_t count = ARRAY_SIZE(rows);

	CHECK_OK(tide_pool_labels(pool, rows, &count));
	CHECK_LE(count, ARRAY_SIZE(rows));
	return count;
}

static struct tide_label_info row_of(const char *label)
{
	for (size_t i = read_rows(); i--;) {
		if (rows[i].label && strcmp(rows[i].label, label) == 0)
			return rows[i];
	}
	test_fail(__FILE__, __LINE__, "there is no row \"%s\"", label);
}

#define CHECK_COUNTS(label, completed_, dropped_, refused_)                                        \
	(CHECK_EQ(row_of(label).completed, completed_), CHECK_EQ(row_of(label).dropped, dropped_), \
	 CHECK_EQ(row_of(label).refused, refused_))

TEST(nothing_is_counted_without_timing_or_a_label)
{
	pool_open_full(1, 0);
	CHECK_EQ(try_submit(TASK(&quick, .label = "a")), -EAGAIN);
	finish_all();
	SUBMIT(TASK(&quick, .label = "a"));
	pool_wait_idle();
	withdraw(future_of(TASK(&quick, .label = "a", .delay = AGES)));
	SET(TIMING, timing, true);
	run_in_pool(run, &quick);
	CHECK_EQ(read_rows(), 0);
}

TEST(each_end_is_counted_under_its_text)
{
	static char twin[] = "a";
	struct tide_task batch[] = { TASK(&quick, .label = "a"), TASK(&quick, .label = "b"),
				     task_for(&quick), TASK(&quick, .label = "b") };

	config.timing = true;
	open_with_busy_worker(2);
	withdraw(future_of(TASK(&quick, .label = "a")));
	SUBMIT(TASK(&quick, .label = twin));
	SUBMIT(TASK(&quick, .label = "b", .queue_timeout = 1));
	CHECK_EQ(try_submit(TASK(&quick, .label = twin)), -EAGAIN);
	CHECK_EQ(try_submit(TASK(&quick, .label = "a", .submit_timeout = 1)), -ETIMEDOUT);
	CHECK_EQ(tide_submit_all(pool, batch, ARRAY_SIZE(batch)), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_DISCARD);
	SUBMIT(TASK(&quick, .label = "b"));
	SET(OVERFLOW, overflow, TIDE_CALLER_RUNS);
	SUBMIT(TASK(&quick, .label = "c"));
	finish_all();
	CHECK_COUNTS("a", 1, 1, 3);
	CHECK_COUNTS("b", 0, 2, 2);
	CHECK_COUNTS("c", 1, 0, 0);
	CHECK_EQ(row_of("c").run_time, 0);
	CHECK_EQ(read_rows(), 3);
}

TEST(a_row_keeps_the_start_of_its_text)
{
	static char label[300];

	config.timing = true;
	pool_open(1, 1, 1);
	SUBMIT(TASK(&quick, .label = memset(label, 'a', sizeof(label) - 1)));
	pool_wait_idle();
	/* As if the library that had it were unloaded. */
	memset(label, 0, sizeof(label));
	CHECK_EQ(read_rows(), 1);
	CHECK(strspn(rows[0].label, "a") == 255 && !rows[0].label[255]);
}

static void spawn_and_wait(void *unused)
{
	struct tide_future *future;

	(void)unused;
	CHECK_OK(tide_spawn(pool, &TASK(&quick, .label = "inner"), &future));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

TEST(the_times_are_those_of_the_histograms)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	uint64_t waits = 0, runs_in_all = 0;
	struct tide_work *work;

	config.timing = true;
	pool_open(1, 1, 8);
	work = work_from(BARE(.fn = run, .arg = &quick, .label = "item"));
	CHECK_OK(tide_work_queue(work));
	SUBMIT(BARE(.fn = spawn_and_wait, .label = "outer"));
	SUBMIT(BARE(.fn = spawn_and_wait, .label = "outer"));
	pool_wait_idle();
	tide_work_release(work);

	CHECK_COUNTS("item", 1, 0, 0);
	CHECK_COUNTS("inner", 2, 0, 0);
	CHECK_COUNTS("outer", 2, 0, 0);
	CHECK_EQ(row_of("item").longest_run, row_of("item").run_time);
	CHECK_GE(row_of("outer").longest_run, row_of("outer").run_time / 2);
	CHECK_LE(row_of("outer").longest_run, row_of("outer").run_time);
	for (size_t i = read_rows(); i--;) {
		waits += rows[i].wait_time;
		runs_in_all += rows[i].run_time;
	}
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_EQ(waits, timing.wait.sum);
	CHECK_EQ(runs_in_all, timing.run.sum);
}

TEST(many_labels_share_the_last_row_and_outlast_their_workers)
{
	static char labels[200][8];
	const size_t last = TIDE_LABELS_SHOWN - 1, rounds = 5;

	config.timing = config.core_timeout = true;
	config.keep_alive = 0;
	pool_open(4, 4, TIDE_UNBOUNDED);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		snprintf(labels[i], sizeof(labels[i]), "%zu", i);
	for (size_t i = 0; i < rounds * ARRAY_SIZE(labels); i++)
		SUBMIT(TASK(&quick, .label = labels[i / rounds]));
	pool_wait_idle();
	AWAIT(stats().threads == 0);
	CHECK_EQ(read_rows(), TIDE_LABELS_SHOWN);
	for (size_t i = 0; i < last; i++)
		CHECK(rows[i].label && rows[i].completed == rounds);
	CHECK(!rows[last].label);
	CHECK_EQ(rows[last].completed, rounds * (ARRAY_SIZE(labels) - last));
}

TEST(a_task_runs_though_there_is_no_memory_to_count_it)
{
	for (uint64_t successes = 0; successes < 3; successes++) {
		struct holdings before = holdings();

		config.timing = true;
		pool_open(1, 1, 1);
		SET(PAUSED, paused, true);
		SUBMIT(TASK(&quick, .label = "a"));
		CHECK_OK(tide_pool_prestart(pool));
		fault_arm(&memory_fault, successes);
		SET(PAUSED, paused, false);
		pool_wait_idle();
		fault_disarm(&memory_fault);
		CHECK_EQ(runs(&quick), successes + 1);
		CHECK_EQ(read_rows(), successes != 0);
		if (successes)
			CHECK_COUNTS("a", 1, 0, 0);
		pool_close();
		check_nothing_leaked(before);
	}
}

TEST(the_arguments_are_checked)
{
	size_t count = 0;

	config.timing = true;
	pool_open(1, 1, 1);
	SUBMIT(TASK(&quick, .label = "a"));
	pool_wait_idle();
	CHECK_OK(tide_pool_labels(pool, NULL, &count));
	CHECK_EQ(count, 1);
	CHECK_INVALID(tide_pool_labels(pool, NULL, &count), "labels[0]");
	CHECK_INVALID(tide_pool_labels(pool, rows, NULL), "count");
	CHECK_INVALID(tide_pool_labels(NULL, rows, &count), "pool");
}
