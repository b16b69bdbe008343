/* SPDX-License-Identifier: MIT */
#ifndef BENCH_TIDEPOOL_RUNNER_H
#define BENCH_TIDEPOOL_RUNNER_H

#include "subjects/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As runner.post, with a scope in place of a group. */
void post_by_scope(void *pool, uint64_t *sums, uint64_t seed, size_t count);

/* As runner.tree, with parallel_invoke() in place of a scope. */
uint64_t tree_by_forks(void *pool, size_t levels);

#ifdef __cplusplus
}
#endif

#endif
