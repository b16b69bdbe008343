/* SPDX-License-Identifier: MIT */
/* The ways in for one task. */
#include "pool/admit.h"
#include "pool/overflow.h"
#include "pool/task_check.h"

static int admit_or_overflow(struct tide_pool *pool, struct tide_request *request)
{
	struct tide_intake_defaults defaults = tide_intake_defaults(&pool->intake);
	struct tide_need need = { .places = 1,
				  .high = request->task->priority == TIDE_PRIORITY_HIGH,
				  .held = request->tenant ? &request->tenant->places : NULL };
	bool has_hold = tide_task_has_hold(request->task);
	int err;

	tide_request_add_defaults(request, &defaults);
	/* Most tasks have nothing to prepare, and fit. */
	if (tide_likely(request->task->priority == TIDE_PRIORITY_NORMAL && !has_hold &&
			!request->expires_on_time && !request->tenant &&
			!tide_gate_enter(&pool->gate)))
		return tide_admit_request(pool, request);

	err = tide_admit_prepare(pool, request);
	if (!err)
		err = tide_admit_enter(pool, &need, has_hold);
	if (err)
		return err == -EAGAIN ? tide_overflow(pool, request, &need) : err;
	request->counted_as_parked = has_hold;
	return tide_admit_request(pool, request);
}

struct tenant_hold {
	struct tide_pool *pool;
	const struct tide_request *request;
};

static void put_tenant(void *arg)
{
	struct tenant_hold *hold = arg;

	tide_admit_put_tenant(hold->pool, hold->request);
}

/* The task may run inside its submit, and end the thread. */
static TIDE_COLD int submit_for_tenant(struct tide_pool *pool, struct tide_request *request)
{
	struct tenant_hold hold = { pool, request };
	int err;

	pthread_cleanup_push(put_tenant, &hold);
	err = admit_or_overflow(pool, request);
	pthread_cleanup_pop(1);
	return err;
}

static int submit_request(struct tide_pool *pool, struct tide_request *request)
{
	int err = tide_admit_find_tenant(pool, request);

	if (err)
		return err;
	return request->tenant ? submit_for_tenant(pool, request)
			       : admit_or_overflow(pool, request);
}

static TIDE_COLD int submit_slow(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;

	tide_sanitizer_release(pool->owner);
	task.fn = fn;
	task.arg = arg;
	return submit_request(pool, &(struct tide_request){ .task = &task, .given = &task });
}

int tide_submit(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	int err = tide_pool_check(pool);

	if (tide_unlikely(err))
		return err;
	if (tide_unlikely(!fn))
		return tide_refuse("fn is NULL");
	if (tide_unlikely(!tide_intake_is_bare(&pool->intake) || tide_gate_enter(&pool->gate)))
		return submit_slow(pool, fn, arg);
	return tide_admit(pool, (struct tide_item){ fn, arg });
}

static TIDE_COLD int submit_any(struct tide_pool *pool, const struct tide_task *task,
				struct tide_future **future)
{
	struct tide_request request = { .task = task, .given = task, .future = future };
	int err = tide_pool_check_to_publish(pool);
	struct tide_task copy;

	if (future)
		*future = NULL;
	if (!err)
		err = tide_task_read(&request.task, &copy);
	return err ? err : submit_request(pool, &request);
}

static TIDE_COLD int withdraw_common(struct tide_pool *pool, const struct tide_task *task,
				     struct tide_future **future, struct tide_job *job, int err)
{
	if (job)
		tide_admit_withdraw(pool, tide_job_item(job),
				    &(struct tide_request){ .task = task, .future = future });
	else if (future)
		*future = NULL;
	return tide_admit_fail(pool, 1, err);
}

int tide_submit_task(struct tide_pool *pool, const struct tide_task *task,
		     struct tide_future **future)
{
	struct tide_job *job = NULL;
	int err;

	if (tide_unlikely(!pool || tide_forked(&pool->guard) || !tide_task_is_common(task) ||
			  !tide_intake_is_bare(&pool->intake) || tide_gate_enter(&pool->gate)))
		return submit_any(pool, task, future);
	if (!future && !tide_task_needs_job(task))
		return tide_admit(pool, (struct tide_item){ task->fn, task->arg });
	err = tide_workers_provide(&pool->workers);
	if (tide_likely(!err)) {
		job = tide_intake_accept_common(&pool->intake, pool->owner,
						tide_stash_of(pool->owner), task, future, false);
		err = job ? tide_scheduler_push_job(&pool->scheduler, job) : -ENOMEM;
	}
	if (tide_unlikely(err))
		return withdraw_common(pool, task, future, job, err);
	tide_workers_end_submit(&pool->workers, 1, true);
	return 0;
}
