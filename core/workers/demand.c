/* SPDX-License-Identifier: MIT */
#include "workers/demand.h"

#include "base/sizes.h"

void tide_demand_init(struct tide_demand *demand, struct tide_gate *gate,
		      struct tide_parking *parking, struct tide_works *works)
{
	demand->gate = gate;
	demand->parking = parking;
	demand->works = works;
	demand->spawns = &parking->scheduler->spawns;
}

static uint64_t count_served(struct tide_demand *demand)
{
	return tide_gate_exits_of(demand->gate, TIDE_EXIT_DONE) +
	       atomic_load(&demand->callbacks_over);
}

/* @served was read after @entries, and may have overtaken them. */
static size_t unserved(uint64_t entries, uint64_t served)
{
	return entries > served ? (size_t)(entries - served) : 0;
}

static struct tide_spawn_counts count_spawns(struct tide_demand *demand)
{
	return tide_spawns_are_about(demand->spawns) ? tide_spawns_count(demand->spawns)
						     : (struct tide_spawn_counts){ 0 };
}

/*
 * What adds to the load is read first, what goes up and down next, and what takes from it last. Sets
 * all that has been served.
 */
static struct tide_load count_load(struct tide_demand *demand, uint64_t *served)
{
	uint64_t entries = tide_gate_entries(demand->gate);
	uint64_t activated = atomic_load(&demand->works->activated);
	struct tide_spawn_counts spawns = count_spawns(demand);
	size_t helpers = atomic_load(&demand->helpers);
	size_t parked = tide_parking_count(demand->parking);
	uint64_t tasks_served = count_served(demand);
	uint64_t deactivated = atomic_load(&demand->works->deactivated);
	size_t places = unserved(entries, tasks_served);

	*served = tasks_served + deactivated;
	return (struct tide_load){ .places = places,
				   .parked = tide_least(parked, places),
				   .work = unserved(activated, deactivated),
				   .helpers = helpers,
				   .running_spawns = spawns.running,
				   .ready_spawns = spawns.ready };
}

struct tide_load tide_demand_count(struct tide_demand *demand)
{
	struct tide_load load = count_load(demand, &(uint64_t){ 0 });
	uint64_t begun = tide_gate_exits_of(demand->gate, TIDE_EXIT_STILL_BUSY);

	load.callbacks = tide_least(load.places - load.parked,
				    unserved(begun, atomic_load(&demand->callbacks_over)));
	load.places -= load.callbacks;
	return load;
}

struct tide_load tide_demand_recount(struct tide_demand *demand)
{
	uint64_t served;
	struct tide_load load = count_load(demand, &served);

	tide_race("demand: counted, not shared");
	/* Pairs with the acquire in tide_demand_at_most(), which then finds no fewer entries. */
	atomic_store_explicit(&demand->served_seen, served, memory_order_release);
	return load;
}

bool tide_demand_is_none(struct tide_demand *demand)
{
	uint64_t deactivated = atomic_load(&demand->works->deactivated);
	uint64_t served = count_served(demand);
	size_t parked = tide_parking_count(demand->parking);
	uint64_t entries = tide_gate_entries(demand->gate);
	struct tide_spawn_counts spawns = count_spawns(demand);

	return entries <= served + parked && !spawns.ready && !spawns.running &&
	       deactivated == atomic_load(&demand->works->activated);
}

/*
 * A task counts as placeless before it frees its place. A placeless one may spawn, and a spawn's worker
 * opens its tab before it disengages. So in this order none is missed.
 */
bool tide_demand_is_idle(struct tide_demand *demand)
{
	uint64_t deactivated = atomic_load(&demand->works->deactivated);
	uint64_t exits = tide_gate_exits(demand->gate);

	return !atomic_load(&demand->placeless) && !atomic_load(&demand->spawns->state) &&
	       !atomic_load(&demand->placeless) && exits == tide_gate_entries(demand->gate) &&
	       !atomic_load(&demand->works->firing) &&
	       deactivated == atomic_load(&demand->works->activated);
}
