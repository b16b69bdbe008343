/* SPDX-License-Identifier: MIT */
/*
 * When to read the CPU quota again. The kernel announces no change to it, and a pool is to have no
 * thread for this and no wake-up while idle. So threads that are busy in the pool glance at the clock
 * now and then, and the first to find a reading due makes it.
 */
#ifndef TIDE_QUOTA_WATCH_H
#define TIDE_QUOTA_WATCH_H

#include <stdatomic.h>
#include <stddef.h>
#include <tidepool/base.h>

#include "base/clock.h"

struct tide_quota_watch {
	/* No lock: the coarse time of the next reading, or TIDE_FOREVER if the counts are fixed. */
	_Atomic int64_t due;
	void (*follow)(struct tide_pool *pool); /* constant: reads the quota, and resizes */
	struct tide_pool *pool;			/* constant */
};

/* A worker's own. It starts zeroed. */
struct tide_glances {
	size_t stride; /* tasks from one glance to the next */
	int64_t last;
};

void tide_quota_watch_init(struct tide_quota_watch *watch, struct tide_pool *pool,
			   void (*follow)(struct tide_pool *pool));

/* Under the pool's lock. */
void tide_quota_watch_set(struct tide_quota_watch *watch, bool is_on);

/* These may read files and start workers, so hold no lock. */
void tide_quota_glance(struct tide_quota_watch *watch);

/* For a worker between tasks. Returns how many it may run before it calls again. */
size_t tide_quota_glance_between_tasks(struct tide_quota_watch *watch,
				       struct tide_glances *glances);

#endif
