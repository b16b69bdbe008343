/* SPDX-License-Identifier: MIT */
#include "workers/runner.h"

/* Who gives up a place when a task ends. */
enum holder {
	NO_PLACE,
	HELD_BY_CALLER,
	HELD_BY_WORKER
};

void tide_runner_init(struct tide_runner *runner, const struct tide_runner_setup *parts,
		      const struct tide_config *config)
{
	runner->parts = *parts;
	runner->hook_context = config->context;
	runner->before_task = config->before_task;
	runner->after_task = config->after_task;
	runner->on_drop = config->on_drop;
	atomic_init(&runner->bare, !runner->before_task && !runner->after_task);
}

void tide_runner_set_timing(struct tide_runner *runner, bool timing)
{
	if (atomic_load(&runner->timing) == timing)
		return;
	atomic_store(&runner->timing, timing);
	atomic_store(&runner->bare, !timing && !runner->before_task && !runner->after_task &&
					    !tide_owner_is_abandoning(runner->parts.owner));
}

void tide_runner_start_abandoning(struct tide_runner *runner)
{
	tide_owner_start_abandoning(runner->parts.owner);
	atomic_store(&runner->bare, false);
}

void tide_runner_read_stats(struct tide_runner *runner, struct tide_stats *stats)
{
	stats->caller_ran = atomic_load(&runner->ended[TIDE_COMPLETED]);
	stats->completed += stats->caller_ran;
	stats->discarded = atomic_load(&runner->ended[TIDE_DISCARDED]);
	stats->cancelled = atomic_load(&runner->ended[TIDE_CANCELLED]);
	stats->expired = atomic_load(&runner->ended[TIDE_EXPIRED]);
	stats->abandoned = atomic_load(&runner->ended[TIDE_ABANDONED]);
}

/* From the freeing of the place onwards, for a task that may have someone to tell. */
static void conclude(struct tide_runner *runner, struct tide_context *context,
		     struct tide_item call, enum tide_outcome outcome, enum holder holder)
{
	struct tide_demand *demand = runner->parts.demand;
	struct tide_job *job = context->job;
	bool has_done = job && job->done;
	bool has_on_drop = outcome != TIDE_COMPLETED && runner->on_drop;
	/* A callback may block, so other tasks must not count on its worker. */
	bool still_busy = holder == HELD_BY_WORKER && (has_done || has_on_drop);

	tide_demand_add_placeless(demand);
	if (holder != NO_PLACE)
		tide_gate_leave(runner->parts.gate,
				still_busy ? TIDE_EXIT_STILL_BUSY : TIDE_EXIT_DONE);
	tide_race("runner: place freed, nobody told");
	if (has_done)
		job->done(call.arg, outcome);
	else if (has_on_drop)
		runner->on_drop(runner->hook_context, call.fn, call.arg, outcome);
	/* Before the future is ready, so that its waiter's next task starts no needless worker. */
	if (still_busy)
		tide_demand_end_callback(demand);
	context->job = NULL;
	if (job)
		tide_job_complete(job, outcome);
	tide_demand_remove_placeless(demand);
}

static void drop(struct tide_runner *runner, struct tide_item item, enum tide_outcome why,
		 enum holder holder)
{
	struct tide_context context = { .job = tide_job_of(item), .dropping = true };

	atomic_fetch_add(&runner->ended[why], 1);
	tide_context_enter(&context, runner->parts.owner);
	conclude(runner, &context, tide_call_of(item), why, holder);
	tide_context_exit(&context);
}

void tide_runner_drop(struct tide_runner *runner, struct tide_item item, enum tide_outcome why,
		      bool placed)
{
	drop(runner, item, why, placed ? HELD_BY_CALLER : NO_PLACE);
	tide_workers_notice_idleness(runner->parts.workers);
}

void tide_runner_abandon_queued(struct tide_runner *runner)
{
	struct tide_item item;

	while (tide_scheduler_evict(runner->parts.scheduler, &item))
		tide_runner_drop(runner, item, TIDE_ABANDONED, true);
}

void tide_runner_refund(struct tide_runner *runner)
{
	tide_gate_leave(runner->parts.gate, TIDE_EXIT_DONE);
	tide_workers_notice_idleness(runner->parts.workers);
}

void tide_runner_begin_placeless(struct tide_runner *runner)
{
	tide_demand_add_placeless(runner->parts.demand);
}

void tide_runner_end_placeless(struct tide_runner *runner)
{
	tide_demand_remove_placeless(runner->parts.demand);
	tide_workers_notice_idleness(runner->parts.workers);
}

/* What follows the task's function. */
static void finish(struct tide_runner *runner, struct tide_context *context)
{
	struct tide_worker *worker = context->worker;
	struct tide_item call = context->running;

	if (runner->after_task)
		runner->after_task(runner->hook_context, call.fn, call.arg);
	context->running.fn = NULL;
	if (worker) {
		tide_stopwatch_stop(&worker->stopwatch);
		tide_own_add(&worker->completed, 1);
	} else {
		atomic_fetch_add(&runner->ended[TIDE_COMPLETED], 1);
	}

	if (context->job) {
		/* Pairs with the swap in tide_future_cancel(), which then says -EALREADY. */
		atomic_store_explicit(&context->job->phase, TIDE_ENDED, memory_order_release);
		conclude(runner, context, call, TIDE_COMPLETED, worker ? HELD_BY_WORKER : NO_PLACE);
	} else if (worker) {
		tide_gate_leave(runner->parts.gate, TIDE_EXIT_DONE);
	}
}

void tide_runner_run(struct tide_runner *runner, struct tide_context *context,
		     struct tide_item item)
{
	struct tide_item call = tide_call_of(item);

	tide_assert_no_lock();
	context->job = tide_job_of(item);
	context->running = call;
	if (runner->before_task)
		runner->before_task(runner->hook_context, call.fn, call.arg);
	call.fn(call.arg);
	finish(runner, context);
}

void tide_runner_unwind(struct tide_runner *runner, struct tide_context *context)
{
	if (context->running.fn)
		finish(runner, context);
	tide_workers_notice_idleness(runner->parts.workers);
}

/* Decided before the claim, since a cancel that finds a task started reports that it will run. */
static enum tide_outcome fate_of(struct tide_runner *runner, struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);

	if (tide_owner_is_abandoning(runner->parts.owner))
		return TIDE_ABANDONED;
	return job && tide_has_passed(job->deadline) ? TIDE_EXPIRED : TIDE_COMPLETED;
}

static void time_taking(struct tide_runner *runner, struct tide_stopwatch *stopwatch,
			struct tide_item item, enum tide_outcome fate)
{
	struct tide_job *job = tide_job_of(item);
	bool times_wait = job && job->admitted && fate != TIDE_ABANDONED;
	bool times_run = atomic_load(&runner->timing) && fate == TIDE_COMPLETED;
	int64_t now = times_wait || times_run ? tide_now() : 0;

	if (times_wait)
		tide_tally_add(&stopwatch->wait, now - job->admitted);
	if (times_run)
		tide_stopwatch_start(stopwatch, tide_call_of(item), now);
}

void tide_runner_take_slow(struct tide_runner *runner, struct tide_worker *worker,
			   struct tide_item item)
{
	enum tide_outcome fate = fate_of(runner, item);

	if (!tide_scheduler_claim(runner->parts.scheduler, item,
				  fate == TIDE_COMPLETED ? TIDE_STARTED : TIDE_ENDED))
		return;
	time_taking(runner, &worker->stopwatch, item, fate);
	if (fate == TIDE_COMPLETED)
		tide_runner_run(runner, &worker->context, item);
	else
		drop(runner, item, fate, HELD_BY_WORKER);
}
