/* SPDX-License-Identifier: MIT */
/*
 * The tasks that a group has in one pool and that have yet to start. A worker that waits for the
 * group runs them, and a cancel drops them, so neither has to search the pool's backlog.
 *
 * A job stays listed when it is taken, and whoever ends it takes it off before letting go of it. So
 * the lock keeps each one alive. Spawns are listed only once somebody asks, by
 * tide_spawns_list_members(), or while the group is watched.
 */
#ifndef TIDE_MEMBERS_H
#define TIDE_MEMBERS_H

#include "task/job.h"
#include "task/watch.h"

#define TIDE_PRIORITIES (TIDE_PRIORITY_HIGH - TIDE_PRIORITY_LOW + 1)

/* All under the lock. The lists are in the order of arrival. */
struct tide_members {
	TIDE_OWN_LINE _Atomic bool is_watched; /* also read with no lock, and seldom written */

	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_list watches;		 /* told of each job that is put on a list */
	struct tide_list ready[TIDE_PRIORITIES]; /* from low to high */

	/* These change only while a bay of the pool's parking is locked too. */
	struct tide_list parked;
	uint64_t ever_parked;
};

void tide_members_init(struct tide_members *members);

/* The rest take the lock. A @link is the job's member_link, or that for its second group. */
void tide_members_add(struct tide_members *members, struct tide_list *link, bool is_parked);
void tide_members_unpark(struct tide_members *members, struct tide_list *link);

/* For the links of claimed jobs that have been listed. Some may be off the lists already. */
void tide_members_remove(struct tide_members *members, struct tide_list *const *links,
			 size_t count);

/*
 * Move the queued ones from before @epoch to TIDE_DEAD, and each with a reference to @revoked. The
 * caller then takes them off that with tide_member_unlink().
 */
void tide_members_revoke(struct tide_members *members, uint32_t epoch, struct tide_list *revoked);

/* The queued job that a waiter is to run next, with a reference, or NULL. */
struct tide_job *tide_members_first_ready(struct tide_members *members, bool unless_any_parked);

bool tide_members_any_parked(struct tide_members *members);

static inline void tide_member_unlink(struct tide_list *link)
{
	tide_list_remove(link);
	link->next = NULL;
}

/* A job has no room to say which of its two links this is, but its alignment tells. Or NULL. */
static inline struct tide_large_job *tide_second_member_of(struct tide_list *link)
{
	enum {
		FIRST = offsetof(struct tide_job, member_link) % TIDE_JOB_ALIGN,
		SECOND = offsetof(struct tide_large_job, second.member_link) % TIDE_JOB_ALIGN
	};
	_Static_assert(FIRST != SECOND, "the two links must be told apart");

	if (tide_likely((uintptr_t)link % TIDE_JOB_ALIGN == FIRST))
		return NULL;
	return tide_container_of(link, struct tide_large_job, second.member_link);
}

static inline struct tide_job *tide_job_of_member(struct tide_list *link)
{
	struct tide_large_job *large = tide_second_member_of(link);

	return large ? &large->job : tide_container_of(link, struct tide_job, member_link);
}

/* Of a parked one. */
static inline uint64_t *tide_member_serial(struct tide_list *link)
{
	struct tide_large_job *large = tide_large_job_of(tide_job_of_member(link));

	return link == &large->job.member_link ? &large->member_serial
					       : &large->second.member_serial;
}

#endif
