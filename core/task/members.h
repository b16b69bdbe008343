/* SPDX-License-Identifier: MIT */
/*
 * The tasks that a group has in one pool and that have yet to start. A worker that waits for the
 * group runs them, and a cancel drops them, so neither has to search the pool's backlog.
 */
#ifndef TIDE_MEMBERS_H
#define TIDE_MEMBERS_H

#include <tidepool/task.h>

#include "task/watch.h"

#define TIDE_PRIORITIES (TIDE_PRIORITY_HIGH - TIDE_PRIORITY_LOW + 1)

struct tide_job;

/* All under the lock. The lists are in the order of arrival. */
struct tide_members {
	struct tide_lock lock;
	size_t count;				 /* on any list */
	struct tide_list watches;		 /* told of each job that is put on a list */
	struct tide_list ready[TIDE_PRIORITIES]; /* from low to high */
	struct tide_list parked; /* changed only while the pool's parking is locked too */
};

void tide_members_init(struct tide_members *members);

/* These take the lock. They are for a job that has a group. */
void tide_member_add(struct tide_job *job, bool is_parked);
void tide_member_unpark(struct tide_job *job);

/* For whoever has claimed the job. Calling it again does no harm. */
void tide_member_remove(struct tide_job *job);

/* The same, with the lock held. */
void tide_members_unlink(struct tide_members *members, struct tide_job *job);

/* The oldest queued job of the highest priority, with a reference, or NULL. */
struct tide_job *tide_members_first_ready(struct tide_members *members);

bool tide_members_any_parked(struct tide_members *members);

#endif
