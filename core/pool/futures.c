/* SPDX-License-Identifier: MIT */
/* The public calls on a future. */
#include "pool/pool.h"
#include "pool/wait_plan.h"
#include "workers/start.h"

static int check_future(struct tide_future *future)
{
	if (!future) {
		tide_refuse("future is NULL");
		return -EINVAL;
	}
	return tide_forked(&tide_job_owner(tide_job_of_future(future))->guard) ? -ECHILD : 0;
}

/* True if a start fails again. The pool may be gone. */
static bool retry_starts_of(struct tide_owner *owner)
{
	int err;

	if (!tide_owner_get_if_short(owner))
		return false;
	err = tide_workers_top_up(&owner->pool->workers);
	tide_ref_put(&owner->calls);
	return err != 0;
}

static int wait_until_ready(struct tide_job *job, int64_t timeout)
{
	struct tide_wait_plan plan = tide_plan_wait(timeout);
	struct tide_owner *owner = tide_job_owner(job);
	int err;

	if (timeout > 0 && tide_inside_job(job))
		return -EDEADLK;
	do {
		tide_plan_spell(&plan, retry_starts_of(owner));
		if (timeout <= 0)
			return -ETIMEDOUT;
		err = tide_future_sleep(&job->future, plan.until, plan.failing ? NULL : owner);
	} while (tide_plan_goes_on(&plan, err));
	return err;
}

int tide_future_wait(struct tide_future *future, int64_t timeout, enum tide_outcome *outcome)
{
	int err = check_future(future);

	if (!err && !tide_future_is_ready(future))
		err = wait_until_ready(tide_job_of_future(future), timeout);
	if (!err && outcome)
		*outcome = (enum tide_outcome)future->outcome;
	return err;
}

/* The task's place keeps the pool alive until we have a reference. */
static void end_cancelled(struct tide_pool *pool, struct tide_job *job)
{
	tide_pool_get(pool);
	tide_scheduler_note_dead(&pool->scheduler, job);
	/* The store keeps the task's reference, and the callback may release the caller's. */
	atomic_fetch_add(&job->refs, 1);
	tide_runner_drop(&pool->runner, tide_job_item(job), TIDE_CANCELLED, true);
	tide_race("cancel: ended, still in the pool");
	tide_scheduler_sweep(&pool->scheduler, tide_gate_held(&pool->gate));
	tide_pool_put(pool);
}

int tide_future_cancel(struct tide_future *future)
{
	uint32_t phase = TIDE_QUEUED;
	int err = check_future(future);
	struct tide_job *job;

	if (err)
		return err;
	job = tide_job_of_future(future);
	if (atomic_compare_exchange_strong(&job->phase, &phase, TIDE_DEAD)) {
		tide_race("cancel: claimed, not in the pool");
		end_cancelled(tide_job_owner(job)->pool, job);
		return 0;
	}
	if (phase != TIDE_STARTED)
		return -EALREADY;
	atomic_store(&job->stop, true);
	return -EBUSY;
}

void tide_future_release(struct tide_future *future)
{
	/* In a child, the cache's lock may be held by a thread that was not copied. */
	if (future && !check_future(future))
		tide_job_put(tide_job_of_future(future));
}
