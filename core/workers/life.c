/* SPDX-License-Identifier: MIT */
/* A worker's life: start, take tasks, wait for more, and leave. */
#include "workers/runner.h"
#include "workers/workers.h"

#define FIRST_RETRY TIDE_MS(1)
#define LONGEST_RETRY TIDE_MS(256)

/* How long an idle worker that could not be spared waits before it offers to leave again. */
#define RETIRE_RETRY TIDE_MS(1)

struct idle_spell {
	struct tide_pool *pool;
	int64_t since; /* when the worker ran out of tasks; a fruitless wake-up leaves it alone */
	int64_t not_before;
};

struct retry_pause {
	struct tide_pool *pool;
	int64_t deadline;
	bool was_running;
};

static int64_t idle_deadline(const struct idle_spell *spell)
{
	int64_t deadline = tide_time_add(spell->since, atomic_load(&spell->pool->idle_limit));

	return deadline > spell->not_before ? deadline : spell->not_before;
}

static int64_t until_task(void *context)
{
	struct idle_spell *spell = context;
	struct tide_pool *pool = spell->pool;

	if (atomic_load(&pool->surplus) || !tide_store_is_empty(pool->channel.store))
		return 0;
	return idle_deadline(spell);
}

static bool leaves_as_surplus(struct tide_worker *worker)
{
	return tide_unlikely(atomic_load(&worker->pool->surplus)) &&
	       tide_crew_retire(worker, TIDE_NOT_IDLE);
}

/* False if the worker has left instead. */
static TIDE_COLD bool wait_for_task(struct tide_worker *worker, struct tide_item *item)
{
	struct tide_pool *pool = worker->pool;
	struct idle_spell spell = { .pool = pool, .since = tide_now() };

	for (;;) {
		tide_crew_settle(pool);
		tide_waitlist_wait(&pool->channel.consumers, until_task, &spell);
		if (leaves_as_surplus(worker))
			return false;
		if (tide_channel_pop(&pool->channel, item)) {
			tide_channel_relay(&pool->channel);
			return true;
		}
		if (tide_has_passed(idle_deadline(&spell))) {
			tide_race("worker: idle for too long");
			if (tide_crew_retire(worker, tide_now() - spell.since))
				return false;
			tide_race("worker: could not be spared");
			spell.not_before = tide_deadline(RETIRE_RETRY);
		}
	}
}

static void take_tasks(struct tide_worker *worker)
{
	struct tide_pool *pool = worker->pool;
	struct tide_item item;

	while (!leaves_as_surplus(worker)) {
		if (!tide_channel_pop(&pool->channel, &item) && !wait_for_task(worker, &item))
			return;
		tide_race("worker: popped, not started");
		tide_task_take(&worker->frame, item);
	}
}

/* A shutdown ends the pause: one more attempt is due, and none after the last task has gone. */
static int64_t until_retry(void *context)
{
	struct retry_pause *pause = context;
	struct tide_pool *pool = pause->pool;

	if (!tide_pool_is_running(pool) &&
	    (pause->was_running || tide_gate_is_vacant(&pool->channel.gate)))
		return 0;
	return pause->deadline;
}

/* Repeat an attempt with back-off. True if it succeeded; false if the worker has left instead. */
static bool persevere(struct tide_worker *worker,
		      enum tide_attempt (*attempt)(struct tide_worker *worker))
{
	struct tide_pool *pool = worker->pool;
	int64_t delay = FIRST_RETRY;

	do {
		struct retry_pause pause = { pool, 0, tide_pool_is_running(pool) };
		enum tide_attempt result = attempt(worker);

		if (result != TIDE_TRY_AGAIN)
			return result == TIDE_SUCCEEDED;
		if (!pause.was_running && tide_crew_all_failing(pool))
			tide_task_abandon_queued(pool);
		tide_crew_settle(pool);

		pause.deadline = tide_deadline(delay);
		tide_waitlist_wait(&pool->watchers, until_retry, &pause);
		if (delay < LONGEST_RETRY)
			delay *= 2;
	} while (!tide_crew_retire(worker, TIDE_NOT_IDLE));
	return false;
}

static enum tide_attempt call_start_hook(struct tide_worker *worker)
{
	void *data = NULL;
	int err = 0;

	tide_crew_renew_hooks(worker);
	if (worker->on_start)
		err = worker->on_start(worker->pool->context, &data);
	if (!err)
		worker->frame.worker_data = data;
	return tide_crew_report_start(worker, err);
}

/* The worker has left the crew. */
static void worker_exit(struct tide_worker *worker, bool started)
{
	struct tide_pool *pool = worker->pool;

	tide_channel_relay(&pool->channel);
	tide_crew_settle(pool);
	if (started && worker->on_stop)
		worker->on_stop(pool->context, worker->frame.worker_data);
	tide_frame_pop(&worker->frame);
	free(worker);
	tide_race("worker: about to exit");
	tide_crew_exit(pool);
}

/* The task called pthread_exit(), or its thread was cancelled. */
static void worker_unwound(void *arg)
{
	struct tide_worker *worker = arg;

	if (worker->frame.running.fn)
		tide_task_finish(&worker->frame);
	persevere(worker, tide_crew_replace);
	worker_exit(worker, true);
}

static void work(struct tide_worker *worker)
{
	pthread_cleanup_push(worker_unwound, worker);
	take_tasks(worker);
	pthread_cleanup_pop(0);
}

void *tide_worker_main(void *arg)
{
	struct tide_worker *worker = arg;
	struct tide_pool *pool = worker->pool;
	bool started;

	tide_affinity_set(&pool->affinity);
	tide_thread_set_name(pool->name, worker->number);
	worker->frame.is_worker = true;
	worker->frame.stopwatch = &worker->stopwatch;
	tide_frame_push(&worker->frame, pool);

	started = !worker->on_start || persevere(worker, call_start_hook);
	if (started)
		work(worker);
	worker_exit(worker, started);
	return NULL;
}
