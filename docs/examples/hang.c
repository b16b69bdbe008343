/* SPDX-License-Identifier: MIT */
/* A pool that hangs, since a group was entered and never left, and says so. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <tidepool.h>
#include <unistd.h>

#define ACCOUNT 7

static struct tide_group *downloads;

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "error %d: %s", error, tide_last_error());
}

/* Not static, and linked with -rdynamic, so that the dump has their names. */
void build_report(void *unused);
void send_report(void *unused);

void build_report(void *unused)
{
	(void)unused;
	must(tide_group_wait(downloads, TIDE_FOREVER));
}

void send_report(void *unused)
{
	(void)unused;
}

static void submit(struct tide_pool *pool, tide_fn *fn, const char *label)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.label = label;
	task.key = ACCOUNT;
	must(tide_submit_task(pool, &task, NULL));
}

static void await_the_hang(struct tide_pool *pool)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	while (!tide_pool_stats(pool, &stats) && !stats.blocked_workers)
		usleep(1000);
}

int main(void)
{
	const int64_t patience = TIDE_MS(100);
	struct tide_pool *pool;

	must(tide_pool_create(&pool, NULL));
	must(tide_group_create(&downloads));
	must(tide_group_enter(downloads));
	submit(pool, build_report, "monthly report");
	submit(pool, send_report, "mail");
	await_the_hang(pool);

	if (tide_pool_wait_idle(pool, patience) == -ETIMEDOUT)
		tide_pool_dump(pool, STDOUT_FILENO);

	must(tide_group_leave(downloads)); /* what was forgotten */
	must(tide_pool_destroy(pool));
	tide_group_release(downloads);
	return EXIT_SUCCESS;
}
