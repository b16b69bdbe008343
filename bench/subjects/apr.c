// SPDX-License-Identifier: MIT
#include <apr_general.h>
#include <apr_thread_pool.h>
#include <apu_version.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "harness/thread.h"
#include "subjects/subject.h"

const struct subject subject = { "peer", APU_VERSION_STRING,
				 "apr_thread_pool_push(), with every thread kept while idle" };

static void *APR_THREAD_FUNC run(apr_thread_t *thread, void *token)
{
	(void)thread;
	if (token)
		task_run(token);
	return NULL;
}

/*
 * Lowering the maximum can stop every thread, and only a push starts another. So a pool that has
 * been resized gets an empty push now and then, which turns a hang into a delay.
 */
static pthread_t nudger;
static atomic_bool nudging;

static void *keep_nudging(void *pool)
{
	for (; atomic_load(&nudging); nap(MS(20)))
		if (apr_thread_pool_tasks_count(pool))
			apr_thread_pool_top(pool, run, NULL, APR_THREAD_TASK_PRIORITY_NORMAL, NULL);
	return NULL;
}

void *pool_create(const struct pool_settings *settings)
{
	apr_thread_pool_t *pool;
	apr_pool_t *memory;

	bench_check(apr_initialize(), "apr_initialize");
	bench_check(apr_pool_create(&memory, NULL), "apr_pool_create");
	bench_check(apr_thread_pool_create(&pool, settings->workers, settings->workers, memory),
		    "apr_thread_pool_create");
	apr_thread_pool_idle_max_set(pool, SIZE_MAX);
	return pool;
}

void pool_submit(void *pool, void *token)
{
	int error = apr_thread_pool_push(pool, run, token, APR_THREAD_TASK_PRIORITY_NORMAL, NULL);

	if (error)
		bench_check(error, "apr_thread_pool_push");
}

void pool_destroy(void *pool)
{
	if (atomic_exchange(&nudging, false))
		thread_join(nudger);
	bench_check(apr_thread_pool_destroy(pool), "apr_thread_pool_destroy");
	apr_terminate();
}

static void set_threads(void *pool, size_t threads)
{
	apr_thread_pool_thread_max_set(pool, threads);
	if (!atomic_exchange(&nudging, true))
		nudger = thread_start(keep_nudging, pool);
}

const struct pool_abilities pool_can = { .keeps_busy_workers = true, .set_threads = set_threads };
