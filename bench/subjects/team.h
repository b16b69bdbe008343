/* SPDX-License-Identifier: MIT */
/* What the workloads need of a subject that splits one job among threads: loops and forks. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#include "subjects/subject.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void job_fn(void *arg);
typedef void range_fn(void *arg, size_t begin, size_t end);
typedef double sum_fn(void *arg, size_t begin, size_t end);

#define MOST_SCHEDULES 8

/* How many usual ways the library has to deal out a loop. Each case measures the best for it. */
extern const unsigned int team_schedules;

/* The @threads include the caller. With 0, the library's default holds. */
void *team_create(unsigned int threads);
void team_destroy(void *team);

/* Calls @job wherever the library's users would put a series of loops or forks. */
void team_enter(void *team, job_fn *job, void *arg);

/* These may nest, and need no team_enter(). */
void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg);
void team_invoke(void *team, job_fn *job, void *left, void *right);

/*
 * With a fork at every call. Each subject writes its own, since a fork is all that this measures,
 * and team_invoke() would keep a template or a closure from being inlined.
 */
uint64_t team_fibonacci(void *team, unsigned int n);

/* The library's own reduce: the sum of what @fn gives for the pieces of a range. */
double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg);

/* The library's own sort that is not stable, if it has one. */
void team_sort(void *team, uint32_t *keys, size_t count);

/* The length that cuts a loop into @pieces for each thread, and at least 1. */
static inline size_t team_chunk(size_t count, size_t threads, size_t pieces)
{
	size_t length = count / threads / pieces;

	return length ? length : 1;
}

#ifdef __cplusplus
}
#endif

#endif
