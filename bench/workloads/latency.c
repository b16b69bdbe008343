// SPDX-License-Identifier: MIT
/* What a lightly loaded pool costs, in time to start a task, in CPU and in wake-ups. */
#include "workloads/latency.h"

#include <sys/prctl.h>

#include "harness/idleness.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

static void wake(void)
{
	size_t workers = bench_arg("workers", 1);
	void *pool = fixture_open(workers, UNBOUNDED);
	struct samples samples;

	if (!pool)
		return;
	samples = samples_create(bench_scaled(450));
	while (samples_wanted(&samples)) {
		int64_t start;

		nap(DOZE);
		start = now();
		fixture_send(pool, TASK_SIGNAL, samples.count, 1);
		samples_add(&samples, event_wait(&task_signal, "a task to start") - start);
	}
	fixture_close(pool);
	samples_report(&samples, "start_ns");
}

/* A sample holds the time at which its task is due, until the task makes that its delay. */
static void record_delay(void *context, uint64_t index)
{
	int64_t *sample = (int64_t *)context + index;

	*sample = now() - *sample;
}

/* Returns the CPU time of the submits, without that of sleeping between them. */
static int64_t submit_on_schedule(void *pool, struct samples *samples, int64_t period)
{
	int64_t due = now() + DOZE, cpu = 0;

	prctl(PR_SET_TIMERSLACK, 1UL);
	while (samples_wanted(samples)) {
		int64_t woke;

		sleep_until(due);
		woke = now();
		cpu -= clock_read(CLOCK_THREAD_CPUTIME_ID);
		for (; due <= woke && samples_wanted(samples); due += period) {
			samples_add(samples, due);
			fixture_send(pool, TASK_CUSTOM, samples->count - 1, 1);
		}
		cpu += clock_read(CLOCK_THREAD_CPUTIME_ID);
	}
	prctl(PR_SET_TIMERSLACK, 0UL);
	return cpu;
}

void latency_time_arrivals(void *pool)
{
	int64_t rate = (int64_t)bench_arg("per_s", 1), cpu;
	struct samples samples = samples_create(bench_scaled(rate < 100000 ? rate / 5 : rate / 10));

	task_setup.custom = record_delay;
	task_setup.context = samples.ns;
	nap(DOZE);

	cpu = -cpu_of_other_threads();
	cpu += submit_on_schedule(pool, &samples, SEC(1) / rate);
	ledger_settle();
	cpu += cpu_of_other_threads();

	fixture_close(pool);
	bench_report((double)cpu / (double)samples.count, "cpu_ns");
	samples_report(&samples, "start_ns");
}

static void arrival(void)
{
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);

	if (pool)
		latency_time_arrivals(pool);
}

static void idle(void)
{
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);

	if (!pool)
		return;
	idleness_measure();
	fixture_close(pool);
}

BENCH_CASES static void cases(void)
{
	bench_case(wake, "wake/workers:4");
	for (int rate = 1000; rate <= 100000; rate *= 100)
		bench_case(arrival, "arrival/per_s:%d/workers:4", rate);
	bench_case(idle, "idle/workers:4");
}
