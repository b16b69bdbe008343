/* SPDX-License-Identifier: MIT */
/* Fill a small pool until it refuses a task, then enlarge it with one call while it runs. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tidepool.h>

static void long_task(void *unused)
{
	(void)unused;
	while (!tide_should_stop())
		nanosleep(&(struct timespec){ .tv_nsec = TIDE_MS(10) }, NULL);
}

static void print_status(struct tide_pool *pool)
{
	struct tide_stats s = TIDE_STATS_INIT;

	tide_pool_stats(pool, &s);
	printf("core %u, active %u, max %u, activity %u%%, completed %" PRIu64 ", ", s.core_threads,
	       s.active, s.max_threads, 100 * s.active / s.max_threads, s.completed);
	printf("capacity %zu, queued %zu, remaining %zu, usage %zu%%\n", s.queue_capacity, s.queued,
	       s.queue_remaining, 100 * s.queued / s.queue_capacity);
}

int main(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	config.core_threads = 2;
	config.max_threads = 5;
	config.queue_capacity = 10;
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool");

	for (int task = 1; task <= 16; task++)
		if (tide_submit(pool, long_task, NULL))
			printf("task %d was refused\n", task);
	print_status(pool);

	if (tide_pool_resize(pool, 10, 10, 100))
		errx(EXIT_FAILURE, "%s", tide_last_error());
	print_status(pool);

	tide_pool_shutdown(pool, TIDE_ABANDON);
	tide_pool_destroy(pool);
	return EXIT_SUCCESS;
}
