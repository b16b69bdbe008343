/* SPDX-License-Identifier: MIT */
#include "task/members.h"

void tide_members_init(struct tide_members *members)
{
	*members = (struct tide_members){ .ever_parked = 0 };
	tide_list_init(&members->watches);
	tide_list_init(&members->parked);
	for (int i = 0; i < TIDE_PRIORITIES; i++)
		tide_list_init(&members->ready[i]);
}

static void link_member(struct tide_members *members, struct tide_list *link, bool is_parked)
{
	int lane = tide_job_of_member(link)->priority - TIDE_PRIORITY_LOW;

	if (is_parked)
		*tide_member_serial(link) = ++members->ever_parked;
	tide_list_append(is_parked ? &members->parked : &members->ready[lane], link);
	if (tide_unlikely(!tide_list_is_empty(&members->watches)))
		tide_watches_notify(&members->watches, false);
}

void tide_members_add(struct tide_members *members, struct tide_list *link, bool is_parked)
{
	tide_lock(&members->lock);
	link_member(members, link, is_parked);
	tide_unlock(&members->lock);
}

void tide_members_unpark(struct tide_members *members, struct tide_list *link)
{
	tide_lock(&members->lock);
	tide_list_remove(link);
	link_member(members, link, false);
	tide_unlock(&members->lock);
}

void tide_members_remove(struct tide_members *members, struct tide_list *const *links, size_t count)
{
	tide_lock(&members->lock);
	for (size_t i = 0; i < count; i++) {
		if (links[i]->next)
			tide_member_unlink(links[i]);
	}
	tide_unlock(&members->lock);
}

/* So that no walk meets it again. False if it is still queued. */
static bool forget_if_taken(struct tide_list *link)
{
	if (atomic_load(&tide_job_of_member(link)->phase) == TIDE_QUEUED)
		return false;
	tide_member_unlink(link);
	return true;
}

static void revoke_member(struct tide_list *link, uint32_t epoch, struct tide_list *revoked)
{
	struct tide_large_job *second = tide_second_member_of(link);
	struct tide_job *job = tide_job_of_member(link);

	/* It may be of a later one, which began after the caller looked. */
	if ((int32_t)((second ? second->second.group_epoch : job->group_epoch) - epoch) >= 0)
		return;
	tide_job_hold(job);
	if (tide_job_claim(job, TIDE_QUEUED, TIDE_DEAD)) {
		tide_list_remove(link);
		tide_list_append(revoked, link);
	} else {
		tide_job_put(job);
	}
}

void tide_members_revoke(struct tide_members *members, uint32_t epoch, struct tide_list *revoked)
{
	tide_lock(&members->lock);
	for (int i = 0; i < TIDE_PRIORITIES; i++) {
		for_each_link_safe(link, &members->ready[i]) {
			if (!forget_if_taken(link))
				revoke_member(link, epoch, revoked);
		}
	}
	tide_unlock(&members->lock);
}

static struct tide_job *first_queued(struct tide_list *ready)
{
	/* A tenant's spawns are in no worker's own queue, so it is here that a tree goes depth first. */
	while (!tide_list_is_empty(ready)) {
		struct tide_job *newest = tide_job_of_member(ready->prev);

		if (!newest->is_spawn || !tide_tenant_job(newest))
			break;
		if (!forget_if_taken(ready->prev))
			return newest;
	}
	for_each_link_safe(link, ready) {
		if (!forget_if_taken(link))
			return tide_job_of_member(link);
	}
	return NULL;
}

struct tide_job *tide_members_first_ready(struct tide_members *members, bool unless_any_parked)
{
	struct tide_job *job = NULL;

	tide_lock(&members->lock);
	if (!unless_any_parked || tide_list_is_empty(&members->parked)) {
		for (int i = TIDE_PRIORITIES; !job && i--;)
			job = first_queued(&members->ready[i]);
	}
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
