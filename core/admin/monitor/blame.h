/* SPDX-License-Identifier: MIT */
/*
 * Which labels' tasks have been slow since a pool's last check. The pool's own figures only ever
 * grow, so they cannot say when. Every function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_BLAME_H
#define TIDE_ADMIN_BLAME_H

#include "common/text.h"

#define TIDE_SLOWEST 4

/* The labels whose tasks ran longest, the worst first. Zeroed memory has none. */
struct tide_slowest {
	const char *labels[TIDE_SLOWEST]; /* the pool's; NULL for those that have no row */
	float times[TIDE_SLOWEST];	  /* 0 where there is none */
};

/* L: each row's figures when a check last found that one of its tasks had ended. */
struct tide_blame {
	struct tide_label_totals {
		uint64_t completed, run_time;
		int64_t longest_run;
	} seen[TIDE_LABELS_SHOWN];
};

/* @blame is zeroed. */
void tide_blame_init(struct tide_blame *blame, struct tide_pool *pool);

/* Add to @slowest the tasks that have ended since the last call, and those that are running. */
void tide_blame_check(struct tide_blame *blame, struct tide_pool *pool, bool any_is_running,
		      struct tide_slowest *slowest);

json_t *tide_slowest_json(const struct tide_slowest *slowest);

#endif
