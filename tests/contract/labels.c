/* SPDX-License-Identifier: MIT */
/* Telling an operator which task a worker is in, and which thread that is. */
#include "shorthand.h"

static const char label[] = "reindex";

static struct tide_worker_info only_worker(void)
{
	struct tide_worker_info info = TIDE_WORKER_INFO_INIT;
	size_t count = 1;

	CHECK_OK(tide_pool_workers(pool, &info, &count));
	CHECK_EQ(count, 1);
	return info;
}

static void check_shows(struct tide_task task, const char *expected)
{
	unsigned int started = runs(&held);

	SUBMIT(task);
	latch_wait(&held.started, started + 1);
	CHECK(only_worker().label == expected);
	release(&held, 1);
	await_quiet();
	CHECK(only_worker().label == NULL);
}

TEST(a_label_is_shown_while_its_task_runs)
{
	config.timing = true;
	pool_open(1, 1, 0);
	check_shows(HELD(&held, .label = label), label);
	check_shows(BARE(.fn = hold, .arg = &held), NULL);
	check_shows(BARE(.fn = hold, .arg = &held, .label = label), label);
	check_shows(HELD(&held, .label = label, .key = 1, .delay = 1, .priority = LOW), label);
}

TEST(a_label_needs_timing_at_the_start_and_not_at_the_submit)
{
	pool_open(1, 1, 1);
	check_shows(HELD(&held, .label = label), NULL);
	occupy(1);
	SUBMIT(BARE(.fn = hold, .arg = &held, .label = label));
	SET(TIMING, timing, true);
	release(&held, 1);
	latch_wait(&held.started, 3);
	CHECK(only_worker().label == label);
}

TEST(a_batch_keeps_its_labels)
{
	struct tide_task batch[] = { BARE(.fn = run, .arg = &quick),
				     BARE(.fn = hold, .arg = &held, .label = label) };

	open_with_busy_worker(2);
	CHECK_OK(tide_submit_all(pool, batch, 2));
	SET(TIMING, timing, true);
	release(&held, 1);
	latch_wait(&held.started, 2);
	CHECK(only_worker().label == label);
}

TEST(a_work_item_is_shown_like_a_task)
{
	struct tide_work *work;

	config.timing = true;
	pool_open(1, 1, 0);
	work = work_from(BARE(.fn = hold, .arg = &held, .label = label));
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 1);
	CHECK(only_worker().label == label);
	CHECK(only_worker().fn == hold && only_worker().arg == &held);
	tide_work_release(work);
}

TEST(a_thread_id_needs_neither_timing_nor_a_task)
{
	pool_open(1, 1, 0);
	run_in_pool(run, &quick);
	CHECK_EQ(only_worker().tid, quick.ran_on);
}

TEST(each_worker_has_its_own_label_and_thread_id)
{
	static const char *const labels[] = { "one", "two", "three" };
	static struct job jobs[3];
	struct tide_worker_info workers[3] = { TIDE_WORKER_INFO_INIT };
	size_t count = 3;

	config.timing = true;
	pool_open(3, 3, 0);
	for (int i = 0; i < 3; i++)
		SUBMIT(HELD(&jobs[i], .label = labels[i]));
	await_quiet();
	CHECK_OK(tide_pool_workers(pool, workers, &count));
	for (int i = 0; i < 3; i++) {
		struct job *job = workers[i].arg;

		CHECK(workers[i].label == labels[job - jobs]);
		CHECK_EQ(workers[i].tid, job->ran_on);
		release_all(job);
	}
}
