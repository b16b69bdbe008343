/* SPDX-License-Identifier: MIT */
/* Throughput: the time from the first submit of a batch until its last task has run. */
#ifndef BENCH_BATCH_H
#define BENCH_BATCH_H

#include "harness/task.h"

/* Sends @count tasks with consecutive indices. The loop is the subject's, so it calls directly. */
typedef void send_fn(void *target, enum task_kind kind, uint64_t first, uint64_t count);

/* Runs @tasks tasks, and returns the time taken. */
typedef int64_t batch_fn(void *context, uint64_t tasks);

struct producers {
	unsigned int count;
	send_fn *send;
	void *target;
	enum task_kind kind;
};

/* The batch_fn of a struct producers: its threads share the tasks out. */
int64_t producers_run(void *producers, uint64_t tasks);

/* Warms up with batches that grow from @least, then times one batch and reports tasks_per_s. */
void batch_measure(batch_fn *batch, void *context, uint64_t least);

/* Something that goes on beside a batch, between a call of @start and one of @stop. */
struct disturbance {
	void (*start)(void *context);
	void (*stop)(void *context);
	void *context;
};

/*
 * Reports steady_per_s without the disturbance, tasks_per_s with it, and kept_ratio. Each batch is
 * @stretch times the usual length.
 */
void batch_compare(struct producers *producers, struct disturbance disturbance,
		   unsigned int stretch);

/* Lists "@prefix/producers:P/workers:W@suffix" for the four usual shapes and this machine's own. */
void batch_list_shapes(void (*workload)(void), const char *prefix, const char *suffix);

/* Lists the cases of the workload "throughput" that every pool shares with plain threads. */
void batch_list_throughput(void (*workload)(void));

#endif
