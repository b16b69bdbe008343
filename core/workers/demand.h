/* SPDX-License-Identifier: MIT */
/*
 * Counting a pool's load, and telling whether it is idle.
 *
 * A task is part of the load from its entry to the gate until it has been served: until its exit,
 * or, if its worker goes on to a callback, until that returns. Each of these steps raises just one
 * count, so no task is ever counted twice, and a plain task pays for nothing but the gate. A work
 * item is counted alike, from its activation to its deactivation. A worker that helps a parallel
 * call is load too, but does not keep the pool from being idle. Spawns are counted by each
 * worker, and added up only when that could matter.
 */
#ifndef TIDE_DEMAND_H
#define TIDE_DEMAND_H

#include "sched/parking.h"
#include "sched/work.h"
#include "sync/gate.h"
#include "workers/wanted.h"

/* Atomic, with no lock. */
struct tide_demand {
	TIDE_OWN_LINE struct tide_gate *gate; /* constant */
	struct tide_parking *parking;	      /* constant */
	struct tide_works *works;	      /* constant */
	struct tide_spawns *spawns;	      /* constant */
	_Atomic uint64_t served_seen;	      /* by submitters; may lag behind, never lead */

	TIDE_OWN_LINE _Atomic uint64_t callbacks_over; /* one for each TIDE_EXIT_STILL_BUSY */
	_Atomic size_t placeless; /* tasks with no place that have yet to end, and queue calls */

	TIDE_OWN_LINE _Atomic size_t helpers;
};

void tide_demand_init(struct tide_demand *demand, struct tide_gate *gate,
		      struct tide_parking *parking, struct tide_works *works);

/*
 * It may miss entries made during the call, and so be too low. It is too high by a place that is
 * being handed over, when the pool is full and wants all its workers anyway. Spawns have no one count,
 * so it can also have one that ends during the call beside its successor, or twice those that move.
 */
struct tide_load tide_demand_count(struct tide_demand *demand);

/* The same for a submitter, with callbacks among the places. It renews tide_demand_at_most(). */
struct tide_load tide_demand_recount(struct tide_demand *demand);

/* Nothing wanted a worker at some instant of the call. */
bool tide_demand_is_none(struct tide_demand *demand);

/* Every task that was accepted before the call has ended, and no work item is active. */
bool tide_demand_is_idle(struct tide_demand *demand);

/* An upper bound on the total load, from cache lines that no task's end writes. */
static inline uint64_t tide_demand_at_most(struct tide_demand *demand)
{
	/* Pairs with the release in tide_demand_recount(). */
	uint64_t served = atomic_load_explicit(&demand->served_seen, memory_order_acquire);

	return tide_gate_entries(demand->gate) + atomic_load(&demand->works->activated) +
	       atomic_load(&demand->helpers) - served;
}

static inline void tide_demand_end_callback(struct tide_demand *demand)
{
	atomic_fetch_add(&demand->callbacks_over, 1);
}

static inline void tide_demand_add_helper(struct tide_demand *demand)
{
	atomic_fetch_add(&demand->helpers, 1);
}

static inline void tide_demand_remove_helper(struct tide_demand *demand)
{
	atomic_fetch_sub(&demand->helpers, 1);
}

/* Keep the pool from being idle for a task that has no place, or is about to free it. */
static inline void tide_demand_add_placeless(struct tide_demand *demand)
{
	atomic_fetch_add(&demand->placeless, 1);
}

static inline void tide_demand_remove_placeless(struct tide_demand *demand)
{
	tide_sanitizer_release(demand->gate);
	atomic_fetch_sub(&demand->placeless, 1);
}

#endif
