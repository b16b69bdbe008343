/* SPDX-License-Identifier: MIT */
#include "workers/runner.h"

#include "task/inbox.h"
#include "workers/pause.h"

/* Who gives up a place when a task ends. A spawn has none, but counts as load while a worker has it. */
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
	tide_list_init(&runner->offers);
	atomic_init(&runner->bare,
		    !runner->before_task && !runner->after_task && !tide_has_sanitizer());
}

void tide_runner_configure(struct tide_runner *runner, bool timing, bool paused)
{
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	bool was_paused = tide_scheduler_is_paused(scheduler);
	bool is_usual = !paused && !runner->before_task && !runner->after_task &&
			!tide_has_sanitizer() && !tide_owner_is_abandoning(runner->parts.owner);

	if (atomic_load(&runner->timing) == timing && was_paused == paused)
		return;
	/* First, so that no task starts unchecked once the pause can be seen. */
	atomic_store(&runner->bare, false);
	atomic_store(&runner->timing, timing);
	tide_scheduler_set_paused(scheduler, paused);
	atomic_store(&runner->bare, is_usual && !timing);
	/* Waiters run nothing in a pause. */
	if (was_paused && !paused)
		tide_owner_alert(runner->parts.owner);
}

void tide_runner_start_abandoning(struct tide_runner *runner)
{
	tide_owner_start_abandoning(runner->parts.owner);
	atomic_store(&runner->bare, false);
}

void tide_runner_read_stats(struct tide_runner *runner, struct tide_stats *stats)
{
	stats->caller_ran = atomic_load(&runner->caller_ran);
	stats->completed += atomic_load(&runner->ended[TIDE_COMPLETED]);
	stats->discarded = atomic_load(&runner->ended[TIDE_DISCARDED]);
	stats->cancelled = atomic_load(&runner->ended[TIDE_CANCELLED]);
	stats->expired = atomic_load(&runner->ended[TIDE_EXPIRED]);
	stats->abandoned = atomic_load(&runner->ended[TIDE_ABANDONED]);
}

void tide_runner_count_label(struct tide_runner *runner, const char *label,
			     enum tide_label_figure figure)
{
	struct tide_workers *workers = runner->parts.workers;
	struct tide_worker *worker;

	if (!label || !atomic_load(&runner->timing))
		return;
	worker = tide_this_worker();
	tide_labels_count(&workers->labels,
			  worker && worker->workers == workers ? &worker->stopwatch.labels : NULL,
			  label, figure, 1);
}

/* Its callback is outside the order of its key, so the next may start at once. */
static void forget_dropped(struct tide_runner *runner, struct tide_job *job)
{
	struct tide_large_job *large = tide_large_job_of(job);
	size_t released = large ? tide_parking_ended(runner->parts.parking, large) : 0;

	/* After that, since whoever released the job may have been putting it there. */
	tide_ages_remove(&runner->parts.scheduler->ages, job);
	if (released)
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
	/* A parked job stayed counted as such after its exit, so others saw too few ready. */
	else if (large)
		tide_workers_keep_up(runner->parts.workers);
}

static void pass_key_on(struct tide_runner *runner, struct tide_context *context,
			struct tide_large_job *large)
{
	size_t released = tide_parking_ended(runner->parts.parking, large);

	/* Unless this ran inside a wait, its worker is about to look for a task, and takes one. */
	if (released > (context->outer ? 0 : 1))
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
	else if (released)
		tide_workers_keep_up(runner->parts.workers);
}

bool tide_runner_drop_calls_back(struct tide_runner *runner, struct tide_job *job)
{
	return job && job->done ? !tide_job_inbox(job) : runner->on_drop != NULL;
}

/* Tell the task's done, or the pool's on_drop. */
static void call_back(struct tide_runner *runner, struct tide_context *context,
		      struct tide_item call, enum tide_outcome outcome)
{
	struct tide_job *job = context->job;

	if (job && outcome != TIDE_COMPLETED)
		forget_dropped(runner, job);
	if (tide_job_inbox(job))
		tide_inbox_post(tide_large_job_of(job), outcome);
	else if (job && job->done)
		job->done(call.arg, outcome);
	else if (outcome != TIDE_COMPLETED && runner->on_drop)
		runner->on_drop(runner->hook_context, call.fn, call.arg, outcome);
	tide_blocking_end_all(context);
}

/* Pass its key on, and tell its future and its group. */
static void complete(struct tide_runner *runner, struct tide_context *context,
		     enum tide_outcome outcome)
{
	struct tide_job *job = context->job;
	struct tide_group *second = tide_second_group_of(job);

	if (job->is_large && outcome == TIDE_COMPLETED)
		pass_key_on(runner, context, tide_large_job_of(job));
	context->job = NULL;
	/* Only a worker that is to look for its next task. A drop has a context with none. */
	if (!job->group || second || !context->worker || context->is_in_wait) {
		tide_job_complete(job, outcome, second, NULL);
		return;
	}
	tide_tab_open(&context->worker->tab, runner->parts.demand);
	tide_tab_complete(&context->worker->tab, job);
}

/* One that can be parked has had a hold from the start. Any other has one by way of its caller. */
static void conclude_spawn(struct tide_runner *runner, struct tide_context *context,
			   enum tide_outcome outcome, enum holder holder)
{
	struct tide_large_job *large = tide_large_job_of(context->job);
	bool has_hold = large && large->needs_parking;
	struct tide_worker *worker = context->host;

	call_back(runner, context, context->job->call, outcome);
	/* Before the future is ready, so that its waiter's next task starts no needless worker. */
	if (holder == HELD_BY_WORKER)
		atomic_fetch_sub(&worker->turns.spawns.spawner->running, 1);
	complete(runner, context, outcome);
	if (has_hold)
		tide_spawns_let_go(&runner->parts.scheduler->spawns);
}

/* From the freeing of the place onwards, for a task that may have someone to tell. */
static void conclude(struct tide_runner *runner, struct tide_context *context,
		     struct tide_item call, enum tide_outcome outcome, enum holder holder)
{
	struct tide_demand *demand = runner->parts.demand;
	struct tide_job *job = context->job;
	struct tide_tab *tab = context->worker ? &context->worker->tab : NULL;
	bool still_busy;

	if (tide_tenant_job(job))
		tide_tenants_end(&runner->parts.scheduler->tenants, tide_tenant_job(job));
	if (job && job->is_spawn) {
		conclude_spawn(runner, context, outcome, holder);
		return;
	}
	/* A callback may block, so other tasks must not count on its worker. */
	still_busy = holder == HELD_BY_WORKER &&
		     ((job && job->done) || outcome != TIDE_COMPLETED) &&
		     tide_runner_drop_calls_back(runner, job);
	if (tab)
		tide_tab_open(tab, demand);
	else
		tide_demand_add_placeless(demand);
	if (holder != NO_PLACE)
		tide_gate_leave(runner->parts.gate,
				still_busy ? TIDE_EXIT_STILL_BUSY : TIDE_EXIT_DONE);
	tide_race("runner: place freed, nobody told");
	call_back(runner, context, call, outcome);
	/* Before the future is ready, so that its waiter's next task starts no needless worker. */
	if (still_busy)
		tide_demand_end_callback(demand);
	if (job)
		complete(runner, context, outcome);
	if (!tab)
		tide_demand_remove_placeless(demand);
}

static void drop(struct tide_runner *runner, struct tide_item item, enum tide_outcome why,
		 enum holder holder)
{
	struct tide_context context = { .job = tide_job_of(item), .dropping = true };

	tide_sanitizer_acquire(runner->parts.owner);
	atomic_fetch_add(&runner->ended[why], 1);
	tide_runner_count_label(runner, context.job ? context.job->label : NULL,
				TIDE_LABEL_DROPPED);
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

void tide_runner_set_aside(struct tide_runner *runner, struct tide_job *job)
{
	struct tide_large_job *large = tide_large_job_of(job);

	if (large && tide_parking_vacate(runner->parts.parking, large))
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
}

void tide_runner_drop_and_sweep(struct tide_runner *runner, struct tide_job *job,
				enum tide_outcome why)
{
	tide_runner_drop(runner, tide_job_item(job), why, true);
	tide_race("cancel: ended, still in the pool");
	tide_scheduler_sweep(runner->parts.scheduler, tide_gate_held(runner->parts.gate));
}

void tide_runner_hold_for_spawns(struct tide_runner *runner)
{
	tide_spawns_hold(&runner->parts.scheduler->spawns);
}

void tide_runner_let_go_of_spawns(struct tide_runner *runner)
{
	tide_spawns_let_go(&runner->parts.scheduler->spawns);
	tide_workers_notice_idleness(runner->parts.workers);
}

/* False if there was nothing to abandon. */
static bool abandon_one(struct tide_runner *runner)
{
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	struct tide_item item;

	if (!tide_scheduler_evict(scheduler, TIDE_PRIORITY_HIGH, 0, NULL, &item)) {
		if (!tide_scheduler_pop_aside(scheduler, &item))
			return false;
		if (tide_work_of(item)) {
			tide_work_begin_run(tide_work_of(item), true);
			tide_workers_notice_idleness(runner->parts.workers);
			return true;
		}
		if (!tide_scheduler_claim(scheduler, item, TIDE_ENDED))
			return true;
	}
	tide_runner_drop(runner, item, TIDE_ABANDONED, true);
	return true;
}

void tide_runner_abandon_queued(struct tide_runner *runner)
{
	tide_runner_hold_for_spawns(runner);
	while (abandon_one(runner))
		;
	tide_runner_let_go_of_spawns(runner);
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

/* A spawn inside a wait adds nothing to the load: its worker is counted for the waiter. */
static enum holder holder_in(const struct tide_context *context, const struct tide_job *job)
{
	if (context->is_in_wait && job && job->is_spawn)
		return NO_PLACE;
	if (context->worker)
		return HELD_BY_WORKER;
	return context->is_in_wait ? HELD_BY_CALLER : NO_PLACE;
}

static const char *label_in(const struct tide_context *context)
{
	if (context->job)
		return context->job->label;
	return context->work ? context->work->label : NULL;
}

/* What follows the task's function. */
static void finish(struct tide_runner *runner, struct tide_context *context)
{
	struct tide_worker *worker = context->worker;
	struct tide_item call = context->running;

	tide_stop_hook_clear(context);
	if (runner->after_task) {
		runner->after_task(runner->hook_context, call.fn, call.arg);
		tide_stop_hook_clear(context);
	}
	tide_stop_listeners_dismiss(context);
	tide_blocking_end_all(context);
	context->running.fn = NULL;
	tide_sanitizer_release(runner->parts.gate);
	if (worker) {
		tide_stopwatch_stop(&worker->stopwatch, &worker->workers->labels);
		tide_own_add(&worker->completed, 1);
	} else {
		atomic_fetch_add(&runner->ended[TIDE_COMPLETED], 1);
		atomic_fetch_add(&runner->caller_ran, !context->is_in_wait);
		tide_runner_count_label(runner, label_in(context), TIDE_LABEL_COMPLETED);
	}

	if (context->job) {
		/* Pairs with the claim in tide_future_cancel(), which then says -EALREADY. */
		atomic_store_explicit(&context->job->phase, TIDE_ENDED, memory_order_release);
		conclude(runner, context, call, TIDE_COMPLETED, holder_in(context, context->job));
	} else if (context->work) {
		struct tide_work *work = context->work;

		context->work = NULL;
		context->work_stop = NULL;
		tide_work_end_run(work);
	} else if (worker) {
		tide_gate_leave(runner->parts.gate, TIDE_EXIT_DONE);
	}
}

void tide_runner_run(struct tide_runner *runner, struct tide_context *context,
		     struct tide_item item)
{
	struct tide_item call = tide_call_of(item);

	tide_assert_no_lock();
	tide_sanitizer_acquire(context->owner);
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
	/* What its end has made ready was left for this worker to take. */
	tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
	tide_workers_notice_idleness(runner->parts.workers);
}

/* Decided before the claim, since a cancel that finds a task started reports that it will run. */
static enum tide_outcome fate_of(struct tide_runner *runner, struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);
	struct tide_large_job *large = tide_large_job_of(job);

	if (large && large->fate != TIDE_COMPLETED)
		return large->fate;
	if (tide_owner_is_abandoning(runner->parts.owner))
		return TIDE_ABANDONED;
	return job && tide_has_passed(job->deadline) ? TIDE_EXPIRED : TIDE_COMPLETED;
}

static void time_taking(struct tide_runner *runner, struct tide_stopwatch *stopwatch,
			struct tide_item item, enum tide_outcome fate)
{
	struct tide_job *job = tide_job_of(item);
	bool times_wait =
		job && job->ready_since && (fate == TIDE_COMPLETED || fate == TIDE_EXPIRED);
	bool times_run = atomic_load(&runner->timing) && fate == TIDE_COMPLETED;
	int64_t now = times_wait || times_run ? tide_now() : 0;

	if (times_wait)
		tide_tally_add(&stopwatch->wait, now - job->ready_since);
	if (times_wait && job->label) {
		tide_sanitizer_acquire(runner->parts.owner);
		tide_labels_count(&runner->parts.workers->labels, &stopwatch->labels, job->label,
				  TIDE_LABEL_WAIT, (uint64_t)(now - job->ready_since));
	}
	if (times_run)
		tide_stopwatch_start(stopwatch, tide_call_of(item), job ? job->label : NULL, now);
}

static void take_work(struct tide_runner *runner, struct tide_context *context,
		      struct tide_work *work)
{
	if (tide_scheduler_is_paused(runner->parts.scheduler)) {
		tide_work_put_back(work);
		return;
	}
	if (!tide_work_begin_run(work, tide_owner_is_abandoning(runner->parts.owner)))
		return;
	if (context->worker)
		tide_activity_begin(&context->worker->activity, work->call.fn, work->label);
	if (context->worker && atomic_load(&runner->timing))
		tide_stopwatch_start(&context->worker->stopwatch, work->call, work->label,
				     tide_now());
	context->work = work;
	context->work_stop = &work->stop;
	tide_runner_run(runner, context, work->call);
}

/*
 * A cancel of its group may have missed the job as it was popped. Only the claim makes it safe to
 * look at the group, and a cancel of its future may by then have been told that it will run.
 */
static bool is_cancelled_after_all(struct tide_job *job)
{
	return job && tide_job_is_cancelled(job) && tide_job_claim(job, TIDE_STARTED, TIDE_ENDED);
}

static enum tide_phase phase_for(enum tide_outcome fate)
{
	return fate == TIDE_COMPLETED ? TIDE_STARTED : TIDE_ENDED;
}

void tide_runner_run_or_drop(struct tide_runner *runner, struct tide_context *context,
			     struct tide_item item, enum tide_outcome fate)
{
	struct tide_large_job *large = tide_large_job_of(tide_job_of(item));

	if (fate == TIDE_COMPLETED && is_cancelled_after_all(tide_job_of(item)))
		fate = TIDE_CANCELLED;
	if (context->worker) {
		tide_activity_take(&context->worker->activity, item);
		time_taking(runner, &context->worker->stopwatch, item, fate);
	}
	if (fate != TIDE_COMPLETED) {
		drop(runner, item, fate, holder_in(context, tide_job_of(item)));
		tide_blocking_end_all(context);
		return;
	}
	if (large && tide_parking_started(runner->parts.parking, large))
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
	tide_runner_run(runner, context, item);
}

/* It was popped as a pause began. */
static void put_spawn_back(struct tide_runner *runner, struct tide_spawner *own,
			   struct tide_job *job)
{
	struct tide_scheduler *scheduler = runner->parts.scheduler;

	tide_job_hold(job);
	if (tide_scheduler_push_again(scheduler, own, job) && tide_scheduler_revoke(scheduler, job))
		tide_runner_drop(runner, tide_job_item(job), TIDE_CANCELLED, true);
	tide_job_put(job);
	/* In case the pause is over already. */
	tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
}

/* It has claimed a spawn, to which it gives all its time. */
static void count_running_spawn(struct tide_runner *runner, struct tide_own_spawns *own)
{
	atomic_fetch_add(&own->spawner->running, 1);
	/* Meanwhile a submit may have counted on this worker. */
	tide_workers_keep_up(runner->parts.workers);
}

void tide_runner_take_spawn(struct tide_runner *runner, struct tide_context *context,
			    struct tide_job *job)
{
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	struct tide_own_spawns *own = &context->worker->turns.spawns;
	struct tide_item item = tide_job_item(job);
	enum tide_outcome fate = fate_of(runner, item);

	if (tide_unlikely(tide_scheduler_is_paused(scheduler))) {
		put_spawn_back(runner, own->spawner, job);
		return;
	}
	if (!tide_scheduler_claim(scheduler, item, phase_for(fate)))
		return;
	if (!context->is_in_wait)
		count_running_spawn(runner, own);
	tide_runner_run_or_drop(runner, context, item, fate);
}

static void run_bare_job(struct tide_runner *runner, struct tide_worker *worker,
			 struct tide_job *job)
{
	if (job->is_spawn)
		count_running_spawn(runner, &worker->turns.spawns);
	if (tide_unlikely(tide_job_is_cancelled_in(job, job->group))) {
		tide_runner_run_or_drop(runner, &worker->context, tide_job_item(job),
					TIDE_COMPLETED);
		return;
	}
	tide_runner_call_job(worker, &worker->context, job);
	tide_tab_open(&worker->tab, runner->parts.demand);
	if (job->is_spawn)
		atomic_fetch_sub(&worker->turns.spawns.spawner->running, 1);
	else
		tide_gate_leave(runner->parts.gate, TIDE_EXIT_DONE);
	tide_race("runner: place freed, nobody told");
	tide_tab_complete(&worker->tab, job);
}

void tide_runner_take_slow(struct tide_runner *runner, struct tide_worker *worker,
			   struct tide_item item)
{
	struct tide_job *job = tide_job_of(item);
	enum tide_outcome fate;

	if (job)
		tide_prefetch_whole(job, sizeof(*job) + 1);
	if (!job || job->group != worker->tab.group)
		tide_tab_settle(&worker->tab);
	if (tide_work_of(item)) {
		take_work(runner, &worker->context, tide_work_of(item));
		return;
	}
	if (tide_unlikely(worker->turns.spawns.owes_a_wake)) {
		worker->turns.spawns.owes_a_wake = false;
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
	}
	if (job && tide_runner_claim_bare(runner, job)) {
		run_bare_job(runner, worker, job);
		return;
	}
	if (job && job->is_spawn) {
		tide_runner_take_spawn(runner, &worker->context, job);
		return;
	}
	if (tide_unlikely(tide_scheduler_is_paused(runner->parts.scheduler)))
		tide_pause_withhold(worker);
	fate = fate_of(runner, item);
	if (tide_scheduler_claim(runner->parts.scheduler, item, phase_for(fate)))
		tide_runner_run_or_drop(runner, &worker->context, item, fate);
}

void tide_runner_take_awaited(struct tide_runner *runner, struct tide_context *context,
			      struct tide_item item)
{
	struct tide_scheduler *scheduler = runner->parts.scheduler;
	enum tide_outcome fate = fate_of(runner, item);
	struct tide_job *job = tide_job_of(item);

	if (!job) {
		take_work(runner, context, tide_work_of(item));
		/* If it is pending again, this thread is not about to look for it. */
		tide_workers_wake(runner->parts.workers, TIDE_NEW_WORK);
		return;
	}
	if (tide_scheduler_is_paused(scheduler) ||
	    !tide_scheduler_claim_in_place(scheduler, job, phase_for(fate))) {
		tide_job_put(job);
		return;
	}
	if (!job->is_spawn && tide_scheduler_has_many_dead(scheduler))
		tide_scheduler_sweep(scheduler, tide_gate_held(runner->parts.gate));
	tide_runner_run_or_drop(runner, context, item, fate);
}
