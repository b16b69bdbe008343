/* SPDX-License-Identifier: MIT */
/*
 * A pool comes back down after a peak, although the traffic never stops.
 *
 * The steady load is a 50 ms task every 2 ms, which keeps 25 workers busy. A pool that woke its
 * workers in turn would reach each of the 300 every 600 ms, so none would be idle for a whole
 * keep-alive. This one wakes the most recently idle, and the rest time out.
 */
#include <err.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tidepool.h>

#define CORE 50
#define MAX 300
#define CAPACITY 100

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (TIDE_SEC(now.tv_sec) + now.tv_nsec) / TIDE_MS(1);
}

static void sleep_ms(long ms)
{
	nanosleep(&(struct timespec){ .tv_nsec = TIDE_MS(ms) }, NULL);
}

static void peak_task(void *peak_over)
{
	sem_wait(peak_over);
	sem_post(peak_over);
}

static void steady_task(void *unused)
{
	(void)unused;
	sleep_ms(50);
}

static void submit(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	if (tide_submit(pool, fn, arg))
		errx(EXIT_FAILURE, "cannot submit a task");
}

static unsigned int threads(struct tide_pool *pool)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	tide_pool_stats(pool, &stats);
	return stats.threads;
}

int main(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;
	int64_t peak_end;
	sem_t peak_over;

	config.core_threads = CORE;
	config.max_threads = MAX;
	config.queue_capacity = CAPACITY;
	config.keep_alive = TIDE_SEC(1);
	config.overflow = TIDE_BLOCK;
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool");

	sem_init(&peak_over, 0, 0);
	for (int i = 0; i < MAX + CAPACITY; i++)
		submit(pool, peak_task, &peak_over);
	printf("at the peak: %u threads\n", threads(pool));
	peak_end = now_ms();
	sem_post(&peak_over);

	while (threads(pool) > CORE) {
		submit(pool, steady_task, NULL);
		sleep_ms(2);
	}
	printf("after %" PRId64 " ms of steady load: %u threads\n", now_ms() - peak_end,
	       threads(pool));

	tide_pool_destroy(pool);
	sem_destroy(&peak_over);
	return EXIT_SUCCESS;
}
