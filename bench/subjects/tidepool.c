// SPDX-License-Identifier: MIT
#include <tidepool.h>

#include "harness/shim.h"
#include "subjects/subject.h"

const struct subject subject = {
	"backend", TIDEPOOL_VERSION,
	"tide_submit() under TIDE_BLOCK; a tide::pool with groups, futures and scopes; "
	"linked statically"
};

void *pool_create(const struct pool_settings *settings)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	config.core_threads = settings->workers;
	config.queue_capacity = settings->capacity;
	config.overflow = TIDE_BLOCK;
	bench_check(tide_pool_create(&pool, &config), "tide_pool_create");
	return pool;
}

void pool_submit(void *pool, void *token)
{
	int error = tide_submit(pool, task_run, token);

	if (error)
		bench_check(error, "tide_submit");
}

void pool_destroy(void *pool)
{
	bench_check(tide_pool_destroy(pool), "tide_pool_destroy");
}

static void set_threads(void *pool, size_t threads)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.core_threads = config.max_threads = threads;
	bench_check(
		tide_pool_configure(pool, &config, TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS),
		"tide_pool_configure");
}

static void set_capacity(void *pool, size_t capacity)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.queue_capacity = capacity;
	bench_check(tide_pool_configure(pool, &config, TIDE_SET_QUEUE_CAPACITY),
		    "tide_pool_configure");
}

const struct pool_abilities pool_can = { .bounded = true,
					 .deep_backlog = true,
					 .set_threads = set_threads,
					 .set_capacity = set_capacity };
