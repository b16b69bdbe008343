/* SPDX-License-Identifier: MIT */
/*
 * What the workloads need of a subject that starts tasks and waits for them. Each call is a whole
 * round, written as the library's users would write it, and comes from outside the pool.
 */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "subjects/subject.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A skynet's task has so many children. */
#define SKYNET_FAN_OUT 10
/* A board has four bits for the column of each row's queen, and the latest row lowest. */
#define MOST_QUEENS 14

/* About 100 ns of work. */
uint64_t task_work(uint64_t seed);

/* Writes the boards that add a safe queen to the @rows of @board, and returns their number. */
unsigned int queens_next(uint64_t board, unsigned int rows, unsigned int size, uint64_t *boards);

typedef uint64_t round_fn(void *pool, size_t size);
typedef void post_fn(void *pool, uint64_t *sums, uint64_t seed, size_t count);

struct runner {
	/* With default settings but for the number of threads. */
	void *(*create)(unsigned int threads);
	void (*destroy)(void *pool);

	/*
	 * Starts @count closures, and waits for all. Each holds @sums, @seed and its index, and adds
	 * task_work(seed + index) to sums[index]. Several threads may call it at once.
	 */
	post_fn *post;

	/*
	 * Starts tasks that return task_work() of 1 to @size, then gets each, and returns the sum.
	 * It is NULL if the library has no futures.
	 */
	round_fn *submit;

	/* As workloads/recursion.hpp defines them. Only classics.c needs the last two. */
	round_fn *tree;
	round_fn *skynet;
	round_fn *queens;
};

extern const struct runner runner;

#ifdef __cplusplus
}
#endif

#endif
