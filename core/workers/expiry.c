/* SPDX-License-Identifier: MIT */
#include "workers/expiry.h"

#include "base/thread.h"

void tide_expiry_init(struct tide_expiry *expiry, struct tide_runner *runner)
{
	tide_drops_init(&expiry->drops, runner, TIDE_EXPIRED);
	expiry->runner = runner;
}

static void *expiry_main(void *arg)
{
	struct tide_expiry *expiry = arg;

	tide_workers_adopt_thread(expiry->runner->parts.workers, "expiry");
	for (;;) {
		tide_alarm_reset(&expiry->alarm);
		if (atomic_load(&expiry->is_to_stop))
			return NULL;
		tide_drops_begin(&expiry->drops);
		tide_drops_finish(&expiry->drops);
		tide_alarm_sleep(&expiry->alarm, INT64_MAX);
	}
}

static bool start_expiry_thread(struct tide_expiry *expiry)
{
	if (!expiry->has_thread)
		expiry->has_thread =
			!tide_thread_create(&expiry->thread, expiry_main, expiry,
					    tide_workers_stack_size(expiry->runner->parts.workers));
	return expiry->has_thread;
}

void tide_expire(struct tide_expiry *expiry, struct tide_job *job)
{
	if (!tide_runner_drop_calls_back(expiry->runner, job) || !start_expiry_thread(expiry)) {
		tide_runner_drop_and_sweep(expiry->runner, job, TIDE_EXPIRED);
		return;
	}
	tide_ages_remove(&expiry->runner->parts.scheduler->ages, job);
	tide_drops_add(&expiry->drops, job);
	tide_alarm_ring(&expiry->alarm);
}

void tide_expiry_stop(struct tide_expiry *expiry)
{
	if (!expiry->has_thread)
		return;
	atomic_store(&expiry->is_to_stop, true);
	tide_alarm_ring(&expiry->alarm);
	tide_thread_join(expiry->thread);
}
