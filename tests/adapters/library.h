/* SPDX-License-Identifier: MIT */
/* What the cases need of a library that has an adapter in docs/examples. */
#ifndef TEST_LIBRARY_H
#define TEST_LIBRARY_H

#include <tidepool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many threads the library is told to plan for, since that may change its rounding. */
#define PLANNED_THREADS 4

/* It waits for its work by its own means, so it needs a worker besides the caller. */
extern const bool library_waits_itself;

/* Work something out @on a pool, or with NULL on the library's own threads. Returns its hash. */
uint64_t library_compute(struct tide_pool *on);

uint64_t hash_bytes(const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
