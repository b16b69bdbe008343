// SPDX-License-Identifier: MIT
/*
 * The tail of a submit while other producers are being preempted.
 *
 * More producers than CPUs submit without a pause. The thread that is timed sleeps before each of
 * its submits, so it has a fresh time slice and is seldom preempted itself. But it has often just
 * taken the CPU from a producer in the middle of a submit, and what it then waits for is the pool's.
 */
#include <stdlib.h>

#include "harness/clock.h"
#include "harness/cpus.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

#define BURST 256

struct flood {
	void *pool;
	atomic_bool stop;
};

static void *keep_submitting(void *arg)
{
	struct flood *flood = arg;

	event_post(&task_signal);
	while (!atomic_load_explicit(&flood->stop, memory_order_relaxed))
		fixture_send(flood->pool, TASK_EMPTY, 0, BURST);
	return NULL;
}

static void preempted(void)
{
	size_t producers = bench_arg("per_cpu", 1) * cpu_count();
	pthread_t *threads = bench_alloc(producers, sizeof(*threads));
	struct flood flood = { .pool = fixture_open(bench_arg("workers", 1), UNBOUNDED) };
	struct samples samples = samples_create(bench_scaled(2000));
	int64_t deadline;

	for (size_t i = 0; i < producers; i++)
		threads[i] = thread_start(keep_submitting, &flood);
	for (size_t i = 0; i < producers; i++)
		event_wait(&task_signal, "a producer to start");
	/* The backlog grows meanwhile, so a larger scale must not lengthen this without limit. */
	deadline = now() + (bench_scaled(MS(250)) < SEC(1) ? bench_scaled(MS(250)) : SEC(1));
	do {
		nap(US(100));
		fixture_time_submit(flood.pool, &samples);
	} while (samples_wanted(&samples) && now() < deadline);
	atomic_store(&flood.stop, true);
	for (size_t i = 0; i < producers; i++)
		thread_join(threads[i]);
	free(threads);
	fixture_close(flood.pool);
	samples_report(&samples, "submit_ns");
}

BENCH_CASES static void cases(void)
{
	bench_case(preempted, "preempted/per_cpu:2/workers:4");
}
