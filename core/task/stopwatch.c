/* SPDX-License-Identifier: MIT */
#include "task/stopwatch.h"

struct tide_lap tide_stopwatch_suspend(struct tide_stopwatch *watch)
{
	struct tide_lap lap = { atomic_load(&watch->since),
				{ atomic_load(&watch->fn), atomic_load(&watch->arg) },
				atomic_load(&watch->label) };

	atomic_store_explicit(&watch->since, 0, memory_order_relaxed);
	return lap;
}

/* A nanosecond later, or a reader could mix the inner task's fields with this start. */
void tide_stopwatch_resume(struct tide_stopwatch *watch, const struct tide_lap *lap)
{
	tide_stopwatch_start(watch, lap->call, lap->label, lap->since + 1);
}

void tide_stopwatch_read(struct tide_stopwatch *watch, struct tide_worker_info *info)
{
	int64_t since = atomic_load(&watch->since);
	struct tide_worker_info seen = *info;

	seen.fn = atomic_load(&watch->fn);
	tide_race("stopwatch: half read");
	seen.arg = atomic_load(&watch->arg);
	seen.label = atomic_load(&watch->label);
	/* If it has changed, the worker was between tasks at some instant, which is an answer too. */
	if (!since || atomic_load(&watch->since) != since)
		return;
	seen.running_for = tide_now() - since;
	*info = seen;
}
