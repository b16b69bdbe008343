/* SPDX-License-Identifier: MIT */
/* How a submit becomes an item that can be queued. */
#ifndef TIDE_INTAKE_H
#define TIDE_INTAKE_H

#include <tidepool/config.h>

#include "sched/tenants.h"
#include "task/context.h"

/* A submit in full. */
struct tide_request {
	const struct tide_task *task;  /* the caller's own if it has our size, and else a copy */
	const struct tide_task *given; /* the caller's own in any case */
	struct tide_future **future;   /* may be NULL */
	int64_t queue_timeout;	       /* the task's or the pool's */
	bool expires_on_time;
	struct tide_tenant *tenant; /* the task's own or inherited, with a reference; or NULL */
	bool counted_as_parked;	    /* already, ahead of its place */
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
	_Atomic bool bare;	  /* no queue timeout, and is_simple: a plain task needs no job */
	_Atomic bool is_simple;	  /* no timing, tenants or sanitizer */
	_Atomic bool has_tenants; /* a task has named one, so any other may inherit one */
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

/* Before the first task that has a tenant. Calls must not overlap each other, or the last. */
void tide_intake_expect_tenants(struct tide_intake *intake);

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

static inline size_t tide_arg_offset(unsigned int kind)
{
	return tide_round_up(kind & TIDE_JOB_LARGE ? sizeof(struct tide_large_job)
						   : sizeof(struct tide_job),
			     _Alignof(max_align_t));
}

/* With its call set, to where the copy is to go if the argument is copied and fits. Or NULL. */
static inline struct tide_job *tide_intake_get_job(struct tide_intake *intake,
						   struct tide_stash *stash,
						   const struct tide_task *task, bool is_large)
{
	bool fits = task->arg_size && task->arg_size <= TIDE_ARG_ROOM;
	unsigned int kind = (is_large ? TIDE_JOB_LARGE : 0) | (fits ? TIDE_JOB_WITH_ARG : 0);
	struct tide_job *job = tide_job_get(intake->caches[kind], stash);

	if (tide_unlikely(!job))
		return NULL;
	job->call = (struct tide_item){ task->fn,
					fits ? (char *)job + tide_arg_offset(kind) : task->arg };
	job->is_large = is_large;
	job->owns_arg = false;
	return job;
}

/* Returns the new member's epoch. What a member adds to its own group is as cancelled as it is. */
static inline uint32_t tide_join_group(struct tide_group *group)
{
	const struct tide_job *parent = tide_own_job();
	uint32_t epoch = parent && tide_job_is_in(parent, group) ? tide_job_epoch_in(parent, group)
								 : tide_group_epoch(group);

	tide_group_add(group);
	return epoch;
}

/* The rest of a simple job, which is then accepted. Its group is tied to its pool. */
static inline __attribute__((always_inline)) void tide_job_fill(struct tide_job *job,
								const struct tide_task *task,
								struct tide_future **future,
								bool is_spawn)
{
	struct tide_group *group = task->group;

	job->is_spawn = is_spawn;
	job->has_future = future != NULL;
	job->is_simple = true;
	job->timed = job->is_member = false;
	job->priority = (int8_t)task->priority;
	job->done = task->done;
	job->group = group;
	job->label = task->label;
	job->deadline = TIDE_FOREVER;
	job->ready_since = 0;
	tide_future_init(&job->future);
	atomic_init(&job->refs, 1 + (future != NULL));
	atomic_init(&job->phase, TIDE_QUEUED);
	atomic_init(&job->spawner, NULL);
	if (group)
		job->group_epoch = tide_join_group(group);
	if (task->arg_move)
		task->arg_move(job->call.arg, task->arg);
	else if (task->arg_size)
		memcpy(job->call.arg, task->arg, task->arg_size);
	/* Now, since the task may read it, or free where it goes, before the submit returns. */
	if (future)
		*future = &job->future;
}

/* What a large job has beyond that, if it has no tenant and is never parked. */
void tide_job_fill_large(struct tide_large_job *large, const struct tide_task *task);

/* The short way, for a task that tide_task_is_common(), in a pool that adds nothing to it. Or NULL. */
static inline __attribute__((always_inline)) struct tide_job *
tide_intake_accept_common(struct tide_intake *intake, struct tide_owner *owner,
			  struct tide_stash *stash, const struct tide_task *task,
			  struct tide_future **future, bool is_spawn)
{
	struct tide_job *job;

	if (task->group && tide_unlikely(!tide_group_tie(task->group, owner)))
		return NULL;
	job = tide_intake_get_job(intake, stash, task, task->inbox != NULL);
	if (tide_unlikely(!job))
		return NULL;
	tide_job_fill(job, task, future, is_spawn);
	if (tide_unlikely(task->inbox))
		tide_job_fill_large(tide_large_job_of(job), task);
	return job;
}

#endif
