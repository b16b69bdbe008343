/* SPDX-License-Identifier: MIT */
/* The CPUs that a case runs on. */
#ifndef BENCH_CPUS_H
#define BENCH_CPUS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many the calling thread may use. */
unsigned int cpu_count(void);

/*
 * Keeps the calling thread, and those that it starts from now on, to the first @count of the CPUs
 * that the process began with. With 0, it has them all.
 */
void cpus_confine(size_t count);

#ifdef __cplusplus
}
#endif

#endif
