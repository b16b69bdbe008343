/* SPDX-License-Identifier: MIT */
#include "workers/life.h"

#include <pthread.h>
#include <sched.h>

#include "workers/idle.h"
#include "workers/pause.h"
#include "workers/retire.h"
#include "workers/retry.h"
#include "workers/wake.h"

static struct tide_runner *runner_of(struct tide_worker *worker)
{
	return worker->workers->setup.runner;
}

/* What a worker does between runs of tasks: it paces itself, and follows the CPU quota. */
struct breaks {
	size_t until_pacing; /* tasks, from the end of the present run */
	struct tide_glances glances;
};

/* Returns how many tasks the next run has. */
static __attribute__((noinline)) size_t take_break(struct tide_worker *worker,
						   struct breaks *breaks)
{
	struct tide_workers *workers = worker->workers;
	size_t run;

	tide_tab_settle(&worker->tab);
	run = tide_quota_glance_between_tasks(&workers->quota, &breaks->glances);
	if (!breaks->until_pacing)
		breaks->until_pacing = tide_pace_next_run(&worker->pace, workers->setup.demand,
							  workers->idle.spin);
	run = tide_least(run, breaks->until_pacing);
	breaks->until_pacing -= run;
	return run;
}

/* False if it is not to take the next task just now. */
static TIDE_COLD bool attend(struct tide_worker *worker)
{
	tide_tab_settle(&worker->tab);
	/* The kernel may have queued a new thread behind this one, for a time slice of milliseconds. */
	if (atomic_load(&worker->workers->newcomers))
		sched_yield();
	return !tide_worker_is_to_stop(worker);
}

/* Out of line, since its caller's setjmp() would keep every variable in memory. */
static __attribute__((noinline)) void take_tasks(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	struct tide_runner *runner = runner_of(worker);
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	unsigned int attended = atomic_load(&workers->attention);
	struct breaks breaks = { 0 };
	struct tide_item item;
	size_t run = 1;

	for (bool goes_on = false;;) {
		unsigned int attention;

		if (tide_unlikely(!goes_on ||
				  !tide_scheduler_pop(scheduler, &worker->turns, &item))) {
			if (!tide_worker_find_task(worker, &item, goes_on))
				return;
			/* The tasks that come after a lull may be far longer than those before it. */
			breaks.until_pacing += run - 1;
			run = 1;
		}
		tide_race("worker: popped, not started");
		tide_runner_take(runner, worker, item);
		if (tide_unlikely(!--run))
			run = take_break(worker, &breaks);
		attention = atomic_load(&workers->attention);
		goes_on = tide_likely(attention == attended) || attend(worker);
		attended = attention;
	}
}

/* Repeat an attempt with back-off. True if it succeeded; false if the worker is leaving instead. */
static bool persevere(struct tide_worker *worker,
		      enum tide_attempt (*attempt)(struct tide_worker *worker))
{
	struct tide_workers *workers = worker->workers;
	int64_t pause = 0;

	do {
		bool was_stopping = tide_workers_are_stopping(workers);
		enum tide_attempt result = attempt(worker);

		if (result != TIDE_TRY_AGAIN)
			return result == TIDE_SUCCEEDED;
		if (was_stopping && tide_workers_are_all_failing(workers))
			tide_runner_abandon_queued(runner_of(worker));

		/* A shutdown cuts the pause short, and after that so does the end of the last task. */
		pause = tide_next_pause(pause);
		tide_workers_sleep(workers,
				   was_stopping ? tide_workers_are_drained
						: tide_workers_are_stopping,
				   tide_deadline(pause), NULL);
	} while (!tide_worker_retire(worker, TIDE_NOT_IDLE));
	return false;
}

static enum tide_attempt call_start_hook(struct tide_worker *worker)
{
	void *data = NULL;
	int result = 0;

	tide_worker_renew_hooks(worker);
	tide_sanitizer_acquire(worker->context.owner);
	if (worker->hooks.on_start)
		result = worker->hooks.on_start(runner_of(worker)->hook_context, &data);
	tide_sanitizer_release(runner_of(worker)->parts.gate);
	if (!result)
		worker->context.worker_data = data;
	return tide_worker_report_start(worker, result);
}

static void leave(struct tide_worker *worker, bool started)
{
	worker->context.host = NULL;
	tide_worker_rest(worker);
	tide_spawns_retire(&worker->workers->setup.scheduler->spawns, &worker->turns.spawns);
	tide_worker_unlist(worker);
	tide_sanitizer_acquire(worker->context.owner);
	if (started && worker->hooks.on_stop)
		worker->hooks.on_stop(runner_of(worker)->hook_context, worker->context.worker_data);
	/* To the next start hook, and to the wait for the pool's end. */
	tide_sanitizer_release(worker->context.owner);
	tide_sanitizer_release(runner_of(worker)->parts.gate);
	tide_context_exit(&worker->context);
	tide_worker_exit(worker);
}

/* The task called pthread_exit(), or its thread was cancelled. */
static void worker_unwound(void *arg)
{
	struct tide_worker *worker = arg;

	tide_runner_unwind(runner_of(worker), &worker->context);
	tide_worker_rest(worker);
	tide_workers_wake(worker->workers, TIDE_NEW_WORK);
	persevere(worker, tide_worker_replace);
	leave(worker, true);
}

static void work(struct tide_worker *worker)
{
	worker->context.host = worker;
	worker->turns.spawns.stash.owner = worker->context.owner;
	pthread_cleanup_push(worker_unwound, worker);
	take_tasks(worker);
	pthread_cleanup_pop(0);
}

void *tide_worker_main(void *arg)
{
	struct tide_worker *worker = arg;
	bool started;

	worker->context.worker = worker;
	tide_context_enter(&worker->context, worker->workers->setup.owner);
	started = tide_worker_arrive(worker) &&
		  (!worker->hooks.on_start || persevere(worker, call_start_hook));
	if (started)
		work(worker);
	leave(worker, started);
	return NULL;
}
