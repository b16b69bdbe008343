/* SPDX-License-Identifier: MIT */
#include "task/context.h"

_Thread_local struct tide_context *tide_innermost;

bool tide_inside_pool(const struct tide_owner *owner)
{
	for_each_context(context) {
		if (context->owner == owner)
			return true;
	}
	return false;
}

bool tide_inside_job(const struct tide_job *job)
{
	for_each_context(context) {
		if (context->job == job)
			return true;
	}
	return false;
}

/* 0 for none. The callback of a dropped task is outside the order of its key. */
static uint64_t key_held_in(const struct tide_context *context)
{
	const struct tide_large_job *large = tide_large_job_of(context->job);

	return large && large->needs_parking && !context->dropping ? large->key_value : 0;
}

size_t tide_count_inside_key_of(const struct tide_large_job *large)
{
	size_t count = 0;

	for_each_context(context)
		count += key_held_in(context) == large->key_value &&
			 context->owner == tide_job_owner(&large->job);
	return count;
}

struct tide_owner *tide_owner_of_own_key(void)
{
	for_each_context(context) {
		if (key_held_in(context))
			return context->owner;
	}
	return NULL;
}

bool tide_inside_drop(const struct tide_owner *owner)
{
	for_each_context(context) {
		if (context->dropping && (!owner || context->owner == owner))
			return true;
	}
	return false;
}

/* A task that runs inline on another pool's worker must not take that pool's data for its own. */
void *tide_worker_data(void)
{
	for (const struct tide_context *context = tide_innermost; context;
	     context = context->outer) {
		if (context->worker && context->owner == tide_innermost->owner)
			return context->worker_data;
	}
	return NULL;
}

bool tide_inside_work(const struct tide_work *work)
{
	for_each_context(context) {
		if (context->work == work)
			return true;
	}
	return false;
}

bool tide_inside_task_or_callback(const struct tide_owner *owner)
{
	for_each_context(context) {
		if (!context->owner) /* an inbox's callback */
			return false;
		if (context->owner == owner &&
		    (context->running.fn || context->job || context->dropping))
			return true;
	}
	return false;
}

struct tide_context *tide_running_context(void)
{
	return tide_innermost && tide_innermost->running.fn ? tide_innermost : NULL;
}

bool tide_context_should_stop(const struct tide_context *context)
{
	struct tide_job *job = context->job;

	if (tide_owner_is_abandoning(context->owner))
		return true;
	if (job)
		return atomic_load(&job->phase) == TIDE_TOLD_TO_STOP || tide_job_is_cancelled(job);
	return context->work_stop && atomic_load(context->work_stop);
}

struct tide_context *tide_own_task(void)
{
	for_each_context(context) {
		if (!context->seat)
			return context->running.fn ? (struct tide_context *)context : NULL;
	}
	return NULL;
}

bool tide_should_stop(void)
{
	const struct tide_context *task = tide_own_task();

	return task && tide_context_should_stop(task);
}
