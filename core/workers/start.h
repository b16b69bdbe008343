/* SPDX-License-Identifier: MIT */
/*
 * Starting workers. One thread reserves all that are missing, under the lock, and then creates
 * them with no lock held. Others count on the reservations, and so neither wait nor join in.
 */
#ifndef TIDE_START_H
#define TIDE_START_H

#include "workers/workers.h"

/* Put @settings into effect. A tide_workers_wake() then starts those that they call for. */
void tide_workers_configure(struct tide_workers *workers,
			    const struct tide_worker_settings *settings);

/* Start the workers that are missing, if any. Returns 0 or a negative errno. */
int tide_workers_top_up(struct tide_workers *workers);

/* Start core_threads workers, and wait for their start hooks. As tide_pool_prestart(). */
int tide_workers_prestart(struct tide_workers *workers);

int tide_workers_provide_slow(struct tide_workers *workers);

/* Count the load, with @certain tasks ready at least, and say whether it wants another worker. */
bool tide_workers_are_too_few(struct tide_workers *workers, size_t certain);

/* Whether one more ready task than there are workers would start another. */
static inline bool tide_workers_grow_with_each_task(struct tide_workers *workers, size_t enough_for)
{
	return enough_for <= atomic_load(&workers->available);
}

/* If not, they are enough. It follows a rise of the load; pairs with tide_workers_make_available(). */
static inline bool tide_workers_may_be_too_few(struct tide_workers *workers)
{
	size_t enough_for = atomic_load(&workers->enough_for);
	struct tide_demand *demand = workers->setup.demand;
	uint64_t load;

	if (enough_for == SIZE_MAX)
		return false;
	load = tide_demand_at_most(demand);
	/* Spawns are costly to count: each worker may be running one, and another may be ready. */
	return tide_unlikely(load > enough_for ||
			     (load + atomic_load(&workers->available) >= enough_for &&
			      tide_spawns_are_about(demand->spawns)));
}

/* For whoever has raised the load without making work, or has had it counted too low. */
static inline void tide_workers_keep_up(struct tide_workers *workers)
{
	if (tide_workers_may_be_too_few(workers) && tide_workers_are_too_few(workers, 0))
		tide_workers_top_up(workers);
}

/* Whether a task would need a worker woken or started. It takes no lock. */
static inline bool tide_workers_need_waking(struct tide_workers *workers)
{
	return tide_waitlist_needs_signal(&workers->idle) ||
	       (tide_workers_may_be_too_few(workers) && tide_workers_are_too_few(workers, 0));
}

void tide_workers_replace_demoted_slow(struct tide_workers *workers);

/* For a submit that holds a place: its thread may be able to start better workers than there are. */
static inline void tide_workers_replace_demoted(struct tide_workers *workers)
{
	if (tide_unlikely(atomic_load(&workers->wants_successor)))
		tide_workers_replace_demoted_slow(workers);
}

/*
 * For a submit that has just got a place: start the worker that it calls for. Fails with -ENOMEM,
 * in words, only if the pool is left with none at all.
 */
static inline int tide_workers_provide(struct tide_workers *workers)
{
	tide_workers_replace_demoted(workers);
	return tide_workers_may_be_too_few(workers) ? tide_workers_provide_slow(workers) : 0;
}

/* For a parallel call that has room, and finds no idle worker. */
void tide_workers_start_helper(struct tide_workers *workers);

static inline bool tide_workers_may_start_helper(struct tide_workers *workers)
{
	return atomic_load(&workers->available) < atomic_load(&workers->helpers_up_to) &&
	       !atomic_load(&workers->start_has_failed);
}

/* After a start that failed, each outermost parallel call tries once, rather than each fork. */
static inline void tide_workers_allow_helper_start(struct tide_workers *workers)
{
	if (tide_unlikely(atomic_load(&workers->start_has_failed)))
		atomic_store(&workers->start_has_failed, false);
}

/* The rest is for a worker's own thread. */

/* Take on the creator's attributes, and wait until the start hook may run. False if leaving. */
bool tide_worker_arrive(struct tide_worker *worker);

/* After a failed start, take up the pool's present hooks, since the old may never succeed. */
void tide_worker_renew_hooks(struct tide_worker *worker);

/* Record what the start hook returned. */
enum tide_attempt tide_worker_report_start(struct tide_worker *worker, int result);

/* Leave in favour of a new thread. */
enum tide_attempt tide_worker_replace(struct tide_worker *worker);

bool tide_workers_are_all_failing(struct tide_workers *workers);

#endif
