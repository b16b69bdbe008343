/* SPDX-License-Identifier: MIT */
/* The way in for a spawn, which passes no gate. */
#include "pool/admit.h"
#include "pool/task_check.h"

/* This thread's, if it is a worker of the pool that will look at its own spawns after its task. */
static struct tide_worker *worker_to_keep_it(struct tide_pool *pool)
{
	struct tide_worker *worker = tide_this_worker();

	return worker && worker->workers == &pool->workers &&
			       atomic_load_explicit(&worker->busy, memory_order_relaxed)
		       ? worker
		       : NULL;
}

static inline __attribute__((always_inline)) void
push_and_wake(struct tide_pool *pool, struct tide_spawner *spawner, struct tide_job *job)
{
	struct tide_workers *workers = &pool->workers;

	if (spawner == &pool->scheduler.spawns.shared)
		atomic_fetch_add(&spawner->accepted, 1);
	else
		tide_own_add(&spawner->accepted, 1);
	tide_spawns_push_new(&pool->scheduler.spawns, spawner, job);
	tide_race("spawn: pushed, nobody told");
	/* A worker that is on its way sees to all that is left. */
	if (tide_waitlist_has_waiters(&workers->idle) ? tide_waitlist_needs_signal(&workers->idle)
						      : tide_workers_may_be_too_few(workers))
		tide_workers_wake(workers, TIDE_NEW_WORK);
}

static int spawn_on_worker(struct tide_pool *pool, struct tide_worker *worker,
			   const struct tide_request *request)
{
	struct tide_item item;
	int err;

	tide_spawns_engage(&pool->scheduler.spawns, &worker->turns.spawns);
	err = tide_intake_accept(&pool->intake, request, TIDE_QUEUED, &item);
	if (!err)
		push_and_wake(pool, worker->turns.spawns.spawner, tide_job_of(item));
	return err;
}

static int park_spawn(struct tide_pool *pool, struct tide_worker *worker,
		      const struct tide_request *request, struct tide_job *job)
{
	struct tide_spawns *spawns = &pool->scheduler.spawns;
	int result;

	if (worker) {
		tide_spawns_engage(spawns, &worker->turns.spawns);
		tide_large_job_of(job)->home = worker->turns.spawns.spawner;
	}
	/* The job's own, until it ends. */
	tide_spawns_hold(spawns);
	atomic_fetch_add(&spawns->shared.accepted, 1);
	result = tide_admit_park(pool, tide_large_job_of(job));
	if (result > 0)
		tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	if (result >= 0)
		return 0;
	atomic_fetch_sub(&spawns->shared.accepted, 1);
	tide_admit_withdraw(pool, tide_job_item(job), request);
	tide_spawns_let_go(spawns);
	return result;
}

static int spawn_shared(struct tide_pool *pool, struct tide_worker *worker,
			const struct tide_request *request, bool parks)
{
	struct tide_item item;
	int err = 0;

	if (!parks && !tide_workers_exist(&pool->workers))
		err = tide_workers_provide_slow(&pool->workers);
	if (!err)
		err = tide_intake_accept(&pool->intake, request, TIDE_QUEUED, &item);
	if (err)
		return err;
	if (parks)
		return park_spawn(pool, worker, request, tide_job_of(item));
	tide_workers_replace_demoted(&pool->workers);
	if (!request->tenant) {
		push_and_wake(pool, &pool->scheduler.spawns.shared, tide_job_of(item));
		return 0;
	}
	atomic_fetch_add(&pool->scheduler.spawns.shared.accepted, 1);
	tide_scheduler_push_job(&pool->scheduler, tide_job_of(item));
	tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	return 0;
}

static bool is_shut_out(struct tide_pool *pool)
{
	return tide_gate_is_closed(&pool->gate) && !tide_inside_task_or_callback(pool->owner);
}

static int spawn_in_general(struct tide_pool *pool, struct tide_worker *worker,
			    const struct tide_request *request, bool parks)
{
	int err;

	/* The first look keeps a stream of refusals from holding off the pool's end. */
	if (is_shut_out(pool))
		return -ESHUTDOWN;
	tide_pool_get(pool);
	/* Pairs with shutdown: either we see the gate closed, or the pool waits for us. */
	tide_runner_hold_for_spawns(&pool->runner);
	tide_scheduler_use(&pool->scheduler, TIDE_USES_SPAWNS);
	err = is_shut_out(pool) ? -ESHUTDOWN : tide_admit_prepare(pool, request);
	if (!err)
		err = worker && !parks ? spawn_on_worker(pool, worker, request)
				       : spawn_shared(pool, worker, request, parks);
	tide_runner_let_go_of_spawns(&pool->runner);
	tide_pool_put(pool);
	return err;
}

static TIDE_COLD int spawn_any(struct tide_pool *pool, const struct tide_task *task,
			       struct tide_future **future)
{
	struct tide_request request = {
		.task = task, .future = future, .force_job = true, .is_spawn = true
	};
	int err = tide_pool_check_to_publish(pool);
	struct tide_worker *worker;
	struct tide_task copy;
	bool parks;

	if (future)
		*future = NULL;
	if (!err)
		err = tide_task_read(&request.task, &copy);
	if (!err)
		err = tide_admit_find_tenant(pool, &request);
	if (tide_unlikely(err))
		return err;
	task = request.task;
	request.queue_timeout = task->queue_timeout ? task->queue_timeout : TIDE_FOREVER;
	request.expires_on_time =
		request.queue_timeout != TIDE_FOREVER && atomic_load(&pool->intake.expire_on_time);
	parks = tide_task_has_hold(task) || request.expires_on_time;
	worker = request.tenant ? NULL : worker_to_keep_it(pool);
	if (tide_likely(worker && !parks &&
			tide_scheduler_uses(&pool->scheduler, TIDE_USES_SPAWNS) &&
			tide_scheduler_store(&pool->scheduler, task->priority)))
		return spawn_on_worker(pool, worker, &request);
	err = spawn_in_general(pool, worker, &request, parks);
	tide_admit_put_tenant(pool, &request);
	return err;
}

int tide_spawn(struct tide_pool *pool, const struct tide_task *task, struct tide_future **future)
{
	struct tide_worker *worker = tide_this_worker();
	struct tide_job *job;

	/* The short way is for a worker that has met a spawn since it was last idle. */
	if (tide_unlikely(!pool || !worker || worker->workers != &pool->workers ||
			  !worker->turns.spawns.is_engaged || !tide_task_is_common(task) ||
			  !atomic_load(&pool->intake.is_simple) || tide_forked(&pool->guard)))
		return spawn_any(pool, task, future);
	job = tide_intake_accept_common(&pool->intake, pool->owner, &worker->turns.spawns.stash,
					task, future, true);
	if (tide_unlikely(!job))
		return spawn_any(pool, task, future);
	push_and_wake(pool, worker->turns.spawns.spawner, job);
	return 0;
}
