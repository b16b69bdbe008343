/* SPDX-License-Identifier: MIT */
#include "sched/ages.h"

void tide_ages_init(struct tide_ages *ages)
{
	tide_list_init(&ages->jobs);
}

void tide_ages_add_timed(struct tide_ages *ages, struct tide_job *job)
{
	job->ready_since = tide_now();
	tide_lock(&ages->lock);
	tide_list_append(&ages->jobs, &job->link);
	tide_unlock(&ages->lock);
}

void tide_ages_remove_timed(struct tide_ages *ages, struct tide_job *job)
{
	tide_lock(&ages->lock);
	tide_list_remove(&job->link);
	tide_unlock(&ages->lock);
}

int64_t tide_ages_oldest(struct tide_ages *ages)
{
	int64_t since = 0;

	tide_lock(&ages->lock);
	if (!tide_list_is_empty(&ages->jobs))
		since = tide_job_of_link(ages->jobs.next)->ready_since;
	tide_unlock(&ages->lock);
	return since ? tide_now() - since : 0;
}
