/* SPDX-License-Identifier: MIT */
#include "workers/expiry.h"

#include "base/thread.h"

void tide_expiry_init(struct tide_expiry *expiry, struct tide_runner *runner)
{
	tide_list_init(&expiry->jobs);
	expiry->runner = runner;
}

static void *expiry_main(void *arg)
{
	struct tide_expiry *expiry = arg;

	tide_workers_adopt_thread(expiry->runner->parts.workers, "expiry");
	for (;;) {
		struct tide_job *job;
		bool is_to_stop;

		tide_alarm_reset(&expiry->alarm);
		tide_lock(&expiry->lock);
		job = tide_job_pop(&expiry->jobs);
		is_to_stop = expiry->is_to_stop;
		tide_unlock(&expiry->lock);
		if (is_to_stop)
			return NULL;
		if (job)
			tide_runner_drop_and_sweep(expiry->runner, job, TIDE_EXPIRED);
		else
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
	tide_runner_set_aside(expiry->runner, job);
	tide_ages_remove(&expiry->runner->parts.scheduler->ages, job);
	tide_lock(&expiry->lock);
	tide_list_append(&expiry->jobs, &job->link);
	tide_unlock(&expiry->lock);
	tide_alarm_ring(&expiry->alarm);
}

void tide_expiry_stop(struct tide_expiry *expiry)
{
	if (!expiry->has_thread)
		return;
	tide_lock(&expiry->lock);
	expiry->is_to_stop = true;
	tide_unlock(&expiry->lock);
	tide_alarm_ring(&expiry->alarm);
	tide_thread_join(expiry->thread);
}
