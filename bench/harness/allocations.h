/* SPDX-License-Identifier: MIT */
#ifndef BENCH_ALLOCATIONS_H
#define BENCH_ALLOCATIONS_H

#include <stdint.h>

/* Calls of an allocator so far, by any code that is linked statically. */
uint64_t allocation_count(void);

#endif
