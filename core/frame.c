/* SPDX-License-Identifier: MIT */
#include "frame.h"

#include "pool.h"

static _Thread_local struct tide_frame *innermost;

void tide_frame_push(struct tide_frame *frame, struct tide_pool *pool)
{
	frame->outer = innermost;
	frame->pool = pool;
	frame->worker_data = tide_worker_data();
	innermost = frame;
}

void tide_frame_pop(struct tide_frame *frame)
{
	innermost = frame->outer;
}

bool tide_inside_pool(const struct tide_pool *pool)
{
	const struct tide_frame *frame = innermost;

	while (frame && frame->pool != pool)
		frame = frame->outer;
	return frame != NULL;
}

bool tide_inside_drop(void)
{
	const struct tide_frame *frame = innermost;

	while (frame && !frame->dropping)
		frame = frame->outer;
	return frame != NULL;
}

void *tide_worker_data(void)
{
	return innermost ? innermost->worker_data : NULL;
}

bool tide_should_stop(void)
{
	const struct tide_frame *frame = innermost;

	return frame && frame->running.fn && atomic_load(&frame->pool->abandoning);
}
