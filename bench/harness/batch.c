// SPDX-License-Identifier: MIT
#include "harness/batch.h"

#include <stdlib.h>

#include "harness/clock.h"
#include "harness/cpus.h"
#include "harness/shim.h"

/* Many time slices, so that every batch includes preemption. */
#define BATCH_TIME MS(60)

struct producer {
	const struct producers *all;
	pthread_barrier_t *ready;
	pthread_t thread;
	uint64_t first;
	uint64_t count;
	int64_t start; /* read after the join */
};

static void *produce(void *arg)
{
	struct producer *self = arg;
	const struct producers *all = self->all;

	ledger_account();
	pthread_barrier_wait(self->ready);
	self->start = now();
	all->send(all->target, all->kind, self->first, self->count);
	return NULL;
}

/* Sleeps until a task sent behind all others has run, which leaves only stragglers to poll for. */
static void await_last_task(const struct producers *all)
{
	all->send(all->target, TASK_SIGNAL, 0, 1);
	event_wait(&task_signal, "the last task of the batch");
	ledger_settle();
}

int64_t producers_run(void *producers, uint64_t tasks)
{
	const struct producers *all = producers;
	struct producer *each = bench_alloc(all->count, sizeof(*each));
	int64_t start = INT64_MAX;
	pthread_barrier_t ready;

	pthread_barrier_init(&ready, NULL, all->count);
	for (unsigned int i = 0; i < all->count; i++) {
		each[i] = (struct producer){ all, &ready, .first = tasks * i / all->count };
		each[i].count = tasks * (i + 1) / all->count - each[i].first;
		each[i].thread = thread_start(produce, &each[i]);
	}
	for (unsigned int i = 0; i < all->count; i++) {
		thread_join(each[i].thread);
		if (each[i].start < start)
			start = each[i].start;
	}
	pthread_barrier_destroy(&ready);
	free(each);
	await_last_task(all);
	return now() - start;
}

static uint64_t resized_for(int64_t wanted, uint64_t tasks, int64_t took)
{
	return (uint64_t)((double)tasks * (double)wanted / (double)took) + 1;
}

/*
 * One slow batch may be no more than a late wake-up, so it takes two to end the search. The size
 * only doubles, since in some pools a task costs more the more are queued.
 */
static uint64_t calibrate(batch_fn *batch, void *context, uint64_t least)
{
	int64_t wanted = bench_scaled(BATCH_TIME), before = 0, took;
	uint64_t tasks = least;

	while ((took = batch(context, tasks)) < wanted / 4 || before < wanted / 8) {
		before = took;
		tasks *= 2;
	}
	return took < wanted ? resized_for(wanted, tasks, took) : tasks;
}

void batch_measure(batch_fn *batch, void *context, uint64_t least)
{
	uint64_t tasks = calibrate(batch, context, least);
	int64_t took, wanted = bench_scaled(BATCH_TIME);

	/* A disturbed calibration must not leave a batch too short to be preempted. */
	while ((took = batch(context, tasks)) < wanted / 2)
		tasks *= 2;
	bench_report_time(took);
	bench_report(per_second(tasks, took), "tasks_per_s");
	bench_report((double)tasks, "tasks");
}

/* Steady, disturbed, disturbed, steady: a drift in the machine's speed weighs on both alike. */
void batch_compare(struct producers *producers, struct disturbance disturbance,
		   unsigned int stretch)
{
	uint64_t tasks = stretch * calibrate(producers_run, producers, producers->count);
	int64_t steady, disturbed;

	/* Or the first batch alone would pay for the storage of so large a backlog. */
	producers_run(producers, tasks);
	steady = producers_run(producers, tasks);
	disturbance.start(disturbance.context);
	disturbed = producers_run(producers, tasks);
	disturbed += producers_run(producers, tasks);
	disturbance.stop(disturbance.context);
	steady += producers_run(producers, tasks);

	bench_report(per_second(2 * tasks, steady), "steady_per_s");
	bench_report(per_second(2 * tasks, disturbed), "tasks_per_s");
	bench_report((double)steady / (double)disturbed, "kept_ratio");
}

void batch_list_shapes(void (*workload)(void), const char *prefix, const char *suffix)
{
	unsigned int cpus = cpu_count();
	const struct {
		unsigned int producers, workers;
		bool listed;
	} shapes[] = { { 1, 1, true },
		       { 1, 4, true },
		       { 4, 4, true },
		       { 16, 16, true },
		       { 1, cpus, cpus > 4 },
		       { cpus, cpus, cpus > 4 && cpus != 16 },
		       { 2 * cpus, 2 * cpus, cpus > 8 } };

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		if (shapes[i].listed)
			bench_case(workload, "%s/producers:%u/workers:%u%s", prefix,
				   shapes[i].producers, shapes[i].workers, suffix);
}

void batch_list_throughput(void (*workload)(void))
{
	batch_list_shapes(workload, "throughput/task_ns:0", "");
	batch_list_shapes(workload, "throughput/task_ns:10000", "");
}
