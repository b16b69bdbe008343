/* SPDX-License-Identifier: MIT */
#ifndef BENCH_EVERYDAY_H
#define BENCH_EVERYDAY_H

#include "subjects/runner.h"

/* Reports tasks_per_s for a tree of the argument "levels", which @tree runs on a runner's @pool. */
void everyday_time_tree(round_fn *tree, void *pool);

/* The same for rounds of the argument "tasks", on a pool of its own. */
void everyday_time_batches(round_fn *run, unsigned int callers);

/* One round of closures. */
uint64_t everyday_post_and_sum(post_fn *post, void *pool, size_t tasks);

#endif
