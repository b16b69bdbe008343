/* SPDX-License-Identifier: MIT */
/* How a submit becomes an item that can be queued. */
#ifndef TIDE_INTAKE_H
#define TIDE_INTAKE_H

#include <tidepool/config.h>

#include "task/job.h"

/* A submit in full. */
struct tide_request {
	const struct tide_task *task;  /* the caller's own if it has our size, and else a copy */
	const struct tide_task *given; /* the caller's own in any case */
	struct tide_future **future;   /* may be NULL */
	int64_t queue_timeout;	       /* the task's or the pool's */
	bool expires_on_time;
	bool counted_as_parked; /* already, ahead of its place */
	bool force_job;
	bool is_spawn;
};

/* What the pool's settings add to a task. */
struct tide_intake_defaults {
	int64_t queue_timeout;
	bool expire_on_time;
	bool timing;
};

/* The atomics are written under the pool's lock, and read with none. The rest is constant. */
struct tide_intake {
	_Atomic bool bare; /* no queue timeout, timing or sanitizer: a plain task needs no job */
	_Atomic bool timing;
	_Atomic bool expire_on_time;
	_Atomic int64_t queue_timeout;
	struct tide_job_cache *caches[TIDE_JOB_KINDS];
};

/* Returns 0 or -ENOMEM. */
int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner);
void tide_intake_destroy(struct tide_intake *intake);

/* Calls must not overlap. */
void tide_intake_configure(struct tide_intake *intake, const struct tide_config *config);

/* Keep about as many spare jobs as so many places can use. */
void tide_intake_fit(struct tide_intake *intake, size_t places);

/*
 * Make the item, join the group and hand out the future. Returns 0 or -ENOMEM. @phase is
 * TIDE_STARTED for a task that its submitter runs, and otherwise TIDE_QUEUED.
 */
int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item);

/* Undo that, for an item that nobody else has claimed. */
void tide_intake_withdraw(struct tide_item item, const struct tide_request *request);

static inline bool tide_intake_is_bare(struct tide_intake *intake)
{
	return atomic_load(&intake->bare);
}

static inline struct tide_intake_defaults tide_intake_defaults(struct tide_intake *intake)
{
	return (struct tide_intake_defaults){ atomic_load(&intake->queue_timeout),
					      atomic_load(&intake->expire_on_time),
					      atomic_load(&intake->timing) };
}

static inline void tide_request_add_defaults(struct tide_request *request,
					     const struct tide_intake_defaults *defaults)
{
	request->queue_timeout = request->task->queue_timeout;
	if (!request->queue_timeout)
		request->queue_timeout = defaults->queue_timeout;
	request->expires_on_time =
		defaults->expire_on_time && request->queue_timeout != TIDE_FOREVER;
}

#endif
