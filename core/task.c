/* SPDX-License-Identifier: MIT */
#include "task.h"

void tide_task_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		    bool placed)
{
	struct tide_frame frame = { .dropping = true };

	atomic_fetch_add(&pool->ending, 1);
	tide_count(&pool->counts.ended[why]);
	if (placed)
		tide_gate_leave(&pool->channel.gate);
	tide_frame_push(&frame, pool);
	if (pool->on_drop)
		pool->on_drop(pool->context, item.fn, item.arg, why);
	tide_frame_pop(&frame);
	atomic_fetch_sub(&pool->ending, 1);
}

void tide_task_abandon_queued(struct tide_pool *pool)
{
	struct tide_item item;

	while (tide_channel_pop(&pool->channel, &item))
		tide_task_drop(pool, item, TIDE_ABANDONED, true);
}
