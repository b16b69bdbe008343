/* SPDX-License-Identifier: MIT */
/*
 * Telling when a paused pool runs nothing, at no cost to a pool that is busy.
 *
 * A worker is marked busy when it finds a task after having had none, and not for each task. It
 * then reads whether the pool is paused before it starts any, while a pauser sets that and then
 * reads the marks. So either the task does not start, or the pauser waits for it.
 */
#ifndef TIDE_PAUSE_H
#define TIDE_PAUSE_H

#include "workers/workers.h"

static inline void tide_worker_set_busy(struct tide_worker *worker, bool busy)
{
	struct tide_workers *workers = worker->workers;

	atomic_store(&worker->busy, busy);
	if (!busy && tide_unlikely(tide_scheduler_is_paused(workers->setup.scheduler)))
		tide_waitlist_recheck(&workers->observers, SIZE_MAX);
}

/* It has no task for now, so the pool may have become idle, or settled in its pause. */
static inline void tide_worker_rest(struct tide_worker *worker)
{
	tide_activity_begin(&worker->activity, NULL, NULL);
	tide_tab_close(&worker->tab, worker->workers->setup.demand);
	if (worker->turns.charge.tenant)
		tide_tenants_settle(&worker->workers->setup.scheduler->tenants,
				    &worker->turns.charge);
	if (worker->turns.spawns.is_engaged)
		tide_spawns_disengage(&worker->workers->setup.scheduler->spawns,
				      &worker->turns.spawns);
	tide_worker_set_busy(worker, false);
	tide_workers_notice_idleness(worker->workers);
}

/* A store cannot take an item back, so a worker that has popped one keeps it until the resume. */
void tide_pause_withhold(struct tide_worker *worker);

/* Around a task that its submitter runs. If the first returns false, the pool is paused. */
bool tide_pause_begin_inline(struct tide_workers *workers);
void tide_pause_end_inline(struct tide_workers *workers);

/* No worker is marked busy, and no task is running inside its submit. */
bool tide_pause_nothing_runs(struct tide_workers *workers);

/* For tide_workers_sleep(): nothing is running, or the pool is not paused. */
bool tide_pause_is_settled(struct tide_workers *workers);

/* This one needs the workers' lock. */
unsigned int tide_pause_count_busy(struct tide_workers *workers);

#endif
