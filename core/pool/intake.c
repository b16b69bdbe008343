/* SPDX-License-Identifier: MIT */
#include "pool/intake.h"

#include "pool/task_check.h"
#include "task/context.h"
#include "task/inbox.h"

/* The bits of a job's kind. */
#define LARGE 1U
#define WITH_ARG 2U

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static size_t arg_offset(unsigned int kind)
{
	return round_up(kind & LARGE ? sizeof(struct tide_large_job) : sizeof(struct tide_job),
			_Alignof(max_align_t));
}

int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner)
{
	for (unsigned int kind = 0; kind < TIDE_JOB_KINDS; kind++) {
		size_t size = arg_offset(kind) + (kind & WITH_ARG ? TIDE_ARG_ROOM : 0);

		intake->caches[kind] =
			tide_job_cache_create(owner, kind, round_up(size, TIDE_LINE / 2));
		if (!intake->caches[kind]) {
			tide_intake_destroy(intake);
			return -ENOMEM;
		}
	}
	return 0;
}

void tide_intake_destroy(struct tide_intake *intake)
{
	for (int kind = 0; kind < TIDE_JOB_KINDS && intake->caches[kind]; kind++)
		tide_job_cache_close(intake->caches[kind]);
}

void tide_intake_configure(struct tide_intake *intake, const struct tide_config *config)
{
	struct tide_intake_defaults old = tide_intake_defaults(intake);

	/* Every submit reads this cache line, so it is left alone if nothing changes. */
	if (old.queue_timeout == config->queue_timeout && old.timing == config->timing &&
	    old.expire_on_time == config->expire_on_time)
		return;
	atomic_store(&intake->expire_on_time, config->expire_on_time);
	atomic_store(&intake->queue_timeout, config->queue_timeout);
	atomic_store(&intake->timing, config->timing);
	atomic_store(&intake->bare, config->queue_timeout == TIDE_FOREVER &&
					    !tide_has_sanitizer() && !config->timing);
}

void tide_intake_fit(struct tide_intake *intake, size_t places)
{
	for (int kind = 0; kind < TIDE_JOB_KINDS; kind++)
		tide_job_cache_fit(intake->caches[kind], places);
}

static bool needs_job(const struct tide_request *request)
{
	return request->future || request->task->done || request->task->group ||
	       request->task->label || request->task->arg_size ||
	       request->queue_timeout != TIDE_FOREVER || request->force_job;
}

static void fill_large(struct tide_large_job *large, const struct tide_request *request,
		       bool needs_parking)
{
	const struct tide_task *task = request->task;

	large->inbox = task->inbox;
	large->delay = task->delay > 0 ? task->delay : 0;
	large->queue_timeout = request->queue_timeout;
	large->key_value = task->key;
	large->key_limit = task->key_limit ? task->key_limit : 1;
	large->needs_parking = needs_parking;
	large->expires_on_time = needs_parking && request->expires_on_time;
	large->counted_as_parked = request->counted_as_parked;
	large->in_parking = large->is_awaited = large->released = large->delayed = false;
	atomic_init(&large->has_successor, false);
	large->after = task->after;
	large->key = NULL;
	large->timer = (struct tide_timer){ .position = 0 };
	if (task->inbox)
		tide_inbox_expect(task->inbox);
}

/* With one reference, and the place for its argument in its call. NULL for lack of memory. */
static struct tide_job *get_job(struct tide_intake *intake, const struct tide_task *task,
				bool is_large)
{
	bool fits = task->arg_size && task->arg_size <= TIDE_ARG_ROOM;
	unsigned int kind = (is_large ? LARGE : 0) | (fits ? WITH_ARG : 0);
	struct tide_job *job = tide_job_get(intake->caches[kind]);

	if (!job)
		return NULL;
	atomic_init(&job->refs, 1);
	job->is_large = is_large;
	job->owns_arg = task->arg_size && !fits;
	job->call =
		(struct tide_item){ task->fn, fits ? (char *)job + arg_offset(kind) : task->arg };
	if (tide_unlikely(job->owns_arg) && !(job->call.arg = malloc(task->arg_size))) {
		tide_job_put(job);
		return NULL;
	}
	return job;
}

/* What a member adds to its own group is as cancelled as the member is. Returns 0 or -ENOMEM. */
static int join_group(struct tide_job *job, struct tide_group *group)
{
	const struct tide_job *parent;

	job->group = group;
	if (!group)
		return 0;
	if (tide_group_add_task(group, tide_job_owner(job), &job->group_epoch))
		return -ENOMEM;
	parent = tide_own_job();
	if (parent && parent->group == group)
		job->group_epoch = parent->group_epoch;
	return 0;
}

int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item)
{
	const struct tide_task *task = request->task;
	bool timed = phase == TIDE_QUEUED && atomic_load(&intake->timing);
	bool parks = phase == TIDE_QUEUED && (tide_task_has_hold(task) || request->expires_on_time);
	bool is_large = parks || task->inbox;
	struct tide_job *job;

	*item = (struct tide_item){ task->fn, task->arg };
	if (!is_large && !timed && !needs_job(request))
		return 0;
	job = get_job(intake, task, is_large);
	if (!job)
		return -ENOMEM;
	if (join_group(job, task->group)) {
		tide_job_put(job);
		return -ENOMEM;
	}
	/* Parking would drop it on this stack, where a chain of continuations would nest. */
	if (parks && request->is_spawn && tide_job_is_cancelled(job))
		parks = false;

	if (task->arg_move)
		task->arg_move(job->call.arg, task->arg);
	else if (task->arg_size)
		memcpy(job->call.arg, task->arg, task->arg_size);
	job->done = task->done;
	job->label = task->label;
	job->priority = (int8_t)task->priority;
	job->deadline = parks ? TIDE_FOREVER : tide_deadline(request->queue_timeout);
	job->is_spawn = request->is_spawn;
	job->has_future = request->future != NULL;
	job->timed = timed;
	job->ready_since = 0;
	atomic_init(&job->spawner, NULL);
	atomic_init(&job->phase, parks ? TIDE_PARKED : phase);
	tide_future_init(&job->future);
	if (is_large)
		fill_large(tide_large_job_of(job), request, parks);
	/* Now, since the task may read it, or free where it goes, before the submit returns. */
	if (request->future) {
		atomic_init(&job->refs, 2);
		*request->future = &job->future;
	}
	*item = tide_job_item(job);
	/* Again, for the sake of the job's own memory. */
	tide_sanitizer_release(tide_job_owner(job));
	return 0;
}

void tide_intake_withdraw(struct tide_item item, const struct tide_request *request)
{
	struct tide_job *job = tide_job_of(item);

	if (!job)
		return;
	if (request->task->arg_move)
		request->task->arg_move(NULL, job->call.arg);
	if (request->future) {
		*request->future = NULL;
		tide_job_put(job);
	}
	if (tide_job_inbox(job))
		tide_inbox_withdraw(tide_job_inbox(job));
	if (job->group)
		tide_group_remove_task(job->group);
	tide_job_put(job);
}
