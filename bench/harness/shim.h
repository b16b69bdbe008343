/* SPDX-License-Identifier: MIT */
/*
 * Google Benchmark, for workloads written in C.
 *
 * A case is its name: "throughput/producers:4/workers:4" runs the workload "throughput" with two
 * arguments. Cases run one at a time, and only the thread that runs one may ask for its arguments
 * or report its results. Any case may add "cpus:N", and then runs on only so many.
 */
#ifndef BENCH_SHIM_H
#define BENCH_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Marks the function in which a file lists its cases with bench_case(). */
#define BENCH_CASES __attribute__((constructor))

BENCH_PRINTF(2) void bench_case(void (*workload)(void), const char *name, ...);

/* A whole number of at least @least. */
size_t bench_arg(const char *key, size_t least);
size_t bench_arg_within(const char *key, size_t least, size_t most);
size_t bench_arg_or(const char *key, size_t fallback);
/* The index in @choices, which ends in NULL. An argument that is left out is the first. */
unsigned int bench_choice(const char *key, const char *const *choices);

/* A duration or a number of samples, times --scale, and at least 1. */
int64_t bench_scaled(int64_t amount);
/* A size that gives a case its meaning. It shrinks only under a --scale of 0.1, as in a smoke run. */
size_t bench_sized(size_t size);

BENCH_PRINTF(2) void bench_report(double value, const char *name, ...);
void bench_report_point(const char *series, double x, double y);
/* Sets the time that Google Benchmark shows, which is otherwise that of the whole case. */
void bench_report_time(int64_t ns);

/* Returns @lacking. If it is true, the case is reported as impossible for @reason. */
bool bench_cannot(bool lacking, const char *reason);

/* These may be called on any thread. */
__attribute__((noreturn)) BENCH_PRINTF(1) void bench_fail(const char *why, ...);
/* Fails on an errno of either sign. */
void bench_check(int error, const char *call);
/* Zeroed memory, or failure. */
__attribute__((returns_nonnull)) void *bench_alloc(size_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
