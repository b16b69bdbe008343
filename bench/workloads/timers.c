// SPDX-License-Identifier: MIT
/* How late a delayed task starts. */
#include "harness/clock.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

static int64_t lateness(void *timers, int64_t delay, uint64_t index)
{
	int64_t due = now() + delay, started;

	timers_arm(timers, delay, task_token(TASK_SIGNAL, index));
	started = event_wait(&task_signal, "a timer to fire");
	if (started < due)
		bench_fail("a timer fired %lld ns early", (long long)(due - started));
	return started - due;
}

static void timer_late(void)
{
	int64_t delay = US((int64_t)bench_arg("delay_us", 1));
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED), *timers;
	struct samples samples;

	if (!pool)
		return;
	samples = samples_create(bench_scaled(200));
	timers = timers_create(pool);
	/* The first timer may have to start whatever keeps the time. */
	lateness(timers, delay, samples.room);
	while (samples_wanted(&samples))
		samples_add(&samples, lateness(timers, delay, samples.count));
	timers_destroy(timers);
	fixture_close(pool);
	samples_report(&samples, "late_ns");
}

BENCH_CASES static void cases(void)
{
	bench_case(timer_late, "timer_late/delay_us:1000/workers:4");
}
