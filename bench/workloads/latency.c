// SPDX-License-Identifier: MIT
/* What a lightly loaded pool costs, in time to start a task, in CPU and in wake-ups. */
#include <sys/prctl.h>
#include <sys/resource.h>

#include "harness/clock.h"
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
	samples = samples_create(bench_scaled(workers < 1000 ? 450 : 150));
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

static int64_t cpu_of_other_threads(void)
{
	return clock_read(CLOCK_PROCESS_CPUTIME_ID) - clock_read(CLOCK_THREAD_CPUTIME_ID);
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

static void arrival(void)
{
	int64_t rate = (int64_t)bench_arg("per_s", 1), cpu;
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	struct samples samples;

	if (!pool)
		return;
	samples = samples_create(bench_scaled(rate < 100000 ? rate / 5 : rate / 10));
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

static long switches_of(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static long switches_of_other_threads(void)
{
	return switches_of(RUSAGE_SELF) - switches_of(RUSAGE_THREAD);
}

static void idle(void)
{
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	int64_t span = bench_scaled(MS(100));
	long before, woken;

	if (!pool)
		return;
	nap(30 * DOZE);
	before = switches_of_other_threads();
	nap(span);
	woken = switches_of_other_threads() - before;
	/* A switch of this thread between the two reads can leave the difference below zero. */
	bench_report(per_second(woken > 0 ? woken : 0, span), "wakeups_per_s");
	fixture_close(pool);
}

BENCH_CASES static void cases(void)
{
	bench_case(wake, "wake/workers:4");
	bench_case(wake, "wake/workers:1000");
	for (int rate = 1000; rate <= 100000; rate *= 10)
		bench_case(arrival, "arrival/per_s:%d/workers:4", rate);
	bench_case(idle, "idle/workers:4");
}
