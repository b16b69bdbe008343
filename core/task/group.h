/* SPDX-License-Identifier: MIT */
/* A group, as pools and waits use it. */
#ifndef TIDE_GROUP_H
#define TIDE_GROUP_H

#include <tidepool/group.h>

#include "sync/waitlist.h"
#include "task/members.h"

/* The state counts members, and above them and a flag the times that it has emptied, which may wrap. */
#define TIDE_GROUP_LET_GO \
	(UINT64_C(1) << 35) /* the last member is to drop the creator's reference */
#define TIDE_ONE_ROUND (UINT64_C(1) << 36)

/*
 * A pool that has had a task in the group. Ties last as long as the group, so their chain can be
 * walked with no lock. One whose pool is destroyed is used for the next new pool.
 */
struct tide_tie {
	struct tide_listener listener;
	struct tide_group *group;	  /* constant */
	struct tide_owner *_Atomic owner; /* changed and followed under the group's lock */
	struct tide_tie *_Atomic next;	  /* set once, under the group's lock */
	struct tide_members *members;	  /* constant */
};

struct tide_group {
	TIDE_OWN_LINE _Atomic uint64_t state; /* no lock */
	struct tide_spare_object spare;	      /* in a stash */
	_Atomic size_t refs; /* no lock: the creator's, and those of tide_group_hold() */
	struct tide_waitlist
		waiters;	  /* for a round to end; alerted whenever one of its pools alerts */
	_Atomic uint64_t enters;  /* no lock: those that have had no leave */
	_Atomic uint64_t dropped; /* no lock */

	/* Read by each submit, and seldom written. */
	TIDE_OWN_LINE struct tide_tie first_tie;
	_Atomic uint32_t epoch;	    /* no lock */
	_Atomic bool has_followers; /* written under the lock */
	struct tide_lock lock;
	struct tide_list followers; /* under the lock; by their rounds */

	TIDE_OWN_LINE struct tide_members first_members;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_tie(each, group) \
	for (struct tide_tie *each = &(group)->first_tie; each; each = atomic_load(&each->next))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Free those of a stash that is no longer its thread's. */
void tide_stash_empty_groups(struct tide_stash *stash);

/* A cancel begins an epoch, and so marks every task that joined in an earlier one. */
void tide_group_begin_epoch(struct tide_group *group);

/* False if it is empty. Otherwise it lasts until @follower is released. */
bool tide_group_follow(struct tide_group *group, struct tide_follower *follower,
		       const struct tide_follower_ops *ops);

/* If it has been unlinked already, it is released all the same. */
void tide_group_unfollow(struct tide_group *group, struct tide_follower *follower);

/* The first of its pools, with a hold, or NULL if it has had no task. */
struct tide_owner *tide_group_first_owner(struct tide_group *group);

/*
 * Call @visit, with no lock held, for each of the group's pools that still exists and that passes
 * @filter, which may be NULL. True if any call returns true.
 */
bool tide_group_visit_pools(struct tide_group *group, bool (*filter)(struct tide_owner *owner),
			    bool (*visit)(struct tide_owner *owner, struct tide_group *group));

struct tide_members *tide_group_tie_slow(struct tide_group *group, struct tide_owner *owner);
void tide_group_end_round(struct tide_group *group);
void tide_group_put(struct tide_group *group);

/* Its members in that pool, or NULL if it is not tied to that. They last as long as both do. */
static inline struct tide_members *tide_group_members(struct tide_group *group,
						      const struct tide_owner *owner)
{
	for_each_tie(tie, group) {
		if (atomic_load(&tie->owner) == owner)
			return tie->members;
	}
	return NULL;
}

/* The same, but it ties them if need be. NULL for lack of memory. */
static inline struct tide_members *tide_group_tie(struct tide_group *group,
						  struct tide_owner *owner)
{
	struct tide_members *members = tide_group_members(group, owner);

	return tide_likely(members) ? members : tide_group_tie_slow(group, owner);
}

/* A reference, for tide_group_put(). */
static inline void tide_group_hold(struct tide_group *group)
{
	atomic_fetch_add(&group->refs, 1);
}

static inline uint32_t tide_group_epoch(struct tide_group *group)
{
	return atomic_load(&group->epoch);
}

/* A member keeps its group alive from this call until it is removed. */
static inline void tide_group_add(struct tide_group *group)
{
	atomic_fetch_add(&group->state, 1);
}

/* If the caller @waits for the group, that keeps it alive, and spares it a reference. */
static inline void tide_group_remove(struct tide_group *group, size_t members, bool waits)
{
	uint64_t state = atomic_load(&group->state);
	bool is_last, inherits, holds = false;

	tide_sanitizer_release(group);
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_sleep(). */
	do {
		is_last = state % TIDE_GROUP_LET_GO == members;
		if (is_last && !waits && !holds) {
			tide_group_hold(group);
			holds = true;
		}
	} while (!atomic_compare_exchange_weak(
		&group->state, &state,
		is_last ? state - state % TIDE_ONE_ROUND + TIDE_ONE_ROUND : state - members));
	if (is_last)
		tide_race("group: emptied, nobody told");
	if (is_last &&
	    (atomic_load(&group->has_followers) || tide_waitlist_has_sleepers(&group->waiters)))
		tide_group_end_round(group);
	inherits = is_last && (state & TIDE_GROUP_LET_GO);
	if (holds && inherits)
		atomic_fetch_sub(&group->refs, 1);
	if (holds || inherits)
		tide_group_put(group);
}

/* False if it is empty. Otherwise *@round names the stretch of time until it next is. */
static inline bool tide_group_is_busy(struct tide_group *group, uint64_t *round)
{
	uint64_t state = atomic_load(&group->state);

	*round = state / TIDE_ONE_ROUND;
	if (state % TIDE_ONE_ROUND)
		return true;
	tide_sanitizer_acquire(group);
	return false;
}

/* By the round, since the next batch may have joined before a waiter gets to look. */
static inline bool tide_group_has_emptied(struct tide_group *group, uint64_t round)
{
	if (atomic_load(&group->state) / TIDE_ONE_ROUND == round)
		return false;
	tide_sanitizer_acquire(group);
	return true;
}

/* For a job that has a group. */
static inline struct tide_members *tide_members_of(const struct tide_job *job)
{
	return tide_group_members(job->group, tide_job_owner(job));
}

/* For a job that has a group. */
static inline void tide_job_list(struct tide_job *job, bool is_parked)
{
	job->is_member = true;
	tide_members_add(tide_members_of(job), &job->member_link, is_parked);
}

/* For a claimed job, before its reference is dropped. */
static inline void tide_job_unlist(struct tide_job *job)
{
	if (job->is_member)
		tide_members_remove(tide_members_of(job),
				    &(struct tide_list *){ &job->member_link }, 1);
}

/* For a job that has a second group. */
static inline struct tide_members *tide_second_members_of(const struct tide_large_job *large)
{
	return tide_group_members(large->second.group, tide_job_owner(&large->job));
}

/* Whether it was in @group, which the caller keeps alive, when that was cancelled. */
static inline bool tide_job_is_cancelled_in(const struct tide_job *job, struct tide_group *group)
{
	return group && tide_job_is_in(job, group) &&
	       tide_job_epoch_in(job, group) != tide_group_epoch(group);
}

/* For a job that has yet to end, and so keeps its groups alive. */
static inline bool tide_job_is_cancelled(const struct tide_job *job)
{
	return tide_job_is_cancelled_in(job, job->group) ||
	       tide_job_is_cancelled_in(job, tide_second_group_of(job));
}

#endif
