/* SPDX-License-Identifier: MIT */
/* The public calls on a future. */
#include "pool/task_wait.h"

static int check_future(struct tide_future *future)
{
	if (!future) {
		tide_refuse("future is NULL");
		return -EINVAL;
	}
	return tide_forked(&tide_job_owner(tide_job_of_future(future))->guard) ? -ECHILD : 0;
}

int tide_future_wait(struct tide_future *future, int64_t timeout, enum tide_outcome *outcome)
{
	int err = check_future(future);

	if (!err && !tide_future_is_ready(future))
		err = tide_await_job(tide_job_of_future(future), timeout);
	if (err)
		return err;
	tide_sanitizer_acquire(future);
	if (outcome)
		*outcome = tide_future_outcome(future);
	return 0;
}

void *tide_future_arg(struct tide_future *future)
{
	return future ? tide_job_of_future(future)->call.arg : NULL;
}

/* The task's place, or the caller's hold, keeps the pool alive until we have a reference. */
static void end_cancelled(struct tide_job *job, enum tide_phase was)
{
	struct tide_pool *pool = tide_job_owner(job)->pool;

	tide_race("cancel: claimed, not in the pool");
	tide_pool_get(pool);
	if (was == TIDE_QUEUED) {
		/* The store keeps the task's reference, and the callback may release the caller's. */
		tide_job_hold(job);
		tide_scheduler_note_dead(&pool->scheduler, job);
	}
	tide_runner_drop_and_sweep(&pool->runner, job, TIDE_CANCELLED);
	tide_pool_put(pool);
}

/* A hook may release the future, and with it the last hold on its owner. */
static void call_stop_hook_of(struct tide_job *job)
{
	struct tide_owner *owner = tide_job_owner(job);

	tide_owner_hold(owner);
	tide_call_stop_hooks(owner, job);
	tide_owner_release(owner);
}

static int cancel_job(struct tide_job *job)
{
	static const enum tide_phase after_cancel[] = {
		[TIDE_PARKED] = TIDE_ENDED,
		[TIDE_QUEUED] = TIDE_DEAD,
		[TIDE_STARTED] = TIDE_TOLD_TO_STOP,
	};
	uint32_t phase = atomic_load(&job->phase);

	while (phase <= TIDE_STARTED &&
	       !atomic_compare_exchange_weak(&job->phase, &phase, after_cancel[phase]))
		;
	if (phase < TIDE_STARTED) {
		end_cancelled(job, (enum tide_phase)phase);
		return 0;
	}
	if (phase == TIDE_STARTED)
		call_stop_hook_of(job);
	return phase <= TIDE_TOLD_TO_STOP ? -EBUSY : -EALREADY;
}

/* A spawn has no place that would keep its pool from ending under us. */
static int cancel_spawn(struct tide_job *job)
{
	struct tide_owner *owner = tide_job_owner(job);
	struct tide_pool *pool = owner->pool;
	int err;

	if (!tide_ref_try_get(&owner->calls))
		return -EALREADY;
	tide_runner_hold_for_spawns(&pool->runner);
	err = cancel_job(job);
	tide_runner_let_go_of_spawns(&pool->runner);
	tide_pool_put(pool);
	return err;
}

int tide_future_cancel(struct tide_future *future)
{
	int err = check_future(future);
	struct tide_job *job;

	if (err)
		return err;
	job = tide_job_of_future(future);
	return job->is_spawn ? cancel_spawn(job) : cancel_job(job);
}

int tide_spawn_beside(struct tide_future *earlier, const struct tide_task *task,
		      struct tide_future **future)
{
	int err = check_future(earlier);
	struct tide_owner *owner;

	if (future)
		*future = NULL;
	if (err)
		return err;
	owner = tide_job_owner(tide_job_of_future(earlier));
	if (!tide_ref_try_get(&owner->calls))
		return -ESHUTDOWN;
	err = tide_spawn(owner->pool, task, future);
	tide_ref_put(&owner->calls);
	return err;
}

void tide_future_release(struct tide_future *future)
{
	/* In a child, the cache's lock may be held by a thread that was not copied. */
	if (future && !check_future(future))
		tide_job_put(tide_job_of_future(future));
}
