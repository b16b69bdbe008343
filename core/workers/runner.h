/* SPDX-License-Identifier: MIT */
/*
 * How an accepted task ends: by running or by being dropped. Either way its place is freed, its
 * callback is called, and its future and group are told, in that order.
 *
 * A worker looks whether the pool is idle only when it finds no next task. For a task that ends on
 * any other thread, the calls here do that.
 */
#ifndef TIDE_RUNNER_H
#define TIDE_RUNNER_H

#include <tidepool/config.h>

#include "task/completion.h"
#include "task/on_stop.h"
#include "task/stop_listeners.h"
#include "workers/blocked.h"
#include "workers/wake.h"

#define TIDE_OUTCOMES (TIDE_ABANDONED + 1)

struct tide_runner_setup {
	struct tide_owner *owner;
	struct tide_gate *gate;
	struct tide_demand *demand;
	struct tide_scheduler *scheduler;
	struct tide_parking *parking;
	struct tide_works *works;
	struct tide_workers *workers;
};

/* Constant, unless it says otherwise. */
struct tide_runner {
	/* These two are written under the pool's lock, and read with none. */
	TIDE_OWN_LINE _Atomic bool bare; /* a plain task needs nothing but its call and its exit */
	_Atomic bool timing;
	struct tide_runner_setup parts;
	void *hook_context;
	void (*before_task)(void *context, tide_fn *fn, void *arg);
	void (*after_task)(void *context, tide_fn *fn, void *arg);
	void (*on_drop)(void *context, tide_fn *fn, void *arg, enum tide_outcome why);

	/* Atomic, with no lock. Workers count what they complete for themselves. */
	TIDE_OWN_LINE _Atomic uint64_t ended[TIDE_OUTCOMES];
	_Atomic uint64_t caller_ran;

	struct tide_lock offers_lock;
	struct tide_list offers; /* under that lock: of struct tide_drops */
};

void tide_runner_init(struct tide_runner *runner, const struct tide_runner_setup *parts,
		      const struct tide_config *config);

/* Calls of these two must not overlap. The caller then wakes workers, in case that was a resume.
 * After the second, workers drop what they take. */
void tide_runner_configure(struct tide_runner *runner, bool timing, bool paused);
void tide_runner_start_abandoning(struct tide_runner *runner);

/* Adds to completed, and sets the other outcomes. */
void tide_runner_read_stats(struct tide_runner *runner, struct tide_stats *stats);

/* Add one to a figure of @label, on any thread. It does nothing for NULL, or with timing off. */
void tide_runner_count_label(struct tide_runner *runner, const char *label,
			     enum tide_label_figure figure);

/* End a claimed task that will not run, and free its place if it is @placed. */
void tide_runner_drop(struct tide_runner *runner, struct tide_item item, enum tide_outcome why,
		      bool placed);

/* The same for a job that holds a place, and may have been left dead in a store. */
void tide_runner_drop_and_sweep(struct tide_runner *runner, struct tide_job *job,
				enum tide_outcome why);

/* For a claimed job whose drop is not next: let the later tasks of its key go on. */
void tide_runner_set_aside(struct tide_runner *runner, struct tide_job *job);

/* Whether dropping it calls a function of the program's. */
bool tide_runner_drop_calls_back(struct tide_runner *runner, struct tide_job *job);

/* Around claiming and ending tasks that may be spawns, on a thread that is no engaged worker. */
void tide_runner_hold_for_spawns(struct tide_runner *runner);
void tide_runner_let_go_of_spawns(struct tide_runner *runner);

/* Drop every task that is queued, and take back every work item that is pending. */
void tide_runner_abandon_queued(struct tide_runner *runner);

/* Give back the place of a task that turned out not to be accepted. */
void tide_runner_refund(struct tide_runner *runner);

/* From the one to the other, the pool waits for a task that its submitter runs or drops. */
void tide_runner_begin_placeless(struct tide_runner *runner);
void tide_runner_end_placeless(struct tide_runner *runner);

/* Run a claimed task, in a context that has been entered. */
void tide_runner_run(struct tide_runner *runner, struct tide_context *context,
		     struct tide_item item);

/* The thread is unwinding from pthread_exit() or a cancellation: complete its task, if any. */
void tide_runner_unwind(struct tide_runner *runner, struct tide_context *context);

void tide_runner_take_slow(struct tide_runner *runner, struct tide_worker *worker,
			   struct tide_item item);

/* The same for a spawn, in any context of the worker's. */
void tide_runner_take_spawn(struct tide_runner *runner, struct tide_context *context,
			    struct tide_job *job);

/* The same in the context of a wait: for a job in its store, with a reference, or an unlisted item. */
void tide_runner_take_awaited(struct tide_runner *runner, struct tide_context *context,
			      struct tide_item item);

/* Call a task that needs no hook and no timing. */
static inline void tide_runner_call_bare(struct tide_worker *worker, struct tide_context *context,
					 struct tide_item call)
{
	context->running = call;
	call.fn(call.arg);
	tide_stop_hook_clear(context);
	tide_stop_listeners_dismiss(context);
	tide_blocking_end_all(context);
	context->running.fn = NULL;
	tide_own_add(&worker->completed, 1);
}

/* Claim a popped job that needs nothing but its call and its end. Otherwise it is left as it is. */
static inline bool tide_runner_claim_bare(struct tide_runner *runner, struct tide_job *job)
{
	return job->is_simple && !job->done && atomic_load(&runner->bare) &&
	       tide_job_claim(job, TIDE_QUEUED, TIDE_STARTED);
}

/* Run a claimed job of a worker's, or drop it if that is its @fate or its group has cancelled it. */
void tide_runner_run_or_drop(struct tide_runner *runner, struct tide_context *context,
			     struct tide_item item, enum tide_outcome fate);

/* For a job that tide_runner_claim_bare(), and that is not cancelled. It has yet to be completed. */
static inline void tide_runner_call_job(struct tide_worker *worker, struct tide_context *context,
					struct tide_job *job)
{
	context->job = job;
	tide_activity_begin(&worker->activity, job->call.fn, job->label);
	tide_runner_call_bare(worker, context, job->call);
	context->job = NULL;
	/* Pairs with the claim in tide_future_cancel(), which then says -EALREADY. */
	atomic_store_explicit(&job->phase, TIDE_ENDED, memory_order_release);
}

/* Do what is due with an item that @worker has popped. */
static inline void tide_runner_take(struct tide_runner *runner, struct tide_worker *worker,
				    struct tide_item item)
{
	if (tide_unlikely(!item.fn || worker->tab.group || !atomic_load(&runner->bare))) {
		tide_runner_take_slow(runner, worker, item);
		return;
	}
	tide_activity_begin(&worker->activity, item.fn, NULL);
	tide_runner_call_bare(worker, &worker->context, item);
	tide_gate_leave(runner->parts.gate, TIDE_EXIT_DONE);
}

#endif
