/* SPDX-License-Identifier: MIT */
#include "workers/quota_watch.h"

#include "base/sizes.h"

/* A reading takes some tens of microseconds. */
#define READING_PERIOD TIDE_SEC(1)

/* A worker glances after each task that is long, and ever more seldom while they are short. */
#define SHORT_STRIDE_TIME TIDE_MS(20)
#define LONGEST_STRIDE 64

void tide_quota_watch_init(struct tide_quota_watch *watch, struct tide_pool *pool,
			   void (*follow)(struct tide_pool *pool))
{
	atomic_init(&watch->due, TIDE_FOREVER);
	watch->follow = follow;
	watch->pool = pool;
}

static bool is_watching(struct tide_quota_watch *watch)
{
	return atomic_load(&watch->due) != TIDE_FOREVER;
}

void tide_quota_watch_set(struct tide_quota_watch *watch, bool is_on)
{
	if (is_on != is_watching(watch))
		atomic_store(&watch->due,
			     is_on ? tide_coarse_now() + READING_PERIOD : TIDE_FOREVER);
}

static void follow_if_due(struct tide_quota_watch *watch, int64_t now)
{
	int64_t due = atomic_load(&watch->due);

	if (now >= due && atomic_compare_exchange_strong(&watch->due, &due, now + READING_PERIOD))
		watch->follow(watch->pool);
}

void tide_quota_glance(struct tide_quota_watch *watch)
{
	if (is_watching(watch))
		follow_if_due(watch, tide_coarse_now());
}

size_t tide_quota_glance_between_tasks(struct tide_quota_watch *watch, struct tide_glances *glances)
{
	int64_t now;

	if (!is_watching(watch))
		return SIZE_MAX;
	now = tide_coarse_now();
	glances->stride = now - glances->last < SHORT_STRIDE_TIME
				  ? tide_least(2 * glances->stride + 1, LONGEST_STRIDE)
				  : 1;
	glances->last = now;
	follow_if_due(watch, now);
	return glances->stride;
}
