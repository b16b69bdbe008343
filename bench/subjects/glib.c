// SPDX-License-Identifier: MIT
#include <glib.h>

#include "harness/shim.h"
#include "subjects/subject.h"

const struct subject subject = {
	"baseline", VERSION_OF(GLIB_MAJOR_VERSION, GLIB_MINOR_VERSION, GLIB_MICRO_VERSION),
	"GThreadPool with exclusive threads"
};

static void check(const GError *error)
{
	if (error)
		bench_fail("GLib: %s", error->message);
}

static void run(void *token, void *unused)
{
	(void)unused;
	task_run(token);
}

void *pool_create(const struct pool_settings *settings)
{
	GError *error = NULL;
	GThreadPool *pool;

	/* Or a surplus worker would be parked for other pools, and never be seen to exit. */
	g_thread_pool_set_max_unused_threads(0);
	pool = g_thread_pool_new(run, NULL, (int)settings->workers, TRUE, &error);
	check(error);
	return pool;
}

void pool_submit(void *pool, void *token)
{
	GError *error = NULL;

	g_thread_pool_push(pool, token, &error);
	check(error);
}

void pool_destroy(void *pool)
{
	g_thread_pool_free(pool, FALSE, TRUE);
}

static void set_threads(void *pool, size_t threads)
{
	GError *error = NULL;

	g_thread_pool_set_max_threads(pool, (int)threads, &error);
	check(error);
}

const struct pool_abilities pool_can = { .deep_backlog = true,
					 .retires_after_task = true,
					 .set_threads = set_threads };
