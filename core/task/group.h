/* SPDX-License-Identifier: MIT */
/* A group, as pools and waits use it. */
#ifndef TIDE_GROUP_H
#define TIDE_GROUP_H

#include <tidepool/group.h>

#include "sync/waitlist.h"
#include "task/members.h"

/* A task keeps its group alive from the one call to the other. Returns 0 or -ENOMEM. */
int tide_group_add_task(struct tide_group *group, struct tide_owner *owner, uint32_t *epoch);
void tide_group_remove_task(struct tide_group *group);

/* Tell the job's future and then its group how it has ended, and drop the caller's reference. */
void tide_job_complete(struct tide_job *job, enum tide_outcome outcome);

/* Free those of a stash that is no longer its thread's. */
void tide_stash_empty_groups(struct tide_stash *stash);

/* A reference, for tide_group_release(). */
void tide_group_hold(struct tide_group *group);

/* A cancel begins an epoch, and so marks every task that joined in an earlier one. */
void tide_group_begin_epoch(struct tide_group *group);
uint32_t tide_group_epoch(struct tide_group *group);

/* False if it is empty. Otherwise it lasts until @follower is released. */
bool tide_group_follow(struct tide_group *group, struct tide_follower *follower,
		       const struct tide_follower_ops *ops);

/* If it has been unlinked already, it is released all the same. */
void tide_group_unfollow(struct tide_group *group, struct tide_follower *follower);

/* False if it is empty. Otherwise *@round names the stretch of time until it next is. */
bool tide_group_is_busy(struct tide_group *group, uint64_t *round);

/* By the round, since the next batch may have joined before a waiter gets to look. */
bool tide_group_has_emptied(struct tide_group *group, uint64_t round);

/* Those who wait for a round to end. They are also alerted whenever one of its pools alerts. */
struct tide_waitlist *tide_group_waiters(struct tide_group *group);

/* Its members in that pool, or NULL if it is not tied to that. They last as long as both do. */
struct tide_members *tide_group_members(struct tide_group *group, const struct tide_owner *owner);

/* The same, but it ties them if need be. NULL for lack of memory. */
struct tide_members *tide_group_tie(struct tide_group *group, struct tide_owner *owner);

/* The first of its pools, with a hold, or NULL if it has had no task. */
struct tide_owner *tide_group_first_owner(struct tide_group *group);

/*
 * Call @visit, with no lock held, for each of the group's pools that still exists and that passes
 * @filter, which may be NULL. True if any call returns true.
 */
bool tide_group_visit_pools(struct tide_group *group, bool (*filter)(struct tide_owner *owner),
			    bool (*visit)(struct tide_owner *owner, struct tide_group *group));

/* For a job that has a group. */
static inline struct tide_members *tide_members_of(const struct tide_job *job)
{
	return tide_group_members(job->group, tide_job_owner(job));
}

/* Whether it was in @group, which the caller keeps alive, when that was cancelled. */
static inline bool tide_job_is_cancelled_in(const struct tide_job *job, struct tide_group *group)
{
	return group && job->group == group && job->group_epoch != tide_group_epoch(group);
}

/* For a job that has yet to end, and so keeps its group alive. */
static inline bool tide_job_is_cancelled(const struct tide_job *job)
{
	return tide_job_is_cancelled_in(job, job->group);
}

#endif
