/* SPDX-License-Identifier: MIT */
#include "pool/intake.h"

#include "pool/task_check.h"
#include "task/group.h"
#include "task/inbox.h"

int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner)
{
	intake->jobs = tide_job_cache_create(owner, sizeof(struct tide_job));
	if (!intake->jobs)
		return -ENOMEM;
	intake->large_jobs = tide_job_cache_create(owner, sizeof(struct tide_large_job));
	if (intake->large_jobs)
		return 0;
	tide_job_cache_close(intake->jobs);
	return -ENOMEM;
}

void tide_intake_destroy(struct tide_intake *intake)
{
	tide_job_cache_close(intake->jobs);
	tide_job_cache_close(intake->large_jobs);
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
	tide_job_cache_fit(intake->jobs, places);
	tide_job_cache_fit(intake->large_jobs, places);
}

static bool needs_job(const struct tide_request *request)
{
	return request->future || request->task->done || request->task->group ||
	       request->task->label || request->queue_timeout != TIDE_FOREVER || request->force_job;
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

int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item)
{
	const struct tide_task *task = request->task;
	bool timed = phase == TIDE_QUEUED && atomic_load(&intake->timing);
	bool parks = phase == TIDE_QUEUED && (tide_task_has_hold(task) || request->expires_on_time);
	bool is_large = parks || task->inbox;
	struct tide_job *job;

	*item = (struct tide_item){ task->fn, task->arg };
	if (!is_large && !needs_job(request) && !timed)
		return 0;
	job = tide_job_get(is_large ? intake->large_jobs : intake->jobs);
	if (!job)
		return -ENOMEM;
	atomic_init(&job->refs, 1);
	if (task->group &&
	    tide_group_add_task(task->group, tide_job_owner(job), &job->group_epoch)) {
		tide_job_put(job);
		return -ENOMEM;
	}

	job->call = *item;
	job->done = task->done;
	job->group = task->group;
	job->label = task->label;
	job->priority = (int8_t)task->priority;
	job->deadline = parks ? TIDE_FOREVER : tide_deadline(request->queue_timeout);
	job->is_large = is_large;
	job->timed = timed;
	job->ready_since = 0;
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

void tide_intake_withdraw(struct tide_item item, struct tide_future **future)
{
	struct tide_job *job = tide_job_of(item);

	if (!job)
		return;
	if (future) {
		*future = NULL;
		tide_job_put(job);
	}
	if (tide_job_inbox(job))
		tide_inbox_withdraw(tide_job_inbox(job));
	if (job->group)
		tide_group_remove_task(job->group);
	tide_job_put(job);
}
