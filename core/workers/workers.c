/* SPDX-License-Identifier: MIT */
#include "workers/workers.h"

/* The most workers that may stay. */
static unsigned int crew_ceiling(struct tide_pool *pool)
{
	const struct tide_settings *settings = &pool->settings;
	unsigned int trim_to = pool->crew.trim_to;

	if (!tide_pool_is_running(pool) && tide_gate_is_vacant(&pool->channel.gate))
		return 0;
	if (trim_to < settings->core)
		return settings->core;
	return trim_to < settings->max ? trim_to : settings->max;
}

/* Only these count where a worker could otherwise retire in favour of one that cannot work. */
static unsigned int crew_able(const struct tide_pool *pool)
{
	return pool->crew.threads - pool->crew.starting - pool->crew.failing;
}

static int64_t crew_idle_limit(const struct tide_pool *pool)
{
	const struct tide_settings *settings = &pool->settings;

	if (settings->given.core_timeout || crew_able(pool) > settings->core)
		return settings->given.keep_alive;
	return TIDE_FOREVER;
}

static bool has_terminated(struct tide_pool *pool)
{
	return !tide_pool_is_running(pool) && !pool->crew.threads && !pool->crew.leaving &&
	       tide_pool_is_idle(pool);
}

void tide_crew_publish(struct tide_pool *pool)
{
	struct tide_crew *crew = &pool->crew;
	unsigned int able = crew_able(pool), ceiling = crew_ceiling(pool);
	unsigned int surplus = able > ceiling ? able - ceiling : 0;
	int64_t idle_limit = crew_idle_limit(pool);

	if (able + crew->starting <= ceiling)
		crew->trim_to = UINT_MAX;
	atomic_store(&pool->enough_for, tide_settings_enough_for(&pool->settings, crew->threads));

	/*
	 * Each swap is a signaller's barrier; pairs with the waiter's in tide_waitlist_wait().
	 * Only a surplus that has fallen is sure to have enough workers awake for it.
	 */
	if (atomic_exchange(&pool->surplus, surplus) <= surplus && surplus)
		tide_waitlist_poke(&pool->channel.consumers, surplus);
	if (atomic_exchange(&pool->idle_limit, idle_limit) != idle_limit)
		tide_waitlist_poke(&pool->channel.consumers, SIZE_MAX);

	if (has_terminated(pool)) {
		atomic_store(&pool->state, TIDE_TERMINATED);
		tide_waitlist_poke(&pool->watchers, SIZE_MAX);
	}
}

void tide_crew_settle(struct tide_pool *pool)
{
	if (!tide_pool_is_running(pool) && tide_gate_is_vacant(&pool->channel.gate)) {
		tide_lock(&pool->lock);
		tide_crew_publish(pool);
		tide_unlock(&pool->lock);
	}
	if (tide_waitlist_has_sleepers(&pool->watchers) && tide_pool_is_idle(pool))
		tide_waitlist_poke(&pool->watchers, SIZE_MAX);
}

static void set_fitness(struct tide_worker *worker, enum tide_fitness fitness)
{
	struct tide_crew *crew = &worker->pool->crew;

	crew->starting -= worker->fitness == TIDE_STARTING;
	crew->failing -= worker->fitness == TIDE_FAILING;
	worker->fitness = fitness;
	crew->starting += fitness == TIDE_STARTING;
	crew->failing += fitness == TIDE_FAILING;
}

static void crew_remove(struct tide_worker *worker)
{
	struct tide_crew *crew = &worker->pool->crew;

	set_fitness(worker, TIDE_WORKING);
	tide_list_remove(&worker->link);
	crew->completed += atomic_load_explicit(&worker->frame.completed, memory_order_relaxed);
	tide_tally_merge(&crew->wait, &worker->stopwatch.wait);
	tide_tally_merge(&crew->run, &worker->stopwatch.run);
	crew->threads--;
	crew->leaving++;
}

static void take_hooks(struct tide_worker *worker)
{
	worker->on_start = worker->pool->settings.given.on_thread_start;
	worker->on_stop = worker->pool->settings.given.on_thread_stop;
}

/*
 * The thread is created under the lock, so that no submit counts on a worker that then fails to
 * appear. The worker does not need the lock to get to its first task.
 */
static int crew_add(struct tide_pool *pool, struct tide_worker *replaced)
{
	const struct tide_config *config = &pool->settings.given;
	struct tide_worker *worker = tide_alloc_lines(sizeof(*worker));
	struct tide_crew *crew = &pool->crew;

	if (!worker)
		goto failed;
	worker->fitness = config->on_thread_start ? TIDE_STARTING : TIDE_WORKING;
	worker->pool = pool;
	worker->number = (unsigned int)crew->started + 1;
	take_hooks(worker);
	if (tide_thread_create(tide_worker_main, worker, config->stack_size))
		goto failed;

	tide_race("crew: thread runs, not counted");
	if (replaced)
		crew_remove(replaced);
	tide_list_append(&crew->workers, &worker->link);
	crew->starting += worker->fitness == TIDE_STARTING;
	crew->started++;
	if (++crew->threads > crew->peak)
		crew->peak = crew->threads;
	return 0;

failed:
	free(worker);
	crew->failures++;
	crew->last_error = -ENOMEM;
	return -ENOMEM;
}

int tide_crew_staff(struct tide_pool *pool, unsigned int least)
{
	size_t held = tide_gate_held(&pool->channel.gate);

	while (pool->crew.threads < least || held > atomic_load(&pool->enough_for)) {
		int err = crew_add(pool, NULL);

		if (err)
			return err;
		pool->crew.trim_to = UINT_MAX;
		tide_crew_publish(pool);
	}
	return 0;
}

static bool can_spare_one(struct tide_pool *pool)
{
	size_t enough_for = tide_settings_enough_for(&pool->settings, pool->crew.threads - 1);

	/*
	 * Pairs with a submit, which enters the gate and then reads enough_for. Either we count its
	 * task, or it sees that we are gone. The caller's publish undoes this if we stay.
	 */
	atomic_store(&pool->enough_for, enough_for);
	tide_race("crew: offered to leave");
	/* The count may be too low, which the last worker cannot afford. */
	if (!enough_for)
		return tide_gate_is_vacant(&pool->channel.gate);
	return tide_gate_held(&pool->channel.gate) <= enough_for;
}

static bool retire_locked(struct tide_worker *worker, int64_t idle_for)
{
	struct tide_pool *pool = worker->pool;
	bool surplus = crew_able(pool) > crew_ceiling(pool);
	bool unwanted =
		surplus || worker->fitness == TIDE_FAILING || idle_for >= crew_idle_limit(pool);
	bool leaves = unwanted && can_spare_one(pool);

	if (leaves) {
		tide_race("crew: spared, not removed");
		crew_remove(worker);
	} else if (surplus) {
		pool->crew.trim_to = UINT_MAX; /* the load has overtaken the trim */
	}
	tide_crew_publish(pool);
	return leaves;
}

bool tide_crew_retire(struct tide_worker *worker, int64_t idle_for)
{
	bool leaves;

	tide_lock(&worker->pool->lock);
	leaves = retire_locked(worker, idle_for);
	tide_unlock(&worker->pool->lock);
	return leaves;
}

void tide_crew_renew_hooks(struct tide_worker *worker)
{
	tide_lock(&worker->pool->lock);
	if (worker->fitness == TIDE_FAILING)
		take_hooks(worker);
	tide_unlock(&worker->pool->lock);
}

enum tide_attempt tide_crew_report_start(struct tide_worker *worker, int err)
{
	struct tide_pool *pool = worker->pool;
	enum tide_attempt result = TIDE_SUCCEEDED;

	tide_lock(&pool->lock);
	set_fitness(worker, err ? TIDE_FAILING : TIDE_WORKING);
	if (err) {
		pool->crew.failures++;
		pool->crew.last_error = err < 0 ? err : -ENOMEM;
		result = retire_locked(worker, TIDE_NOT_IDLE) ? TIDE_GAVE_UP : TIDE_TRY_AGAIN;
	}
	tide_crew_publish(pool);
	tide_unlock(&pool->lock);
	tide_waitlist_poke(&pool->watchers, SIZE_MAX);
	return result;
}

enum tide_attempt tide_crew_replace(struct tide_worker *worker)
{
	struct tide_pool *pool = worker->pool;
	enum tide_attempt result = TIDE_SUCCEEDED;

	tide_lock(&pool->lock);
	set_fitness(worker, TIDE_FAILING);
	if (pool->crew.threads > crew_ceiling(pool) && retire_locked(worker, TIDE_NOT_IDLE))
		result = TIDE_GAVE_UP;
	else if (crew_add(pool, worker))
		result = retire_locked(worker, TIDE_NOT_IDLE) ? TIDE_GAVE_UP : TIDE_TRY_AGAIN;
	tide_crew_publish(pool);
	tide_unlock(&pool->lock);
	return result;
}

bool tide_crew_all_failing(struct tide_pool *pool)
{
	bool all;

	tide_lock(&pool->lock);
	all = pool->crew.failing == pool->crew.threads;
	tide_unlock(&pool->lock);
	return all;
}

void tide_crew_exit(struct tide_pool *pool)
{
	struct tide_crew *crew = &pool->crew;
	pthread_t previous;
	bool has_previous;

	tide_lock(&pool->lock);
	previous = crew->last;
	has_previous = crew->has_last;
	crew->last = pthread_self();
	crew->has_last = true;
	crew->leaving--;
	tide_crew_publish(pool);
	tide_unlock(&pool->lock);

	/* A thread keeps its stack until it is joined. This way at most one does. */
	if (has_previous)
		tide_thread_join(previous);
}
