// SPDX-License-Identifier: MIT
/* What it costs to time tasks that have labels, and to scrape the pool every second. */
#include <stdlib.h>
#include <tidepool/admin.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "subjects/subject.h"
#include "workloads/fixture.h"

/* The difference is a percent or so, which a batch of the usual length cannot show. */
#define STRETCH 3

struct scraper {
	struct tide_pool *pool;
	struct tide_admin *admin;
	pthread_t thread;
	sem_t stop;
};

/* The first comes early, so that batches that last under a second still pay for a whole scrape. */
static void *keep_scraping(void *arg)
{
	struct scraper *scraper = arg;
	bool stopped = false;

	for (int64_t due = now() + bench_scaled(MS(60)); !stopped; due += SEC(1)) {
		struct timespec time = to_timespec(due);
		char *text;

		stopped = !sem_clockwait(&scraper->stop, CLOCK_MONOTONIC, &time);
		bench_check(tide_admin_metrics(scraper->admin, &text), "tide_admin_metrics");
		free(text);
	}
	return NULL;
}

static void start_watching(void *context)
{
	struct scraper *scraper = context;

	bench_check(tide_admin_create(&scraper->admin), "tide_admin_create");
	bench_check(tide_admin_add(scraper->admin, scraper->pool), "tide_admin_add");
	sem_init(&scraper->stop, 0, 0);
	scraper->thread = thread_start(keep_scraping, scraper);
}

static void stop_watching(void *context)
{
	struct scraper *scraper = context;
	struct tide_timing timing = TIDE_TIMING_INIT;

	sem_post(&scraper->stop);
	thread_join(scraper->thread);
	bench_check(tide_admin_remove(scraper->admin, scraper->pool), "tide_admin_remove");
	tide_admin_destroy(scraper->admin);
	bench_check(tide_pool_timing(scraper->pool, &timing), "tide_pool_timing");
	if (!timing.run.count)
		bench_fail("no task was timed");
}

static void send_labelled(void *pool, enum task_kind kind, uint64_t first, uint64_t count)
{
	static const char *const labels[] = { "render an invoice", "charge the card",
					      "send a receipt" };
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = task_run;
	for (uint64_t index = first; index < first + count; index++) {
		task.arg = task_token(kind, index);
		task.label = labels[index % ARRAY_SIZE(labels)];
		bench_check(tide_submit_task(pool, &task, NULL), "tide_submit_task");
	}
}

static void watched(void)
{
	struct scraper scraper = { .pool = fixture_open(bench_arg("workers", 1), UNBOUNDED) };
	struct producers producers = { .count = bench_arg("producers", 1),
				       .send = send_labelled,
				       .target = scraper.pool,
				       .kind = task_lasting(bench_arg_or("task_ns", 0)) };

	batch_compare(&producers, (struct disturbance){ start_watching, stop_watching, &scraper },
		      STRETCH);
	fixture_close(scraper.pool);
}

BENCH_CASES static void cases(void)
{
	bench_case(watched, "watched/task_ns:10000/producers:4/workers:4");
}
