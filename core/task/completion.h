/* SPDX-License-Identifier: MIT */
/* The last step of a job's end. */
#ifndef TIDE_COMPLETION_H
#define TIDE_COMPLETION_H

#include "task/group.h"
#include "task/notice.h"

static inline void tide_job_tell_future(struct tide_job *job, enum tide_outcome outcome)
{
	if (job->has_future && tide_future_make_ready(&job->future, outcome))
		tide_job_give_notice(job, outcome);
}

/*
 * Tell the job's future and then its groups how it has ended, and drop the caller's reference. @second
 * is its second group, and @awaited the one that the caller waits for. Either may be NULL.
 */
static inline __attribute__((always_inline)) void
tide_job_complete(struct tide_job *job, enum tide_outcome outcome, struct tide_group *second,
		  const struct tide_group *awaited)
{
	struct tide_group *group = job->group;

	if (group && outcome != TIDE_COMPLETED)
		atomic_fetch_add(&group->dropped, 1);
	if (second && outcome != TIDE_COMPLETED)
		atomic_fetch_add(&second->dropped, 1);
	tide_job_tell_future(job, outcome);
	tide_job_unlist(job);
	tide_job_put(job);
	tide_race("job: ready, still in its group");
	if (tide_unlikely(second))
		tide_group_remove(second, 1, false);
	if (group)
		tide_group_remove(group, 1, group == awaited);
}

#endif
