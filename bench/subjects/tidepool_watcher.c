// SPDX-License-Identifier: MIT
/* A watcher on the core library alone. */
#include "harness/shim.h"
#include "subjects/watcher.h"

void watcher_attach(struct tide_pool *pool)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.timing = true;
	bench_check(tide_pool_configure(pool, &config, TIDE_SET_TIMING), "timing on");
}

void watcher_scrape(struct tide_pool *pool)
{
	struct tide_stats stats = TIDE_STATS_INIT;
	struct tide_timing timing = TIDE_TIMING_INIT;

	bench_check(tide_pool_stats(pool, &stats), "tide_pool_stats");
	bench_check(tide_pool_timing(pool, &timing), "tide_pool_timing");
}

void watcher_detach(struct tide_pool *pool)
{
	(void)pool;
}
