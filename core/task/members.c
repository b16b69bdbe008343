/* SPDX-License-Identifier: MIT */
#include "task/members.h"

#include "task/job.h"

void tide_members_init(struct tide_members *members)
{
	*members = (struct tide_members){ .count = 0 };
	tide_list_init(&members->watches);
	tide_list_init(&members->parked);
	for (int i = 0; i < TIDE_PRIORITIES; i++)
		tide_list_init(&members->ready[i]);
}

static struct tide_members *lock_members_of(struct tide_job *job)
{
	struct tide_members *members = tide_group_members(job->group, tide_job_owner(job));

	tide_lock(&members->lock);
	return members;
}

static void link_member(struct tide_members *members, struct tide_job *job, bool is_parked)
{
	tide_list_append(is_parked ? &members->parked
				   : &members->ready[job->priority - TIDE_PRIORITY_LOW],
			 &job->member_link);
	members->count++;
	tide_watches_notify(&members->watches);
}

void tide_members_unlink(struct tide_members *members, struct tide_job *job)
{
	tide_assert_locked(&members->lock);
	if (!job->member_link.next)
		return;
	tide_list_remove(&job->member_link);
	job->member_link.next = NULL;
	members->count--;
}

void tide_member_add(struct tide_job *job, bool is_parked)
{
	struct tide_members *members = lock_members_of(job);

	link_member(members, job, is_parked);
	tide_unlock(&members->lock);
}

void tide_member_unpark(struct tide_job *job)
{
	struct tide_members *members = lock_members_of(job);

	/* Whoever has its future may have claimed it already. */
	if (job->member_link.next) {
		tide_members_unlink(members, job);
		link_member(members, job, false);
	}
	tide_unlock(&members->lock);
}

void tide_member_remove(struct tide_job *job)
{
	struct tide_members *members = lock_members_of(job);

	tide_members_unlink(members, job);
	tide_unlock(&members->lock);
}

/* It passes over only those whose claimers are on their way to remove them. */
static struct tide_job *first_queued(struct tide_list *ready)
{
	for_each_link(link, ready) {
		struct tide_job *job = tide_job_of_member(link);

		if (atomic_load(&job->phase) == TIDE_QUEUED)
			return job;
	}
	return NULL;
}

struct tide_job *tide_members_first_ready(struct tide_members *members)
{
	struct tide_job *job = NULL;

	tide_lock(&members->lock);
	for (int i = TIDE_PRIORITIES; !job && i--;)
		job = first_queued(&members->ready[i]);
	if (job)
		tide_job_hold(job);
	tide_unlock(&members->lock);
	return job;
}

bool tide_members_any_parked(struct tide_members *members)
{
	bool any;

	tide_lock(&members->lock);
	any = !tide_list_is_empty(&members->parked);
	tide_unlock(&members->lock);
	return any;
}
