/* SPDX-License-Identifier: MIT */
#include "workers/nested.h"

#include "workers/pause.h"

/* All but the first two are what the waiter gets back afterwards. */
struct nested_run {
	struct tide_runner *runner;
	struct tide_context context;
	struct tide_lap lap;
	struct tide_float_modes float_modes;
	bool was_busy; /* a worker that helps a loop is not */
};

/* The task finds the worker as it would have between two tasks. */
static void lend_worker(struct nested_run *run, struct tide_worker *worker)
{
	run->context.worker = worker;
	run->context.worker_data = worker->context.worker_data;
	run->lap = tide_stopwatch_suspend(&worker->stopwatch);
	tide_float_modes_get(&run->float_modes);
	tide_float_modes_adopt(&worker->workers->attributes.float_modes);
	run->was_busy = atomic_load(&worker->busy);
	if (!run->was_busy)
		tide_worker_set_busy(worker, true);
}

static void end_nested_run(struct nested_run *run)
{
	struct tide_worker *worker = run->context.worker;

	tide_context_exit(&run->context);
	if (!worker)
		return;
	tide_stopwatch_resume(&worker->stopwatch, &run->lap);
	tide_float_modes_adopt(&run->float_modes);
	if (!run->was_busy)
		tide_worker_rest(worker);
}

static void nested_run_unwound(void *arg)
{
	struct nested_run *run = arg;

	tide_runner_unwind(run->runner, &run->context);
	end_nested_run(run);
}

void tide_run_nested(struct tide_runner *runner, struct tide_worker *worker, struct tide_item item)
{
	struct nested_run run = { .runner = runner, .context.is_in_wait = true };

	if (worker)
		lend_worker(&run, worker);
	tide_context_enter(&run.context, runner->parts.owner);
	pthread_cleanup_push(nested_run_unwound, &run);
	tide_runner_take_awaited(runner, &run.context, item);
	pthread_cleanup_pop(0);
	end_nested_run(&run);
}
