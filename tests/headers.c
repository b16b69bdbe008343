/* SPDX-License-Identifier: MIT */
/* Built as C11 and as C++11, with padding and every other warning an error. */
#include <tidepool.h>

#include <assert.h>

static_assert(TIDE_SEC(60) == INT64_C(60000000000), "whole times are constant and 64 bits wide");

int main(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_stats stats = TIDE_STATS_INIT;
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_timing timing = TIDE_TIMING_INIT;
	struct tide_worker_info worker = TIDE_WORKER_INFO_INIT;
	struct tide_label_info label = TIDE_LABEL_INFO_INIT;
	struct tide_pool *pool;
	size_t workers = 1, labels = 1;

	if (TIDE_MS(0.5) != 500000 || TIDE_SEC(0.5) != 500000000 || task.size != sizeof(task))
		return 1;
	return tide_pool_create(&pool, &config) || tide_pool_stats(pool, &stats) ||
	       tide_pool_timing(pool, &timing) || tide_pool_workers(pool, &worker, &workers) ||
	       tide_pool_labels(pool, &label, &labels) || tide_pool_destroy(pool);
}
