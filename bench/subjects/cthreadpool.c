// SPDX-License-Identifier: MIT
#include <thpool.h>

#include "harness/shim.h"
#include "subjects/subject.h"

const struct subject subject = { "peer", "", "C-Thread-Pool's thpool_add_work()" };

const struct pool_abilities pool_can = { .deep_backlog = true };

void *pool_create(const struct pool_settings *settings)
{
	threadpool pool = thpool_init((int)settings->workers);

	if (!pool)
		bench_fail("thpool_init failed");
	return pool;
}

void pool_submit(void *pool, void *token)
{
	if (thpool_add_work(pool, task_run, token))
		bench_fail("thpool_add_work failed");
}

/* The workers are left asleep: thpool_destroy() can take a second for each of them. */
void pool_destroy(void *pool)
{
	thpool_wait(pool);
}
