/* SPDX-License-Identifier: MIT */
#include "workers/pause.h"

static bool is_resumed(struct tide_workers *workers)
{
	return !tide_scheduler_is_paused(workers->setup.scheduler);
}

void tide_pause_withhold(struct tide_worker *worker)
{
	tide_tab_close(&worker->tab, worker->workers->setup.demand);
	tide_workers_notice_idleness(worker->workers);
	do {
		tide_worker_set_busy(worker, false);
		tide_workers_sleep(worker->workers, is_resumed, TIDE_FOREVER, NULL);
		tide_worker_set_busy(worker, true);
	} while (!is_resumed(worker->workers));
}

bool tide_pause_begin_inline(struct tide_workers *workers)
{
	/* The first look keeps refusals from disturbing a wait for the pause. */
	if (!is_resumed(workers))
		return false;
	atomic_fetch_add(&workers->running_inline, 1);
	if (is_resumed(workers))
		return true;
	tide_pause_end_inline(workers);
	return false;
}

void tide_pause_end_inline(struct tide_workers *workers)
{
	if (atomic_fetch_sub(&workers->running_inline, 1) == 1 && !is_resumed(workers))
		tide_waitlist_recheck(&workers->observers, SIZE_MAX);
}

unsigned int tide_pause_count_busy(struct tide_workers *workers)
{
	unsigned int busy = 0;

	tide_assert_locked(&workers->lock);
	for_each_link(link, &workers->list)
		busy += atomic_load(&tide_worker_of(link)->busy);
	return busy;
}

bool tide_pause_nothing_runs(struct tide_workers *workers)
{
	bool nothing;

	tide_lock(&workers->lock);
	nothing = !tide_pause_count_busy(workers) && !atomic_load(&workers->running_inline);
	tide_unlock(&workers->lock);
	return nothing;
}

bool tide_pause_is_settled(struct tide_workers *workers)
{
	return is_resumed(workers) || tide_pause_nothing_runs(workers);
}
