// SPDX-License-Identifier: MIT
/* A runner that loses or repeats a task as $FAULT says, to show that the benchmark notices. */
#include <stdlib.h>
#include <string.h>

#include "subjects/runner.h"

/* How often the last task of a round runs. */
static unsigned int last_runs(void)
{
	const char *fault = getenv("FAULT");

	if (fault && !strcmp(fault, "skip"))
		return 0;
	return fault && !strcmp(fault, "repeat") ? 2 : 1;
}

static void *create(unsigned int threads)
{
	(void)threads;
	return NULL;
}

static void post(void *pool, uint64_t *sums, uint64_t seed, size_t count)
{
	(void)pool;
	for (size_t i = 0; i < count - 1; i++)
		sums[i] += task_work(seed + i);
	sums[count - 1] += last_runs() * task_work(seed + count - 1);
}

static uint64_t submit(void *pool, size_t count)
{
	uint64_t sum = last_runs() * task_work(count);

	(void)pool;
	for (uint64_t seed = 1; seed < count; seed++)
		sum += task_work(seed);
	return sum;
}

static uint64_t tree(void *pool, size_t levels)
{
	return submit(pool, ((size_t)1 << levels) - 1);
}

static uint64_t skynet(void *pool, size_t leaves)
{
	uint64_t sum = last_runs() * (leaves - 1);

	(void)pool;
	for (uint64_t leaf = 0; leaf < leaves - 1; leaf++)
		sum += leaf;
	return sum;
}

static uint64_t solutions(uint64_t board, unsigned int rows, unsigned int size)
{
	uint64_t boards[MOST_QUEENS], sum = rows == size;
	unsigned int count = queens_next(board, rows, size, boards);

	for (unsigned int i = 0; i < count; i++)
		sum += (!rows && i == count - 1 ? last_runs() : 1) *
		       solutions(boards[i], rows + 1, size);
	return sum;
}

static uint64_t queens(void *pool, size_t size)
{
	(void)pool;
	return solutions(0, 0, size);
}

const struct runner runner = { create, free, post, submit, tree, skynet, queens };
