/* SPDX-License-Identifier: MIT */
#include "sched/scheduler.h"

/* A sweep visits every item, so it waits for enough dead ones to pay for that. */
#define SWEEP_MARGIN 64

int tide_scheduler_init(struct tide_scheduler *scheduler)
{
	scheduler->store = tide_store_create();
	tide_ages_init(&scheduler->ages);
	return scheduler->store ? 0 : -ENOMEM;
}

void tide_scheduler_fit(struct tide_scheduler *scheduler, size_t places)
{
	tide_store_resize(scheduler->store, places);
}

static void bury(struct tide_scheduler *scheduler, struct tide_job *job)
{
	atomic_fetch_sub(&scheduler->dead, 1);
	tide_job_put(job);
}

void tide_scheduler_destroy(struct tide_scheduler *scheduler)
{
	struct tide_item item;

	while (tide_scheduler_pop(scheduler, &item))
		bury(scheduler, tide_job_of(item));
	tide_store_destroy(scheduler->store);
}

bool tide_scheduler_claim(struct tide_scheduler *scheduler, struct tide_item item,
			  enum tide_phase phase)
{
	struct tide_job *job = tide_job_of(item);
	uint32_t queued = TIDE_QUEUED;

	if (!job)
		return true;
	if (!atomic_compare_exchange_strong(&job->phase, &queued, phase)) {
		bury(scheduler, job);
		return false;
	}
	tide_ages_remove(&scheduler->ages, job);
	return true;
}

bool tide_scheduler_evict(struct tide_scheduler *scheduler, struct tide_item *item)
{
	while (tide_scheduler_pop(scheduler, item)) {
		if (tide_scheduler_claim(scheduler, *item, TIDE_ENDED))
			return true;
	}
	return false;
}

void tide_scheduler_note_dead(struct tide_scheduler *scheduler, struct tide_job *job)
{
	tide_ages_remove(&scheduler->ages, job);
	atomic_fetch_add(&scheduler->dead, 1);
}

static bool bury_if_dead(struct tide_item item, void *scheduler)
{
	struct tide_job *job = tide_job_of(item);

	if (!job || atomic_load(&job->phase) != TIDE_DEAD)
		return false;
	bury(scheduler, job);
	return true;
}

void tide_scheduler_sweep(struct tide_scheduler *scheduler, size_t live)
{
	ptrdiff_t beyond_margin = atomic_load(&scheduler->dead) - SWEEP_MARGIN;

	if (beyond_margin > 0 && (size_t)beyond_margin > live)
		tide_store_sweep(scheduler->store, bury_if_dead, scheduler);
}
