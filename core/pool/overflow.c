/* SPDX-License-Identifier: MIT */
#include "pool/overflow.h"

#include "pool/admit.h"
#include "workers/runner.h"
#include "workers/workers.h"

struct overflow {
	struct tide_pool *pool;
	const struct tide_request *request;

	/* The settings at the instant when the pool was full. */
	uint32_t policy;
	int64_t block_timeout;
	bool has_queue;
	int (*hook)(void *context, const struct tide_task *task);
};

/* Try the gate again under the lock, so that the limit and the policy are of one change. */
static int enter_or_read_policy(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	const struct tide_config *config = &pool->settings.given;
	int err;

	tide_lock(&pool->lock);
	err = tide_gate_enter(&pool->channel.gate);
	if (err == -EAGAIN)
		tide_crew_staff(pool, 0);
	overflow->policy = config->overflow;
	overflow->block_timeout = config->block_timeout;
	overflow->has_queue = config->queue_capacity > 0;
	overflow->hook = config->on_overflow;
	tide_unlock(&pool->lock);

	if (overflow->request->task.submit_timeout) {
		overflow->policy = TIDE_BLOCK;
		overflow->block_timeout = overflow->request->task.submit_timeout;
	}
	return err;
}

static int reject(struct tide_pool *pool, int err)
{
	tide_count(&pool->counts.rejected);
	return err;
}

static int block(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	if (overflow->block_timeout <= 0)
		return reject(pool, -EAGAIN);
	if (tide_inside_pool(pool))
		return reject(pool, -EDEADLK);

	atomic_fetch_add(&pool->counts.blocked, 1);
	err = tide_gate_wait(&pool->channel.gate, tide_deadline(overflow->block_timeout));
	atomic_fetch_sub(&pool->counts.blocked, 1);
	if (err == -ETIMEDOUT)
		return reject(pool, err);
	return err ? err : tide_admit_request(pool, overflow->request);
}

/* The hook called pthread_exit(), or its thread was cancelled. */
static void hook_unwound(void *arg)
{
	struct tide_frame *frame = arg;

	tide_count(&frame->pool->counts.rejected);
	tide_frame_pop(frame);
	tide_guest_depart(&frame->pool->channel);
}

static int call_hook(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	struct tide_frame frame = { 0 };
	int err;

	tide_frame_push(&frame, pool);
	pthread_cleanup_push(hook_unwound, &frame);
	err = overflow->hook(pool->context, &overflow->request->task);
	pthread_cleanup_pop(0);
	tide_frame_pop(&frame);
	return err ? reject(pool, err) : 0;
}

static void placeless_end(struct tide_pool *pool)
{
	atomic_fetch_sub(&pool->ending, 1);
	tide_crew_settle(pool);
}

/* The task called pthread_exit(), so its submit will not return to undo any of this. */
static void caller_unwound(void *arg)
{
	struct tide_frame *frame = arg;

	if (frame->running.fn)
		tide_task_finish(frame);
	tide_frame_pop(frame);
	placeless_end(frame->pool);
	tide_guest_depart(&frame->pool->channel);
}

static void run_in_caller(struct tide_pool *pool, struct tide_item item)
{
	struct tide_frame frame = { 0 };

	tide_frame_push(&frame, pool);
	pthread_cleanup_push(caller_unwound, &frame);
	tide_task_run(&frame, item);
	pthread_cleanup_pop(0);
	tide_frame_pop(&frame);
}

static void discard_new(struct tide_pool *pool, struct tide_item item)
{
	struct tide_future *record = tide_record_of(item);

	if (record) {
		atomic_store(&record->phase, TIDE_ENDED);
		tide_waiting_remove(&pool->waiting, record);
	}
	tide_task_drop(pool, item, TIDE_DISCARDED, false);
}

static void discard_oldest(struct tide_pool *pool, struct tide_item item)
{
	struct tide_item oldest;
	bool queued;

	/* A drop callback that could evict would recurse through the whole queue, for ever. */
	if (tide_inside_drop() || !tide_task_evict(pool, &oldest)) {
		discard_new(pool, item);
		return;
	}
	tide_race("overflow: evicted, not replaced");
	/* The eviction cannot be undone, so with no memory for the push, both tasks are dropped. */
	queued = tide_channel_push(&pool->channel, item) == 0;
	if (!queued)
		discard_new(pool, item);
	tide_task_drop(pool, oldest, TIDE_DISCARDED, !queued);
}

/* The policies that accept the task, though it gets no place of its own. */
static int accept_placeless(struct overflow *overflow)
{
	bool runs = overflow->policy == TIDE_CALLER_RUNS;
	struct tide_pool *pool = overflow->pool;
	struct tide_item item;
	int err = -ESHUTDOWN;

	/* Pairs with shutdown: either we see the gate closed, or the pool waits for us. */
	atomic_fetch_add(&pool->ending, 1);
	if (!tide_gate_is_closed(&pool->channel.gate))
		err = tide_request_accept(pool, overflow->request,
					  runs ? TIDE_STARTED : TIDE_QUEUED, &item);
	if (err)
		goto out;

	tide_count(&pool->counts.placeless);
	if (runs)
		run_in_caller(pool, item);
	else if (overflow->policy == TIDE_DISCARD_OLDEST && overflow->has_queue)
		discard_oldest(pool, item);
	else
		discard_new(pool, item);
out:
	placeless_end(pool);
	return err;
}

static int apply_policy(struct overflow *overflow)
{
	tide_race("overflow: policy read, not applied");
	tide_count(&overflow->pool->counts.overflowed);
	switch (overflow->policy) {
	case TIDE_REJECT:
		return reject(overflow->pool, -EAGAIN);
	case TIDE_BLOCK:
		return block(overflow);
	case TIDE_CUSTOM:
		return call_hook(overflow);
	default:
		return accept_placeless(overflow);
	}
}

int tide_overflow(struct tide_pool *pool, const struct tide_request *request)
{
	struct overflow overflow = { .pool = pool, .request = request };
	int err;

	tide_guest_arrive(&pool->channel);
	err = enter_or_read_policy(&overflow);
	if (!err)
		err = tide_admit_request(pool, request);
	else if (err == -EAGAIN)
		err = apply_policy(&overflow);
	tide_guest_depart(&pool->channel);
	return err;
}
