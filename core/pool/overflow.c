/* SPDX-License-Identifier: MIT */
#include "pool/overflow.h"

#include <pthread.h>

#include "base/sizes.h"
#include "pool/admit.h"
#include "pool/room.h"
#include "pool/task_check.h"
#include "workers/pause.h"

struct overflow {
	struct tide_pool *pool;
	const struct tide_request *request; /* NULL for a batch */
	const struct tide_task *batch;	    /* or else its tasks, one for each place of the need */
	const struct tide_need *need;
	struct tide_policy policy;
	struct tide_context context; /* of the hook, or of the task if the caller runs it */
};

/* The tasks may be of an earlier release, which had no label. */
static const char *label_in_batch(const struct tide_task *tasks, size_t index)
{
	const struct tide_task *task = (const void *)((const char *)tasks + index * tasks->size);

	return tasks->size > offsetof(struct tide_task, label) ? task->label : NULL;
}

static int reject(struct overflow *overflow, int err)
{
	struct tide_pool *pool = overflow->pool;

	tide_count_submit(&pool->counts, TIDE_REJECTED);
	if (overflow->request)
		tide_runner_count_label(&pool->runner, overflow->request->task->label,
					TIDE_LABEL_REFUSED);
	for (size_t i = 0; overflow->batch && i < overflow->need->places; i++)
		tide_runner_count_label(&pool->runner, label_in_batch(overflow->batch, i),
					TIDE_LABEL_REFUSED);
	return err;
}

/* With 0 the caller holds its places. */
static int block(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	if (overflow->policy.block_timeout <= 0)
		return reject(overflow, -EAGAIN);
	if (tide_inside_pool(pool->owner))
		return reject(overflow, -EDEADLK);

	tide_count_blocked(&pool->counts, 1);
	err = tide_wait_for_room(pool, overflow->need, overflow->policy.block_timeout);
	tide_count_blocked(&pool->counts, -1);
	if (err == -E2BIG)
		return reject(overflow, -EAGAIN);
	return err == -ETIMEDOUT ? reject(overflow, err) : err;
}

/* The hook called pthread_exit(), or its thread was cancelled. */
static void hook_unwound(void *arg)
{
	struct overflow *overflow = arg;

	tide_context_exit(&overflow->context);
	reject(overflow, 0);
	tide_pool_put(overflow->pool);
}

static int call_hook(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	tide_context_enter(&overflow->context, pool->owner);
	tide_sanitizer_acquire(pool->owner);
	pthread_cleanup_push(hook_unwound, overflow);
	err = overflow->policy.hook(pool->runner.hook_context, overflow->request->given);
	pthread_cleanup_pop(0);
	tide_context_exit(&overflow->context);
	return err ? reject(overflow, err) : 0;
}

/* The task called pthread_exit(), so its submit will not return to undo any of this. */
static void caller_unwound(void *arg)
{
	struct overflow *overflow = arg;
	struct tide_pool *pool = overflow->pool;

	tide_runner_unwind(&pool->runner, &overflow->context);
	tide_context_exit(&overflow->context);
	tide_pause_end_inline(&pool->workers);
	tide_runner_end_placeless(&pool->runner);
	tide_pool_put(pool);
}

static void run_in_caller(struct overflow *overflow, struct tide_item item)
{
	tide_context_enter(&overflow->context, overflow->pool->owner);
	pthread_cleanup_push(caller_unwound, overflow);
	tide_runner_run(&overflow->pool->runner, &overflow->context, item);
	pthread_cleanup_pop(0);
	tide_context_exit(&overflow->context);
}

/* The new task takes over the oldest one's place, so the gate sees nothing of it. */
static void discard_oldest(struct tide_pool *pool, struct tide_item item,
			   const struct tide_request *request)
{
	int priority = request->task->priority;
	struct tide_item oldest;
	int result;

	/* A drop callback that could evict would recurse through the whole queue, for ever. */
	if (tide_inside_drop(NULL) ||
	    !tide_scheduler_evict(&pool->scheduler, priority, tide_gate_held(&pool->gate),
				  request->tenant, &oldest)) {
		tide_admit_drop(pool, item, TIDE_DISCARDED, false);
		return;
	}
	tide_race("overflow: evicted, not replaced");
	/* The eviction cannot be undone, so with no memory for the push, both tasks are dropped. */
	result = tide_admit_enqueue(pool, item, priority);
	if (result > 0)
		tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	else if (result < 0)
		tide_admit_drop(pool, item, TIDE_DISCARDED, false);
	tide_runner_drop(&pool->runner, oldest, TIDE_DISCARDED, result < 0);
	/* Its tenant now holds fewer, and so may have room. */
	tide_gate_pass_on(&pool->gate);
}

/* The policies that accept the task, though it gets no place of its own. */
static int accept_placeless(struct overflow *overflow)
{
	const struct tide_policy *policy = &overflow->policy;
	bool runs = policy->overflow == TIDE_CALLER_RUNS;
	struct tide_pool *pool = overflow->pool;
	struct tide_item item;
	int err = -ESHUTDOWN;

	/* Pairs with shutdown: either we see the gate closed, or the pool waits for us. */
	tide_runner_begin_placeless(&pool->runner);
	if (!tide_gate_is_closed_to(&pool->gate, overflow->need->insider))
		err = tide_intake_accept(&pool->intake, overflow->request,
					 runs ? TIDE_STARTED : TIDE_QUEUED, &item);
	if (err)
		goto out;

	tide_count_submit(&pool->counts, TIDE_ACCEPTED_WITHOUT_PLACE);
	if (runs && tide_job_of(item) && tide_job_is_cancelled(tide_job_of(item)))
		tide_admit_drop(pool, item, TIDE_CANCELLED, false);
	else if (runs)
		run_in_caller(overflow, item);
	else if (policy->overflow == TIDE_DISCARD_OLDEST && policy->has_queue)
		discard_oldest(pool, item, overflow->request);
	else
		tide_admit_drop(pool, item, TIDE_DISCARDED, false);
out:
	tide_runner_end_placeless(&pool->runner);
	return err;
}

static int caller_runs(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	if (tide_task_has_hold(overflow->request->task) || !tide_pause_begin_inline(&pool->workers))
		return reject(overflow, -EAGAIN);
	err = accept_placeless(overflow);
	tide_pause_end_inline(&pool->workers);
	return err;
}

/* As tide_gate_enter_for(). With -EAGAIN the policy is read, and the caller has a reference. */
static int enter_or_overflow(struct overflow *overflow, int64_t own_timeout)
{
	struct tide_pool *pool = overflow->pool;
	int err =
		tide_policy_enter(&pool->policies, &pool->gate, overflow->need, &overflow->policy);

	if (err != -EAGAIN)
		return err;
	tide_pool_get(pool);
	/* The pool may be full only because it lacks a worker. */
	tide_workers_keep_up(&pool->workers);
	tide_race("overflow: policy read, not applied");
	tide_count_submit(&pool->counts, TIDE_OVERFLOWED);
	if (own_timeout) {
		overflow->policy.overflow = TIDE_BLOCK;
		overflow->policy.block_timeout = own_timeout;
	}
	return -EAGAIN;
}

static int apply_policy(struct overflow *overflow)
{
	int err;

	switch (overflow->policy.overflow) {
	case TIDE_REJECT:
		return reject(overflow, -EAGAIN);
	case TIDE_BLOCK:
		err = block(overflow);
		return err ? err : tide_admit_request(overflow->pool, overflow->request);
	case TIDE_CALLER_RUNS:
		return caller_runs(overflow);
	case TIDE_CUSTOM:
		return call_hook(overflow);
	default:
		return accept_placeless(overflow);
	}
}

int tide_overflow(struct tide_pool *pool, const struct tide_request *request,
		  const struct tide_need *need)
{
	/* The call may now block, or run the program's code, which is free to reuse its struct. */
	struct tide_task task = *request->task;
	struct tide_request own = *request;
	struct overflow overflow = { .pool = pool, .request = &own, .need = need };
	int err = enter_or_overflow(&overflow, task.submit_timeout);

	if (err != -EAGAIN)
		return err ? err : tide_admit_request(pool, request);
	own.task = &task;
	err = apply_policy(&overflow);
	tide_pool_put(pool);
	return err;
}

int tide_overflow_batch(struct tide_pool *pool, const struct tide_task *tasks,
			const struct tide_need *need, int64_t submit_timeout)
{
	struct overflow overflow = { .pool = pool, .batch = tasks, .need = need };
	int err = enter_or_overflow(&overflow, submit_timeout);

	if (err != -EAGAIN)
		return err;
	if (overflow.policy.overflow == TIDE_BLOCK &&
	    need->places <= tide_gate_limit_for(&pool->gate, need))
		err = block(&overflow);
	else
		reject(&overflow, err);
	/* Destroy now waits for the end of our submit, if we have the places. */
	tide_pool_put(pool);
	return err;
}
