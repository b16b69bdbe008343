/* SPDX-License-Identifier: MIT */
#include "pool/overflow.h"

#include <pthread.h>

#include "pool/admit.h"
#include "pool/wait_plan.h"

struct overflow {
	struct tide_pool *pool;
	const struct tide_request *request;
	struct tide_policy policy;
	struct tide_context context; /* of the hook, or of the task if the caller runs it */
};

static int reject(struct tide_pool *pool, int err)
{
	tide_count_submit(&pool->counts, TIDE_REJECTED);
	return err;
}

static int wait_for_place(struct tide_pool *pool, int64_t timeout, bool starts_fail)
{
	struct tide_wait_plan plan = tide_plan_wait(timeout);
	struct tide_gate_waiter waiter = { .gate = &pool->gate };

	for (;;) {
		int err;

		tide_plan_spell(&plan, starts_fail);
		waiter.deadline = plan.until;
		waiter.unless = starts_fail ? NULL : &pool->owner->short_of_workers;
		err = tide_gate_wait(&waiter);
		if (!tide_plan_goes_on(&plan, err))
			return err;
		starts_fail = tide_workers_retry(&pool->workers) != 0;
	}
}

static int block(struct overflow *overflow, bool starts_fail)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	if (overflow->policy.block_timeout <= 0)
		return reject(pool, -EAGAIN);
	if (tide_inside_pool(pool->owner))
		return reject(pool, -EDEADLK);

	tide_count_blocked(&pool->counts, 1);
	err = wait_for_place(pool, overflow->policy.block_timeout, starts_fail);
	tide_count_blocked(&pool->counts, -1);
	if (err == -ETIMEDOUT)
		return reject(pool, err);
	return err ? err : tide_admit_request(pool, overflow->request);
}

/* The hook called pthread_exit(), or its thread was cancelled. */
static void hook_unwound(void *arg)
{
	struct overflow *overflow = arg;

	tide_context_exit(&overflow->context);
	tide_count_submit(&overflow->pool->counts, TIDE_REJECTED);
	tide_pool_put(overflow->pool);
}

static int call_hook(struct overflow *overflow)
{
	struct tide_pool *pool = overflow->pool;
	int err;

	tide_context_enter(&overflow->context, pool->owner);
	pthread_cleanup_push(hook_unwound, overflow);
	err = overflow->policy.hook(pool->runner.hook_context, &overflow->request->task);
	pthread_cleanup_pop(0);
	tide_context_exit(&overflow->context);
	return err ? reject(pool, err) : 0;
}

/* The task called pthread_exit(), so its submit will not return to undo any of this. */
static void caller_unwound(void *arg)
{
	struct overflow *overflow = arg;
	struct tide_pool *pool = overflow->pool;

	tide_runner_unwind(&pool->runner, &overflow->context);
	tide_context_exit(&overflow->context);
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

static void discard_new(struct tide_pool *pool, struct tide_item item)
{
	tide_intake_claim(&pool->intake, item);
	tide_runner_drop(&pool->runner, item, TIDE_DISCARDED, false);
}

/* The new task takes over the oldest one's place, so the gate sees nothing of it. */
static void discard_oldest(struct tide_pool *pool, struct tide_item item)
{
	struct tide_item oldest;
	bool queued;

	/* A drop callback that could evict would recurse through the whole queue, for ever. */
	if (tide_inside_drop(NULL) || !tide_scheduler_evict(&pool->scheduler, &oldest)) {
		discard_new(pool, item);
		return;
	}
	tide_race("overflow: evicted, not replaced");
	/* The eviction cannot be undone, so with no memory for the push, both tasks are dropped. */
	queued = tide_scheduler_push(&pool->scheduler, item) == 0;
	if (queued)
		tide_workers_signal(&pool->workers);
	else
		discard_new(pool, item);
	tide_runner_drop(&pool->runner, oldest, TIDE_DISCARDED, !queued);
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
	if (!tide_gate_is_closed(&pool->gate))
		err = tide_intake_accept(&pool->intake, overflow->request,
					 runs ? TIDE_STARTED : TIDE_QUEUED, &item);
	if (err)
		goto out;

	tide_count_submit(&pool->counts, TIDE_ACCEPTED_WITHOUT_PLACE);
	if (runs)
		run_in_caller(overflow, item);
	else if (policy->overflow == TIDE_DISCARD_OLDEST && policy->has_queue)
		discard_oldest(pool, item);
	else
		discard_new(pool, item);
out:
	tide_runner_end_placeless(&pool->runner);
	return err;
}

static int apply_policy(struct overflow *overflow)
{
	int64_t own_timeout = overflow->request->task.submit_timeout;
	struct tide_pool *pool = overflow->pool;
	/* The pool may be full only because a worker could not be started. */
	bool starts_fail = tide_workers_retry(&pool->workers) != 0;

	tide_race("overflow: policy read, not applied");
	tide_count_submit(&pool->counts, TIDE_OVERFLOWED);
	if (own_timeout) {
		overflow->policy.overflow = TIDE_BLOCK;
		overflow->policy.block_timeout = own_timeout;
	}
	switch (overflow->policy.overflow) {
	case TIDE_REJECT:
		return reject(pool, -EAGAIN);
	case TIDE_BLOCK:
		return block(overflow, starts_fail);
	case TIDE_CUSTOM:
		return call_hook(overflow);
	default:
		return accept_placeless(overflow);
	}
}

int tide_overflow(struct tide_pool *pool, const struct tide_request *request)
{
	struct overflow overflow = { .pool = pool, .request = request };
	int err = tide_policy_enter(&pool->policies, &pool->gate, &overflow.policy);

	if (err != -EAGAIN)
		return err ? err : tide_admit_request(pool, request);
	tide_pool_get(pool);
	err = apply_policy(&overflow);
	tide_pool_put(pool);
	return err;
}
