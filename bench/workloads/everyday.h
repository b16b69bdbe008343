/* SPDX-License-Identifier: MIT */
#ifndef BENCH_EVERYDAY_H
#define BENCH_EVERYDAY_H

#include "subjects/runner.h"

/* Reports tasks_per_s for a tree of the argument "levels", which @tree runs on a runner's @pool. */
void everyday_time_tree(round_fn *tree, void *pool);

#endif
