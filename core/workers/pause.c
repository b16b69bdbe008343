/* SPDX-License-Identifier: MIT */
#include "workers/pause.h"

static bool is_resumed(struct tide_workers *workers)
{
	return !tide_scheduler_is_paused(workers->setup.scheduler);
}

static void set_withheld(struct tide_worker *worker, struct tide_job *job)
{
	tide_lock(&worker->workers->lock);
	worker->withheld = job;
	tide_unlock(&worker->workers->lock);
}

void tide_pause_withhold(struct tide_worker *worker, struct tide_item item)
{
	set_withheld(worker, tide_job_of(item));
	do {
		tide_worker_set_busy(worker, false);
		tide_workers_sleep(worker->workers, is_resumed, TIDE_FOREVER, false);
		tide_worker_set_busy(worker, true);
	} while (!is_resumed(worker->workers));
	set_withheld(worker, NULL);
}

void tide_pause_extract(struct tide_workers *workers, struct tide_group *group,
			struct tide_list *claimed)
{
	struct tide_scheduler *scheduler = workers->setup.scheduler;

	tide_lock(&workers->lock);
	for_each_link(link, &workers->list) {
		struct tide_job *job = tide_worker_of(link)->withheld;

		if (job && tide_job_is_cancelled_in(job, group) &&
		    tide_scheduler_revoke(scheduler, job)) {
			tide_ages_remove(&scheduler->ages, job);
			tide_list_append(claimed, &job->link);
		}
	}
	tide_unlock(&workers->lock);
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
