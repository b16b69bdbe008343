/* SPDX-License-Identifier: MIT */
#include "sched/ages.h"

void tide_ages_init(struct tide_ages *ages)
{
	tide_list_init(&ages->jobs);
}

void tide_ages_add(struct tide_ages *ages, struct tide_job *job)
{
	job->admitted = tide_now();
	tide_lock(&ages->lock);
	tide_list_append(&ages->jobs, &job->link);
	tide_unlock(&ages->lock);
}

void tide_ages_remove(struct tide_ages *ages, struct tide_job *job)
{
	if (!job->admitted)
		return;
	tide_lock(&ages->lock);
	tide_list_remove(&job->link);
	tide_unlock(&ages->lock);
}

int64_t tide_ages_oldest(struct tide_ages *ages)
{
	int64_t admitted = 0;

	tide_lock(&ages->lock);
	if (!tide_list_is_empty(&ages->jobs))
		admitted = tide_container_of(ages->jobs.next, struct tide_job, link)->admitted;
	tide_unlock(&ages->lock);
	return admitted ? tide_now() - admitted : 0;
}
