/* SPDX-License-Identifier: MIT */
#include "pool/request.h"

#include "task/group.h"

static bool needs_record(const struct tide_request *request)
{
	return request->future || request->task.done || request->task.group ||
	       request->queue_timeout != TIDE_FOREVER;
}

int tide_request_accept(struct tide_pool *pool, const struct tide_request *request,
			enum tide_phase phase, struct tide_item *item)
{
	const struct tide_task *task = &request->task;
	bool timed = phase == TIDE_QUEUED && atomic_load(&pool->timing);
	struct tide_future *record;

	*item = (struct tide_item){ task->fn, task->arg };
	if (!timed && !needs_record(request))
		return 0;
	record = tide_record_get(pool->records);
	if (!record)
		return -ENOMEM;

	record->call = *item;
	record->done = task->done;
	record->group = task->group;
	record->deadline = tide_deadline(request->queue_timeout);
	atomic_init(&record->refs, request->future ? 2 : 1);
	atomic_init(&record->phase, phase);
	atomic_init(&record->readiness, TIDE_PENDING);
	atomic_init(&record->stop, false);
	record->admitted = 0;
	if (timed)
		tide_waiting_add(&pool->waiting, record);
	if (task->group)
		tide_group_join(task->group);
	/* Now, since the task may read it, or free where it goes, before the submit returns. */
	if (request->future)
		*request->future = record;
	*item = tide_record_item(record);
	return 0;
}

void tide_request_withdraw(struct tide_pool *pool, const struct tide_request *request,
			   struct tide_item item)
{
	struct tide_future *record = tide_record_of(item);

	if (!record)
		return;
	tide_waiting_remove(&pool->waiting, record);
	if (request->future) {
		*request->future = NULL;
		tide_record_put(record);
	}
	if (record->group)
		tide_group_leave(record->group);
	tide_record_put(record);
}
