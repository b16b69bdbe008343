/* SPDX-License-Identifier: MIT */
#include "pool/intake.h"

#include "pool/task_check.h"
#include "task/inbox.h"

int tide_intake_init(struct tide_intake *intake, struct tide_owner *owner)
{
	for (unsigned int kind = 0; kind < TIDE_JOB_KINDS; kind++) {
		size_t size =
			tide_arg_offset(kind) + (kind & TIDE_JOB_WITH_ARG ? TIDE_ARG_ROOM : 0);

		intake->caches[kind] =
			tide_job_cache_create(owner, kind, tide_round_up(size, TIDE_JOB_ALIGN));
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

static void update_short_ways(struct tide_intake *intake)
{
	bool is_simple = !atomic_load(&intake->timing) && !atomic_load(&intake->has_tenants) &&
			 !tide_has_sanitizer();

	atomic_store(&intake->is_simple, is_simple);
	atomic_store(&intake->bare,
		     is_simple && atomic_load(&intake->queue_timeout) == TIDE_FOREVER);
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
	update_short_ways(intake);
}

void tide_intake_expect_tenants(struct tide_intake *intake)
{
	/* First, since whoever sees the flag goes straight on to make a task that others inherit from. */
	atomic_store(&intake->is_simple, false);
	atomic_store(&intake->bare, false);
	atomic_store(&intake->has_tenants, true);
}

void tide_intake_fit(struct tide_intake *intake, size_t places)
{
	for (int kind = 0; kind < TIDE_JOB_KINDS; kind++)
		tide_job_cache_fit(intake->caches[kind], places);
}

static bool needs_job(const struct tide_request *request)
{
	return request->future || tide_task_needs_job(request->task) ||
	       request->queue_timeout != TIDE_FOREVER || request->force_job;
}

void tide_job_fill_large(struct tide_large_job *large, const struct tide_task *task)
{
	large->job.is_simple = false;
	large->job.later = &large->job;
	large->inbox = task->inbox;
	large->tenant = NULL;
	large->tenant_number = 0;
	large->tenant_link.next = NULL;
	large->holds_tenant_place = large->needs_parking = large->expires_on_time = false;
	large->fate = TIDE_COMPLETED;
	atomic_init(&large->has_successor, false);
	large->second.group = NULL;
	if (task->inbox)
		tide_inbox_expect(task->inbox);
}

static void fill_for_tenant(struct tide_large_job *large, struct tide_tenant *tenant)
{
	large->tenant = tenant;
	large->tenant_number = tenant->entry.number;
	atomic_fetch_add(&tenant->refs, 1);
}

static void fill_for_parking(struct tide_large_job *large, const struct tide_request *request)
{
	const struct tide_task *task = request->task;

	large->needs_parking = true;
	large->expires_on_time = request->expires_on_time;
	large->second.group = task->second_group;
	large->second.member_link.next = NULL;
	if (task->second_group)
		large->second.group_epoch = tide_join_group(task->second_group);
	large->delay = task->delay > 0 ? task->delay : 0;
	large->queue_timeout = request->queue_timeout;
	large->key_value = task->key;
	large->key_limit = task->key_limit ? task->key_limit : 1;
	large->counted_as_parked = request->counted_as_parked;
	large->in_parking = large->is_awaited = large->released = large->delayed = false;
	large->after = task->after;
	large->key = NULL;
	large->timer = (struct tide_timer){ .position = 0 };
	large->home = NULL;
}

/* With the place for its argument in its call. NULL for lack of memory. */
static struct tide_job *get_job(struct tide_intake *intake, const struct tide_task *task,
				bool is_large)
{
	struct tide_stash *stash = tide_stash_of(intake->caches[0]->owner);
	void *copy = NULL;
	struct tide_job *job;

	if (task->arg_size > TIDE_ARG_ROOM && !(copy = malloc(task->arg_size)))
		return NULL;
	job = tide_intake_get_job(intake, stash, task, is_large);
	if (!job) {
		free(copy);
	} else if (copy) {
		job->call.arg = copy;
		job->owns_arg = true;
	}
	return job;
}

/* False for lack of memory. */
static bool tie_if_any(struct tide_intake *intake, struct tide_group *group)
{
	return !group || tide_group_tie(group, intake->caches[0]->owner);
}

int tide_intake_accept(struct tide_intake *intake, const struct tide_request *request,
		       enum tide_phase phase, struct tide_item *item)
{
	const struct tide_task *task = request->task;
	bool timed = phase == TIDE_QUEUED && atomic_load(&intake->timing);
	bool parks = phase == TIDE_QUEUED && (tide_task_has_hold(task) || request->expires_on_time);
	bool is_large = parks || task->inbox || request->tenant;
	struct tide_job *job;

	*item = (struct tide_item){ task->fn, task->arg };
	if (!is_large && !timed && !needs_job(request))
		return 0;
	if (!tie_if_any(intake, task->group) || !tie_if_any(intake, task->second_group))
		return -ENOMEM;
	job = get_job(intake, task, is_large);
	if (!job)
		return -ENOMEM;
	tide_job_fill(job, task, request->future, request->is_spawn);
	job->deadline = parks ? TIDE_FOREVER : tide_deadline(request->queue_timeout);
	job->is_simple = !timed && request->queue_timeout == TIDE_FOREVER;
	/* A spawn's queue tells the age of the oldest, so it needs no place among the ages. */
	if (timed && request->is_spawn && !parks && !request->tenant)
		job->ready_since = tide_now();
	else
		job->timed = timed;
	atomic_init(&job->phase, parks ? TIDE_PARKED : phase);
	if (is_large)
		tide_job_fill_large(tide_large_job_of(job), task);
	if (request->tenant)
		fill_for_tenant(tide_large_job_of(job), request->tenant);
	if (parks)
		fill_for_parking(tide_large_job_of(job), request);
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
	tide_job_unlist(job);
	if (tide_second_group_of(job))
		tide_group_remove(tide_second_group_of(job), 1, false);
	if (job->group)
		tide_group_remove(job->group, 1, false);
	tide_job_put(job);
}
