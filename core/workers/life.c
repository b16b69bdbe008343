/* SPDX-License-Identifier: MIT */
#include "workers/life.h"

#include <pthread.h>

#include "base/retry.h"
#include "workers/help.h"
#include "workers/pause.h"
#include "workers/pieces.h"
#include "workers/retire.h"
#include "workers/runner.h"
#include "workers/standby.h"
#include "workers/start.h"

/* How long an idle worker that could not be spared waits before it offers to leave again. */
#define RETIRE_RETRY TIDE_MS(1)
#define RETIRE_RETRY_WHILE_PAUSED TIDE_SEC(1)

struct idle_spell {
	struct tide_worker *worker;
	struct tide_scheduler *scheduler;
	int64_t since; /* when the worker ran out of tasks; a fruitless wake-up leaves it alone */
	int64_t not_before;
	int64_t deadline; /* as last worked out */
	bool has_polled;
};

static struct tide_runner *runner_of(struct tide_worker *worker)
{
	return worker->workers->setup.runner;
}

static int64_t until_task(void *context)
{
	struct idle_spell *spell = context;

	if (tide_worker_may_be_surplus(spell->worker) ||
	    tide_scheduler_has_task(spell->scheduler) ||
	    tide_teams_find(spell->worker->workers->setup.teams))
		return 0;
	spell->deadline = tide_time_add(spell->since, tide_worker_idle_limit(spell->worker));
	if (spell->deadline < spell->not_before)
		spell->deadline = spell->not_before;
	return spell->deadline ? spell->deadline : -1; /* a faked clock may read 0 */
}

/* What a worker owes the others after it has waited; see waitlist.h. */
static void relay_to_idle(struct tide_worker *worker)
{
	struct tide_waitlist *idle = &worker->workers->idle;

	if (tide_waitlist_needs_signal(idle) &&
	    tide_scheduler_has_task(runner_of(worker)->parts.scheduler))
		tide_waitlist_wake(idle, 1);
	tide_recruit_if_needed(worker->workers, 1);
}

static bool retires_as_idle(struct idle_spell *spell)
{
	tide_race("worker: idle for too long");
	if (tide_worker_retire(spell->worker, spell->deadline - spell->since))
		return true;
	tide_race("worker: could not be spared");
	spell->not_before =
		tide_deadline(tide_scheduler_is_paused(spell->scheduler) ? RETIRE_RETRY_WHILE_PAUSED
									 : RETIRE_RETRY);
	return false;
}

static bool retires_as_surplus(struct tide_worker *worker)
{
	return tide_worker_may_be_surplus(worker) && tide_worker_retire(worker, TIDE_NOT_IDLE);
}

/* False if the worker is leaving. */
static bool stand_by(struct idle_spell *spell)
{
	if (!tide_worker_stand_by(spell->worker))
		return true;
	relay_to_idle(spell->worker);
	return tide_worker_await_recall(spell->worker, spell->since);
}

/* Help a parallel call, or else wait. */
static enum tide_wait_end be_idle(struct idle_spell *spell)
{
	struct tide_worker *worker = spell->worker;
	struct tide_waitlist *idle = &worker->workers->idle;
	bool has_polled = spell->has_polled;

	spell->has_polled = tide_worker_help(worker);
	if (spell->has_polled) {
		spell->since = tide_now();
		return TIDE_LOOK_AGAIN;
	}
	if (tide_pace_stand_back(&worker->pace, runner_of(worker)->parts.gate, idle,
				 atomic_load(&worker->completed),
				 atomic_load(&worker->workers->counted_on)))
		return TIDE_LOOK_AGAIN;
	return (has_polled ? tide_waitlist_sleep : tide_waitlist_wait)(idle, until_task, spell,
								       NULL);
}

/* False if the worker is leaving instead. */
static TIDE_COLD bool wait_for_task(struct tide_worker *worker, struct tide_scheduler *scheduler,
				    struct tide_item *item)
{
	struct idle_spell spell = { worker, scheduler, tide_now(), INT64_MIN, 0, false };
	struct tide_workers *workers = worker->workers;

	tide_worker_lose_time(worker);
	tide_worker_set_busy(worker, false);
	tide_workers_notice_idleness(workers);
	for (;;) {
		enum tide_wait_end end = TIDE_LOOK_AGAIN;

		if (!tide_workers_have_spare_stand_in(workers))
			end = be_idle(&spell);
		if (retires_as_surplus(worker))
			return false;
		if (tide_workers_have_spare_stand_in(workers) && !stand_by(&spell))
			return false;
		if (tide_scheduler_pop(scheduler, &worker->turns, item)) {
			tide_worker_set_busy(worker, true);
			relay_to_idle(worker);
			return true;
		}
		if (end == TIDE_TIME_IS_UP && retires_as_idle(&spell))
			return false;
	}
}

/* Before the first task, or between two: get the next. False if the worker is leaving instead. */
static TIDE_COLD bool heed_notice(struct tide_worker *worker, struct tide_scheduler *scheduler,
				  struct tide_item *item)
{
	struct tide_workers *workers = worker->workers;

	if (retires_as_surplus(worker))
		return false;
	tide_worker_lose_time(worker);
	/* The kernel may have queued the new thread behind us, for a time slice of milliseconds. */
	if (atomic_load(&workers->has_newcomer))
		sched_yield();
	if (tide_workers_have_spare_stand_in(workers) ||
	    !tide_scheduler_pop(scheduler, &worker->turns, item))
		return wait_for_task(worker, scheduler, item);
	tide_worker_set_busy(worker, true);
	/* It may have been started for an offer. */
	tide_recruit_if_needed(workers, 1);
	return true;
}

/* Out of line, since its caller's setjmp() would keep every variable in memory. */
static __attribute__((noinline)) void take_tasks(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	struct tide_runner *runner = runner_of(worker);
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	unsigned int heeded = atomic_load(&workers->notices) - 1;
	struct tide_item item;
	size_t run = 1;

	for (;;) {
		unsigned int notices = atomic_load(&workers->notices);

		if (tide_unlikely(notices != heeded)) {
			if (!heed_notice(worker, scheduler, &item))
				return;
			heeded = notices;
		} else if (!tide_scheduler_pop(scheduler, &worker->turns, &item) &&
			   !wait_for_task(worker, scheduler, &item)) {
			return;
		}
		tide_race("worker: popped, not started");
		tide_runner_take(runner, worker, item);
		if (tide_unlikely(!--run)) {
			run = tide_pace_next_run(&worker->pace, runner->parts.gate, &workers->idle);
			tide_worker_lose_time(worker);
		}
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
	if (worker->hooks.on_start)
		result = worker->hooks.on_start(runner_of(worker)->hook_context, &data);
	if (!result)
		worker->context.worker_data = data;
	return tide_worker_report_start(worker, result);
}

static void leave(struct tide_worker *worker, bool started)
{
	worker->context.host = NULL;
	tide_worker_set_busy(worker, false);
	tide_worker_unlist(worker);
	relay_to_idle(worker);
	tide_workers_notice_idleness(worker->workers);
	if (started && worker->hooks.on_stop)
		worker->hooks.on_stop(runner_of(worker)->hook_context, worker->context.worker_data);
	tide_context_exit(&worker->context);
	tide_worker_exit(worker);
}

/* The task called pthread_exit(), or its thread was cancelled. */
static void worker_unwound(void *arg)
{
	struct tide_worker *worker = arg;

	tide_runner_unwind(runner_of(worker), &worker->context);
	tide_worker_set_busy(worker, false);
	persevere(worker, tide_worker_replace);
	leave(worker, true);
}

static void work(struct tide_worker *worker)
{
	worker->context.host = worker;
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
