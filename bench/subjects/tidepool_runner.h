/* SPDX-License-Identifier: MIT */
#ifndef BENCH_TIDEPOOL_RUNNER_H
#define BENCH_TIDEPOOL_RUNNER_H

#include "subjects/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As runner.tree, with parallel_invoke() in place of a scope. */
uint64_t tree_by_forks(void *pool, size_t levels);

#ifdef __cplusplus
}
#endif

#endif
