/* SPDX-License-Identifier: MIT */
#include "pool/intake.h"

#include "task/group.h"

int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner, struct tide_ages *ages)
{
	intake->ages = ages;
	intake->jobs = tide_job_cache_create(owner);
	return intake->jobs ? 0 : -ENOMEM;
}

void tide_intake_destroy(struct tide_intake *intake)
{
	tide_job_cache_close(intake->jobs);
}

void tide_intake_configure(struct tide_intake *intake, const struct tide_config *config)
{
	/* Every submit reads this cache line, so it is left alone if nothing changes. */
	if (atomic_load(&intake->queue_timeout) == config->queue_timeout &&
	    atomic_load(&intake->timing) == config->timing)
		return;
	atomic_store(&intake->queue_timeout, config->queue_timeout);
	atomic_store(&intake->timing, config->timing);
	atomic_store(&intake->bare, !config->timing && config->queue_timeout == TIDE_FOREVER);
}

void tide_intake_fit(struct tide_intake *intake, size_t places)
{
	tide_job_cache_fit(intake->jobs, places);
}

static bool needs_job(const struct tide_request *request)
{
	return request->future || request->task.done || request->task.group ||
	       request->queue_timeout != TIDE_FOREVER;
}

int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item)
{
	const struct tide_task *task = &request->task;
	bool timed = phase == TIDE_QUEUED && atomic_load(&intake->timing);
	struct tide_job *job;

	*item = (struct tide_item){ task->fn, task->arg };
	if (!timed && !needs_job(request))
		return 0;
	job = tide_job_get(intake->jobs);
	if (!job)
		return -ENOMEM;
	atomic_init(&job->refs, 1);
	if (task->group && tide_group_add_task(task->group, tide_job_owner(job))) {
		tide_job_put(job);
		return -ENOMEM;
	}

	job->call = *item;
	job->done = task->done;
	job->group = task->group;
	job->deadline = tide_deadline(request->queue_timeout);
	atomic_init(&job->phase, phase);
	atomic_init(&job->stop, false);
	job->admitted = 0;
	if (timed)
		tide_ages_add(intake->ages, job);
	/* Now, since the task may read it, or free where it goes, before the submit returns. */
	if (request->future) {
		tide_future_init(&job->future);
		atomic_init(&job->refs, 2);
		*request->future = &job->future;
	}
	*item = tide_job_item(job);
	return 0;
}

void tide_intake_withdraw(struct tide_intake *intake, const struct tide_request *request,
			  struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);

	if (!job)
		return;
	tide_ages_remove(intake->ages, job);
	if (request->future) {
		*request->future = NULL;
		tide_job_put(job);
	}
	if (job->group)
		tide_group_remove_task(job->group);
	tide_job_put(job);
}

void tide_intake_claim(struct tide_intake *intake, struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);

	if (!job)
		return;
	atomic_store(&job->phase, TIDE_ENDED);
	tide_ages_remove(intake->ages, job);
}
