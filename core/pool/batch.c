/* SPDX-License-Identifier: MIT */
/* Submitting several tasks at once. */
#include <stdio.h>

#include "base/sizes.h"
#include "pool/admit.h"
#include "pool/overflow.h"
#include "pool/task_check.h"

/* So many plain tasks go into the store at a time. */
#define CHUNK 64

struct batch {
	struct tide_pool *pool;
	const struct tide_task *tasks;
	size_t count;
	struct tide_intake_defaults defaults;
	struct tide_need need;
	int64_t submit_timeout;
	int priority;	 /* the first task's */
	bool is_plain;	 /* all have that priority, and none needs a job */
	size_t parkable; /* tasks that may be parked, and are counted as such */
};

static const struct tide_task *element_of(const struct batch *batch, size_t index)
{
	return (const void *)((const char *)batch->tasks + index * batch->tasks->size);
}

/* Point @task at the task in full. One of another release's size is copied to @copy, or refused. */
static inline int read_task(const struct batch *batch, size_t index, struct tide_task *copy,
			    const struct tide_task **task)
{
	*task = element_of(batch, index);
	return tide_task_widen(task, batch->tasks->size, copy);
}

static int blame(size_t index, int err)
{
	char reason[256];

	if (err != -EINVAL)
		return err;
	snprintf(reason, sizeof(reason), "%.*s", (int)sizeof(reason) - 1, tide_last_error());
	return tide_refuse("tasks[%zu]: %s", index, reason);
}

/* Check every task, and note what they have in common. */
static int survey(struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct tide_task *task;
		struct tide_task copy;
		int err = read_task(batch, i, &copy, &task);

		if (tide_likely(i && !err && task->fn && task->priority == batch->priority &&
				tide_task_is_simple(task)))
			continue;
		if (!err)
			err = tide_task_check(task);
		if (err)
			return blame(i, err);
		if (!i) {
			batch->priority = task->priority;
			batch->submit_timeout = task->submit_timeout;
		}
		batch->is_plain &= task->priority == batch->priority && tide_task_is_simple(task);
		batch->need.high &= task->priority == TIDE_PRIORITY_HIGH;
		batch->parkable += tide_task_has_hold(task);
	}
	return 0;
}

static struct tide_request request_at(const struct batch *batch, size_t index,
				      struct tide_task *copy)
{
	struct tide_request request = { .force_job = true };

	/* survey() has read every task, so this does not fail. */
	read_task(batch, index, copy, &request.task);
	tide_request_add_defaults(&request, &batch->defaults);
	return request;
}

static int prepare_all(const struct batch *batch)
{
	int err = 0;

	for (size_t i = 0; !err && i < (batch->is_plain ? 1 : batch->count); i++) {
		struct tide_task copy;
		struct tide_request request = request_at(batch, i, &copy);

		err = tide_admit_prepare(batch->pool, &request);
	}
	return err;
}

/* Every release's task starts with these. */
static struct tide_item call_at(const struct batch *batch, size_t index)
{
	const struct tide_task *task = element_of(batch, index);

	return (struct tide_item){ task->fn, task->arg };
}

static int enqueue_plain(const struct batch *batch)
{
	struct tide_pool *pool = batch->pool;
	struct tide_store *store = tide_scheduler_store(&pool->scheduler, batch->priority);
	int err = tide_workers_provide(&pool->workers);
	size_t queued = 0;

	while (!err && queued < batch->count) {
		size_t count = tide_least(batch->count - queued, CHUNK), pushed;
		struct tide_item items[CHUNK];

		if (queued)
			tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
		for (size_t i = 0; i < count; i++)
			items[i] = call_at(batch, queued + i);
		pushed = tide_store_put_many(store, items, count);
		queued += pushed;
		err = pushed < count ? -ENOMEM : 0;
	}
	if (!queued)
		return err;
	if (err)
		tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	for (; queued < batch->count; queued++)
		tide_runner_drop(&pool->runner, call_at(batch, queued), TIDE_DISCARDED, true);
	return 0;
}

/* Every job is made first: one that is discarded needs its memory, and groups must not empty. */
static int accept_all(struct batch *batch, struct tide_list *jobs)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct tide_task copy;
		struct tide_request request = request_at(batch, i, &copy);
		struct tide_item item;
		int err;

		request.counted_as_parked = tide_task_has_hold(request.task);
		err = tide_admit_find_tenant(batch->pool, &request);
		if (!err)
			err = tide_intake_accept(&batch->pool->intake, &request, TIDE_QUEUED,
						 &item);
		tide_admit_put_tenant(batch->pool, &request);
		if (err)
			return err;
		batch->parkable -= request.counted_as_parked;
		tide_list_append(jobs, &tide_job_of(item)->link);
	}
	return 0;
}

static void withdraw_at(const struct batch *batch, size_t index, struct tide_job *job)
{
	struct tide_task copy;
	struct tide_request request = request_at(batch, index, &copy);

	tide_admit_withdraw(batch->pool, tide_job_item(job), &request);
}

static int enqueue_jobs(struct batch *batch)
{
	struct tide_pool *pool = batch->pool;
	bool any_queued = false;
	struct tide_list jobs;
	struct tide_job *job;
	int err;

	tide_list_init(&jobs);
	err = accept_all(batch, &jobs);
	for (size_t i = 0; (job = tide_job_pop(&jobs)); i++) {
		int result =
			err ? err : tide_admit_enqueue(pool, tide_job_item(job), job->priority);

		if (result > 0)
			tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
		if (result >= 0) {
			any_queued = true;
			continue;
		}
		err = result;
		if (any_queued)
			tide_admit_drop(pool, tide_job_item(job), TIDE_DISCARDED, true);
		else
			withdraw_at(batch, i, job);
	}
	return any_queued ? 0 : err;
}

static int admit_batch(struct batch *batch)
{
	struct tide_pool *pool = batch->pool;
	int err = batch->is_plain ? enqueue_plain(batch) : enqueue_jobs(batch);

	if (tide_unlikely(err)) {
		tide_parking_count_out(&pool->parking, batch->parkable);
		return tide_admit_fail(pool, batch->count, err);
	}
	tide_workers_end_submit(&pool->workers, batch->count, batch->is_plain);
	return 0;
}

static int enter_and_admit(struct batch *batch)
{
	struct tide_pool *pool = batch->pool;
	int err;

	err = tide_admit_enter(pool, &batch->need, batch->parkable);
	if (err == -EAGAIN) {
		err = tide_overflow_batch(pool, batch->tasks, &batch->need, batch->submit_timeout);
		if (!err)
			tide_parking_count_in(&pool->parking, batch->parkable);
	}
	if (err)
		return err;
	/* The places of ended submits are counted modulo 2^19, so destroy could overlook a batch. */
	tide_pool_get(pool);
	err = admit_batch(batch);
	tide_pool_put(pool);
	return err;
}

int tide_submit_all(struct tide_pool *pool, const struct tide_task *tasks, size_t count)
{
	struct batch batch = { .pool = pool, .tasks = tasks, .count = count };
	int err = tide_pool_check_to_publish(pool);
	struct tide_request first;
	struct tide_task copy;

	if (err || !count)
		return err;
	err = tide_abi_check(&tide_task_layout, tasks);
	if (err)
		return err;
	batch.defaults = tide_intake_defaults(&pool->intake);
	batch.is_plain = !batch.defaults.timing && batch.defaults.queue_timeout == TIDE_FOREVER;
	batch.need = (struct tide_need){ .places = count, .high = true };
	err = survey(&batch);
	if (!err && !(batch.is_plain && batch.priority == TIDE_PRIORITY_NORMAL))
		err = prepare_all(&batch);
	if (err)
		return err;

	first = request_at(&batch, 0, &copy);
	err = tide_admit_find_tenant(pool, &first);
	if (err)
		return err;
	batch.is_plain &= !first.tenant;
	batch.need.held = first.tenant ? &first.tenant->places : NULL;
	err = enter_and_admit(&batch);
	tide_admit_put_tenant(pool, &first);
	return err;
}
