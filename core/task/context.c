/* SPDX-License-Identifier: MIT */
#include "task/context.h"

#include "pool/pool.h"
#include "task/job.h"

static _Thread_local struct tide_frame *innermost;

#define for_each_frame(frame) for ((frame) = innermost; (frame); (frame) = (frame)->outer)

void tide_frame_push(struct tide_frame *frame, struct tide_pool *pool)
{
	frame->outer = innermost;
	frame->pool = pool;
	innermost = frame;
}

void tide_frame_pop(struct tide_frame *frame)
{
	innermost = frame->outer;
}

bool tide_inside_pool(const struct tide_pool *pool)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->pool == pool)
			return true;
	}
	return false;
}

bool tide_inside_record(const struct tide_future *record)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->record == record)
			return true;
	}
	return false;
}

bool tide_inside_group(const struct tide_group *group)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->record && frame->record->group == group)
			return true;
	}
	return false;
}

bool tide_inside_drop(void)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->dropping)
			return true;
	}
	return false;
}

bool tide_inside_drop_of(const struct tide_pool *pool)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->dropping && frame->pool == pool)
			return true;
	}
	return false;
}

/* A task that runs inline on another pool's worker would take that pool's data for its own. */
void *tide_worker_data(void)
{
	const struct tide_frame *frame;

	for_each_frame(frame) {
		if (frame->is_worker && frame->pool == innermost->pool)
			return frame->worker_data;
	}
	return NULL;
}

bool tide_should_stop(void)
{
	const struct tide_frame *frame = innermost;

	if (!frame || !frame->running.fn)
		return false;
	return atomic_load(&frame->pool->abandoning) ||
	       (frame->record && atomic_load(&frame->record->stop));
}
