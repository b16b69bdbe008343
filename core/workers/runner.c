/* SPDX-License-Identifier: MIT */
#include "workers/runner.h"

#include "task/future.h"
#include "task/group.h"

void tide_task_bury(struct tide_pool *pool, struct tide_future *record)
{
	atomic_fetch_sub(&pool->dead, 1);
	tide_record_put(record);
}

/* False if a cancel came first. */
static bool claim(struct tide_pool *pool, struct tide_item item, enum tide_phase phase)
{
	struct tide_future *record = tide_record_of(item);
	uint32_t queued = TIDE_QUEUED;

	if (!record)
		return true;
	if (!atomic_compare_exchange_strong(&record->phase, &queued, phase)) {
		tide_task_bury(pool, record);
		return false;
	}
	tide_waiting_remove(&pool->waiting, record);
	return true;
}

bool tide_task_evict(struct tide_pool *pool, struct tide_item *item)
{
	while (tide_channel_pop(&pool->channel, item)) {
		if (claim(pool, *item, TIDE_ENDED))
			return true;
	}
	return false;
}

/* From the freeing of the place onwards, for a task that has someone to tell. */
static void conclude(struct tide_frame *frame, struct tide_item call, enum tide_outcome outcome,
		     bool placed)
{
	struct tide_future *record = frame->record;
	struct tide_pool *pool = frame->pool;

	atomic_fetch_add(&pool->ending, 1);
	if (placed)
		tide_gate_leave(&pool->channel.gate);
	tide_race("task: place freed, nobody told");
	if (record && record->done)
		record->done(call.arg, outcome);
	else if (outcome != TIDE_COMPLETED && pool->on_drop)
		pool->on_drop(pool->context, call.fn, call.arg, outcome);
	if (record) {
		struct tide_group *group = record->group;

		frame->record = NULL;
		/* The future first, so that whoever waited for the group finds it ready. */
		tide_future_make_ready(record, outcome);
		tide_record_put(record);
		tide_race("task: ready, still in its group");
		if (group)
			tide_group_leave(group);
	}
	atomic_fetch_sub(&pool->ending, 1);
}

void tide_task_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		    bool placed)
{
	struct tide_frame frame = { .record = tide_record_of(item), .dropping = true };

	tide_count(&pool->counts.ended[why]);
	tide_frame_push(&frame, pool);
	conclude(&frame, tide_call_of(item), why, placed);
	tide_frame_pop(&frame);
}

void tide_task_abandon_queued(struct tide_pool *pool)
{
	struct tide_item item;

	while (tide_task_evict(pool, &item))
		tide_task_drop(pool, item, TIDE_ABANDONED, true);
}

void tide_task_finish(struct tide_frame *frame)
{
	struct tide_item call = frame->running;
	struct tide_pool *pool = frame->pool;

	if (pool->after_task)
		pool->after_task(pool->context, call.fn, call.arg);
	frame->running.fn = NULL;
	if (frame->is_worker) {
		tide_stopwatch_stop(frame->stopwatch);
		tide_own_add(&frame->completed, 1);
	} else {
		tide_count(&pool->counts.ended[TIDE_COMPLETED]);
	}

	if (frame->record) {
		atomic_store_explicit(&frame->record->phase, TIDE_ENDED, memory_order_release);
		conclude(frame, call, TIDE_COMPLETED, frame->is_worker);
	} else if (frame->is_worker) {
		tide_gate_leave(&pool->channel.gate);
	}
}

void tide_task_run(struct tide_frame *frame, struct tide_item item)
{
	struct tide_pool *pool = frame->pool;

	frame->record = tide_record_of(item);
	frame->running = tide_call_of(item);
	if (pool->before_task)
		pool->before_task(pool->context, frame->running.fn, frame->running.arg);
	frame->running.fn(frame->running.arg);
	tide_task_finish(frame);
}

/* Decided before the claim, since a cancel that finds a task started reports that it will run. */
static enum tide_outcome fate_of(struct tide_pool *pool, struct tide_item item)
{
	struct tide_future *record = tide_record_of(item);

	if (atomic_load(&pool->abandoning))
		return TIDE_ABANDONED;
	return record && tide_has_passed(record->deadline) ? TIDE_EXPIRED : TIDE_COMPLETED;
}

static void time_taking(struct tide_frame *frame, struct tide_item item, enum tide_outcome fate)
{
	struct tide_future *record = tide_record_of(item);
	bool times_wait = record && record->admitted && fate != TIDE_ABANDONED;
	bool times_run = atomic_load(&frame->pool->timing) && fate == TIDE_COMPLETED;
	int64_t now = times_wait || times_run ? tide_now() : 0;

	if (times_wait)
		tide_tally_add(&frame->stopwatch->wait, now - record->admitted);
	if (times_run)
		tide_stopwatch_start(frame->stopwatch, tide_call_of(item), now);
}

void tide_task_take_slow(struct tide_frame *frame, struct tide_item item)
{
	enum tide_outcome fate = fate_of(frame->pool, item);

	if (!claim(frame->pool, item, fate == TIDE_COMPLETED ? TIDE_STARTED : TIDE_ENDED))
		return;
	time_taking(frame, item, fate);
	if (fate == TIDE_COMPLETED)
		tide_task_run(frame, item);
	else
		tide_task_drop(frame->pool, item, fate, true);
}
