/* SPDX-License-Identifier: MIT */
#include "workers/nested.h"

#include "workers/pause.h"

/* All but the first two are what the waiter gets back afterwards. */
struct nested_run {
	struct tide_runner *runner;
	struct tide_context context;
	struct tide_lap lap;
	struct tide_task_name waiter;
	struct tide_float_modes float_modes;
	bool has_changed_modes;
	bool has_hold; /* for a spawn, on a thread that is no worker */
	bool was_busy; /* a worker that helps a loop is not */
};

/* The task finds the worker as it would have between two tasks. */
static inline void lend_worker(struct nested_run *run, struct tide_worker *worker)
{
	run->context.worker = worker;
	run->context.worker_data = worker->context.worker_data;
	run->waiter = tide_activity_task(&worker->activity);
	run->lap.since = 0;
	if (tide_unlikely(tide_stopwatch_is_running(&worker->stopwatch)))
		run->lap = tide_stopwatch_suspend(&worker->stopwatch);
	tide_float_modes_get(&run->float_modes);
	run->has_changed_modes = tide_float_modes_change(&run->float_modes,
							 &worker->workers->attributes.float_modes);
	run->was_busy = atomic_load_explicit(&worker->busy, memory_order_relaxed);
	if (tide_unlikely(!run->was_busy))
		tide_worker_set_busy(worker, true);
}

static inline void begin_nested_run(struct nested_run *run, struct tide_runner *runner,
				    struct tide_worker *worker)
{
	tide_context_clear(&run->context);
	run->context.is_in_wait = true;
	run->runner = runner;
	run->has_hold = false;
	if (worker)
		lend_worker(run, worker);
	tide_context_enter(&run->context, runner->parts.owner);
}

static inline void end_nested_run(struct nested_run *run)
{
	struct tide_worker *worker = run->context.worker;

	tide_context_exit(&run->context);
	if (run->has_hold)
		tide_runner_let_go_of_spawns(run->runner);
	if (!worker)
		return;
	tide_activity_begin(&worker->activity, run->waiter.fn, run->waiter.label);
	if (tide_unlikely(run->lap.since))
		tide_stopwatch_resume(&worker->stopwatch, &run->lap);
	if (tide_unlikely(run->has_changed_modes))
		tide_float_modes_adopt(&run->float_modes);
	if (!run->was_busy) {
		tide_worker_rest(worker);
		/* For the spawns that it has just handed on. */
		tide_workers_wake(worker->workers, TIDE_NEW_WORK);
	}
}

static void nested_run_unwound(void *arg)
{
	struct nested_run *run = arg;

	tide_runner_unwind(run->runner, &run->context);
	end_nested_run(run);
}

void tide_run_nested(struct tide_runner *runner, struct tide_worker *worker, struct tide_item item)
{
	bool is_spawn = tide_job_of(item) && tide_job_of(item)->is_spawn;
	struct nested_run run;

	begin_nested_run(&run, runner, worker);
	if (worker)
		tide_own_stash = &worker->turns.spawns.stash;
	if (is_spawn && worker)
		tide_spawns_engage(&runner->parts.scheduler->spawns, &worker->turns.spawns);
	run.has_hold = is_spawn && !worker;
	if (run.has_hold)
		tide_runner_hold_for_spawns(runner);
	pthread_cleanup_push(nested_run_unwound, &run);
	tide_runner_take_awaited(runner, &run.context, item);
	pthread_cleanup_pop(0);
	end_nested_run(&run);
}

static inline struct tide_job *pop_awaited(struct tide_worker *worker, struct tide_job *job,
					   struct tide_group *group)
{
	struct tide_scheduler *scheduler = worker->workers->setup.scheduler;
	struct tide_spawner *own = worker->turns.spawns.spawner;

	if (tide_scheduler_is_paused(scheduler))
		return NULL;
	if (job)
		return atomic_load(&job->spawner) == own &&
				       tide_spawns_remove(&scheduler->spawns, job)
			       ? job
			       : NULL;
	/* The group may have members that are more urgent. */
	if (tide_scheduler_store(scheduler, TIDE_PRIORITY_HIGH) ||
	    !tide_spawner_count(own, TIDE_NORMAL_LANE))
		return NULL;
	return tide_spawns_pop_member(&scheduler->spawns, own, group);
}

/* Apart from its caller, whose setjmp() would keep every variable in memory. */
static __attribute__((noinline)) void run_spawns(struct nested_run *run, struct tide_job *job,
						 struct tide_group *group, uint64_t round)
{
	struct tide_context *context = &run->context;
	struct tide_worker *worker = context->worker;

	do {
		if (tide_unlikely(!tide_runner_claim_bare(run->runner, job))) {
			tide_runner_take_spawn(run->runner, context, job);
		} else if (tide_unlikely(tide_job_is_cancelled_in(job, job->group))) {
			tide_runner_run_or_drop(run->runner, context, tide_job_item(job),
						TIDE_COMPLETED);
		} else {
			tide_runner_call_job(worker, context, job);
			tide_job_complete(job, TIDE_COMPLETED, NULL, group);
		}
	} while (group && !tide_group_has_emptied(group, round) &&
		 (job = pop_awaited(worker, NULL, group)));
}

static __attribute__((noinline)) void
run_spawns_guarded(struct nested_run *run, struct tide_job *job, const struct tide_awaited *awaited)
{
	pthread_cleanup_push(nested_run_unwound, run);
	run_spawns(run, job, awaited->group, awaited->round);
	pthread_cleanup_pop(0);
}

bool tide_run_own_spawns(struct tide_worker *worker, const struct tide_awaited *awaited)
{
	struct tide_job *job = worker->turns.spawns.is_engaged
				       ? pop_awaited(worker, awaited->job, awaited->group)
				       : NULL;
	struct nested_run run;

	if (!job)
		return false;
	begin_nested_run(&run, worker->workers->setup.runner, worker);
	run_spawns_guarded(&run, job, awaited);
	end_nested_run(&run);
	return true;
}

void tide_run_ready_members(struct tide_worker *worker, struct tide_group *group, uint64_t round)
{
	struct tide_members *members = tide_group_members(group, worker->context.owner);
	struct tide_scheduler *scheduler = worker->workers->setup.scheduler;

	while (members && !tide_group_has_emptied(group, round) &&
	       !tide_spawns_are_about(&scheduler->spawns) && !tide_scheduler_is_paused(scheduler)) {
		struct tide_job *job = tide_members_first_ready(members, true);

		if (!job)
			return;
		tide_race("waiter: has found a task");
		/* The job may be of the group's next batch. */
		if (tide_group_has_emptied(group, round))
			tide_job_put(job);
		else
			tide_run_nested(worker->workers->setup.runner, worker, tide_job_item(job));
	}
}
