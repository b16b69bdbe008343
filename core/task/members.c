/* SPDX-License-Identifier: MIT */
#include "task/members.h"

/* A prune visits all, so it waits for enough new ones to pay for that. */
#define PRUNE_MARGIN 128

/* A look at a job that is still queued takes its cache line from the worker that is next to need it. */
#define ADDS_BETWEEN_VAIN_LOOKS 16

void tide_members_init(struct tide_members *members)
{
	*members = (struct tide_members){ .prune_at = PRUNE_MARGIN };
	tide_list_init(&members->watches);
	tide_list_init(&members->parked);
	for (int i = 0; i < TIDE_PRIORITIES; i++)
		tide_list_init(&members->ready[i]);
}

/* False if it is still queued. */
static bool forget_if_taken(struct tide_members *members, struct tide_job *job)
{
	if (atomic_load(&job->phase) == TIDE_QUEUED)
		return false;
	tide_list_remove(&job->member_link);
	members->count--;
	tide_job_put(job);
	return true;
}

static void prune_locked(struct tide_members *members)
{
	for (int i = 0; i < TIDE_PRIORITIES; i++) {
		for_each_link_safe(link, &members->ready[i])
			forget_if_taken(members, tide_job_of_member(link));
	}
	members->prune_at = 2 * members->count + PRUNE_MARGIN;
}

void tide_members_prune(struct tide_members *members)
{
	tide_lock(&members->lock);
	prune_locked(members);
	if (!members->count && atomic_load(&members->holds_much))
		atomic_store(&members->holds_much, false);
	tide_unlock(&members->lock);
}

void tide_members_prune_if_due(struct tide_members *members, uint64_t left)
{
	bool is_due;

	tide_lock(&members->lock);
	is_due = members->count > 2 * left;
	tide_unlock(&members->lock);
	if (is_due)
		tide_members_prune(members);
}

/* Most are taken oldest first. So one at each add keeps the list short, with no wait for the cache. */
static void prune_some(struct tide_members *members, struct tide_list *ready)
{
	if (members->count >= members->prune_at) {
		prune_locked(members);
	} else if (members->adds_until_look) {
		members->adds_until_look--;
	} else if (tide_list_is_empty(ready) ||
		   !forget_if_taken(members, tide_job_of_member(ready->next))) {
		members->adds_until_look = ADDS_BETWEEN_VAIN_LOOKS;
	} else if (!tide_list_is_empty(ready)) {
		tide_prefetch_whole(tide_job_of_member(ready->next), sizeof(struct tide_job));
		if (ready->next->next != ready)
			tide_prefetch_whole(tide_job_of_member(ready->next->next),
					    sizeof(struct tide_job));
	}
}

static void link_member(struct tide_members *members, struct tide_job *job, bool is_parked)
{
	if (is_parked) {
		tide_large_job_of(job)->member_serial = ++members->ever_parked;
		tide_list_append(&members->parked, &job->member_link);
	} else {
		struct tide_list *ready = &members->ready[job->priority - TIDE_PRIORITY_LOW];

		prune_some(members, ready);
		tide_job_hold(job);
		tide_list_append(ready, &job->member_link);
		if (++members->count == TIDE_MOST_ENDED_KEPT || job->owns_arg)
			atomic_store(&members->holds_much, true);
	}
	tide_watches_notify(&members->watches, false);
}

void tide_members_add(struct tide_members *members, struct tide_job *job, bool is_parked)
{
	tide_lock(&members->lock);
	link_member(members, job, is_parked);
	tide_unlock(&members->lock);
}

void tide_members_unpark(struct tide_members *members, struct tide_job *job)
{
	tide_lock(&members->lock);
	tide_list_remove(&job->member_link);
	link_member(members, job, false);
	tide_unlock(&members->lock);
}

void tide_members_drop_parked(struct tide_members *members, struct tide_job *job)
{
	tide_lock(&members->lock);
	tide_list_remove(&job->member_link);
	tide_unlock(&members->lock);
}

void tide_members_revoke(struct tide_members *members, uint32_t epoch, struct tide_list *revoked)
{
	tide_lock(&members->lock);
	for (int i = 0; i < TIDE_PRIORITIES; i++) {
		for_each_link_safe(link, &members->ready[i]) {
			struct tide_job *job = tide_job_of_member(link);

			/* It may be of a later one, which began after the caller looked. */
			if ((int32_t)(job->group_epoch - epoch) >= 0 ||
			    !tide_job_claim(job, TIDE_QUEUED, TIDE_DEAD))
				continue;
			tide_list_remove(link);
			members->count--;
			tide_list_append(revoked, link);
		}
	}
	prune_locked(members);
	tide_unlock(&members->lock);
}

static struct tide_job *first_queued(struct tide_members *members, struct tide_list *ready)
{
	/* A tenant's spawns are in no worker's own queue, so it is here that a tree goes depth first. */
	while (!tide_list_is_empty(ready)) {
		struct tide_job *newest = tide_job_of_member(ready->prev);

		if (!newest->is_spawn || !tide_tenant_job(newest))
			break;
		if (!forget_if_taken(members, newest))
			return newest;
	}
	for_each_link_safe(link, ready) {
		if (!forget_if_taken(members, tide_job_of_member(link)))
			return tide_job_of_member(link);
	}
	return NULL;
}

struct tide_job *tide_members_first_ready(struct tide_members *members)
{
	struct tide_job *job = NULL;

	tide_lock(&members->lock);
	for (int i = TIDE_PRIORITIES; !job && i--;)
		job = first_queued(members, &members->ready[i]);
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
