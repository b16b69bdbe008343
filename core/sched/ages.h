/* SPDX-License-Identifier: MIT */
/* The timed jobs that are waiting, oldest first, since a store cannot be looked into. */
#ifndef TIDE_AGES_H
#define TIDE_AGES_H

#include "task/job.h"

struct tide_ages {
	struct tide_lock lock; /* protects the list; nothing nests inside it */
	struct tide_list jobs;
};

void tide_ages_init(struct tide_ages *ages);

void tide_ages_add_timed(struct tide_ages *ages, struct tide_job *job);
void tide_ages_remove_timed(struct tide_ages *ages, struct tide_job *job);

/* The job's wait begins. An untimed one is left alone. */
static inline void tide_ages_add(struct tide_ages *ages, struct tide_job *job)
{
	if (job->timed)
		tide_ages_add_timed(ages, job);
}

/* For whoever has claimed the job. Afterwards it is not on the list, and cannot be added. */
static inline void tide_ages_remove(struct tide_ages *ages, struct tide_job *job)
{
	if (job->timed && job->ready_since)
		tide_ages_remove_timed(ages, job);
	job->timed = false;
}

/* How long the oldest has been queued, or 0. */
int64_t tide_ages_oldest(struct tide_ages *ages);

#endif
