// SPDX-License-Identifier: MIT
/* What it costs to have timing on and the pool scraped every second. */
#include "harness/clock.h"
#include "harness/shim.h"
#include "subjects/watcher.h"
#include "workloads/fixture.h"

/* The difference is a percent or so, which a batch of the usual length cannot show. */
#define STRETCH 3

struct scraper {
	struct tide_pool *pool;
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

		stopped = !sem_clockwait(&scraper->stop, CLOCK_MONOTONIC, &time);
		watcher_scrape(scraper->pool);
	}
	return NULL;
}

static void start_watching(void *context)
{
	struct scraper *scraper = context;

	watcher_attach(scraper->pool);
	sem_init(&scraper->stop, 0, 0);
	scraper->thread = thread_start(keep_scraping, scraper);
}

static void stop_watching(void *context)
{
	struct scraper *scraper = context;
	struct tide_config off = TIDE_CONFIG_INIT;
	struct tide_timing timing = TIDE_TIMING_INIT;

	sem_post(&scraper->stop);
	thread_join(scraper->thread);
	watcher_detach(scraper->pool);
	bench_check(tide_pool_configure(scraper->pool, &off, TIDE_SET_TIMING), "timing off");
	bench_check(tide_pool_timing(scraper->pool, &timing), "tide_pool_timing");
	if (!timing.run.count)
		bench_fail("no task was timed");
}

static void watched(void)
{
	struct scraper scraper = { .pool = fixture_open(bench_arg("workers", 1), UNBOUNDED) };
	struct producers producers = { .count = bench_arg("producers", 1),
				       .send = fixture_send,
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
