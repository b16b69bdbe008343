/* SPDX-License-Identifier: MIT */
/*
 * The tasks that a group has in one pool and that have yet to start. A worker that waits for the
 * group runs them, and a cancel drops them, so neither has to search the pool's backlog.
 *
 * A worker that takes a ready one leaves it listed, since taking it off would cost more than a short
 * task. So the list has a reference to each, and is pruned by those who come to it anyway.
 * Spawns are listed only once somebody asks, by tide_spawns_list_members(), or while it is watched.
 */
#ifndef TIDE_MEMBERS_H
#define TIDE_MEMBERS_H

#include "task/job.h"
#include "task/watch.h"

#define TIDE_PRIORITIES (TIDE_PRIORITY_HIGH - TIDE_PRIORITY_LOW + 1)

/* A group may hold on to fewer jobs than this after they have ended. */
#define TIDE_MOST_ENDED_KEPT 1024

/* All under the lock. The lists are in the order of arrival. */
struct tide_members {
	/* These two are also read with no lock, and are seldom written. */
	TIDE_OWN_LINE _Atomic bool holds_much; /* too much to keep once it has ended */
	_Atomic bool is_watched;

	TIDE_OWN_LINE struct tide_lock lock;
	size_t count; /* of the ready */
	unsigned int adds_until_look;
	size_t prune_at;			 /* such a count */
	struct tide_list watches;		 /* told of each job that is put on a list */
	struct tide_list ready[TIDE_PRIORITIES]; /* from low to high */

	/* These change only while a bay of the pool's parking is locked too. */
	struct tide_list parked;
	uint64_t ever_parked;
};

void tide_members_init(struct tide_members *members);

/* The rest take the lock. */
void tide_members_add(struct tide_members *members, struct tide_job *job, bool is_parked);
void tide_members_unpark(struct tide_members *members, struct tide_job *job);
void tide_members_drop_parked(struct tide_members *members, struct tide_job *job);

/* Let go of the ready ones that have been taken. */
void tide_members_prune(struct tide_members *members);

/* The same, if that frees much now that the group has only @left members. */
void tide_members_prune_if_due(struct tide_members *members, uint64_t left);

/* Move the queued ones from before @epoch to TIDE_DEAD, and with their references to @revoked. */
void tide_members_revoke(struct tide_members *members, uint32_t epoch, struct tide_list *revoked);

/* The queued job that a waiter is to run next, with a reference, or NULL. */
struct tide_job *tide_members_first_ready(struct tide_members *members);

bool tide_members_any_parked(struct tide_members *members);

#endif
