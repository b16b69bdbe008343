/* SPDX-License-Identifier: MIT */
/* A binary tree in which each task works for about 100 ns, starts two more, and waits for them. */
#ifndef BENCH_TREE_H
#define BENCH_TREE_H

#include "subjects/subject.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The work of the task that is numbered @node. The root is 1, and its children 2 and 3. */
uint64_t tree_work(uint64_t node);

/* Runs a whole tree from outside @runner's threads, and returns the sum of all its work. */
typedef uint64_t tree_fn(void *runner, unsigned int levels);

/* Checks each sum, and reports tasks_per_s. */
void tree_measure(tree_fn *run, void *runner);

/* Each subject defines the workload "tree", since how it starts and waits is all that differs. */
void tree(void);

#ifdef __cplusplus
}
#endif

#endif
