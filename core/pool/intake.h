/* SPDX-License-Identifier: MIT */
/* How a submit becomes an item that can be queued. */
#ifndef TIDE_INTAKE_H
#define TIDE_INTAKE_H

#include <tidepool/config.h>

#include "sched/ages.h"

/* A submit in full. */
struct tide_request {
	struct tide_task task;	     /* as the caller gave it */
	struct tide_future **future; /* may be NULL */
	int64_t queue_timeout;	     /* the task's or the pool's */
};

/* The atomics are written under the pool's lock, and read with none. The rest is constant. */
struct tide_intake {
	_Atomic bool bare; /* not timing, and no queue timeout: a plain task needs no job */
	_Atomic bool timing;
	_Atomic int64_t queue_timeout;
	struct tide_job_cache *jobs;
	struct tide_ages *ages;
};

/* Returns 0 or -ENOMEM. */
int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner, struct tide_ages *ages);
void tide_intake_destroy(struct tide_intake *intake);

/* Calls must not overlap. */
void tide_intake_configure(struct tide_intake *intake, const struct tide_config *config);

/* Keep about as many spare jobs as so many places can use. */
void tide_intake_fit(struct tide_intake *intake, size_t places);

/* Make the item, join the group and hand out the future. Returns 0 or -ENOMEM. */
int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item);

/* Undo that, for an item that nobody else has seen. */
void tide_intake_withdraw(struct tide_intake *intake, const struct tide_request *request,
			  struct tide_item item);

/* Claim an item that was accepted as queued but never pushed, to drop it. */
void tide_intake_claim(struct tide_intake *intake, struct tide_item item);

static inline bool tide_intake_is_bare(struct tide_intake *intake)
{
	return atomic_load(&intake->bare);
}

/* Fill in what the task leaves to the pool. */
static inline void tide_intake_add_defaults(struct tide_intake *intake,
					    struct tide_request *request)
{
	request->queue_timeout = request->task.queue_timeout;
	if (!request->queue_timeout)
		request->queue_timeout = atomic_load(&intake->queue_timeout);
}

#endif
