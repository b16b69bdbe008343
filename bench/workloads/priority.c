// SPDX-License-Identifier: MIT
/* How soon a task of high priority starts in a tidepool that is overloaded. */
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

/* The length drops to 0 after the last sample, or the backlog would take longer than the case. */
static void spin_for(void *length, uint64_t index)
{
	int64_t ns = atomic_load_explicit((_Atomic int64_t *)length, memory_order_relaxed);

	(void)index;
	if (!ns)
		return;
	for (int64_t end = now() + ns; now() < end;)
		;
}

static void top_up(void *pool, int64_t backlog, uint64_t *sent)
{
	int64_t lacking = backlog - ledger_pending();

	if (lacking <= 0)
		return;
	fixture_send(pool, TASK_CUSTOM, *sent, lacking);
	*sent += lacking;
}

static int64_t overtake(void *pool, uint64_t index)
{
	struct tide_task task = TIDE_TASK_INIT;
	int64_t start = now();

	task.fn = task_run;
	task.arg = task_token(TASK_SIGNAL, index);
	task.priority = TIDE_PRIORITY_HIGH;
	bench_check(tide_submit_task(pool, &task, NULL), "tide_submit_task");
	return event_wait(&task_signal, "a high task to start") - start;
}

static void priority(void)
{
	_Atomic int64_t length = (int64_t)bench_arg("task_ns", 1);
	int64_t backlog = (int64_t)bench_arg("backlog", 1);
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	struct samples samples = samples_create(bench_scaled(60));
	uint64_t sent = 0;

	task_setup.custom = spin_for;
	task_setup.context = (void *)&length;
	while (samples_wanted(&samples)) {
		top_up(pool, backlog, &sent);
		/* The same pause as before a sample of the wake latency. */
		nap(DOZE);
		samples_add(&samples, overtake(pool, samples.count));
	}
	atomic_store(&length, 0);
	fixture_close(pool);
	samples_report(&samples, "start_ns");
}

BENCH_CASES static void cases(void)
{
	bench_case(priority, "priority/task_ns:10000/backlog:100000/workers:4");
}
