/* SPDX-License-Identifier: MIT */
#include "workers/demand.h"

#include "base/sizes.h"

void tide_demand_init(struct tide_demand *demand, struct tide_gate *gate)
{
	demand->gate = gate;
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

struct tide_load tide_demand_count(struct tide_demand *demand)
{
	uint64_t entries = tide_gate_entries(demand->gate);
	size_t total = unserved(entries, count_served(demand));
	uint64_t begun = tide_gate_exits_of(demand->gate, TIDE_EXIT_STILL_BUSY);
	size_t callbacks = tide_least(total, unserved(begun, atomic_load(&demand->callbacks_over)));

	return (struct tide_load){ .places = total - callbacks, .callbacks = callbacks };
}

size_t tide_demand_recount(struct tide_demand *demand)
{
	uint64_t entries = tide_gate_entries(demand->gate);
	uint64_t served = count_served(demand);

	tide_race("demand: counted, not shared");
	/* Pairs with the acquire in tide_demand_at_most(), which then finds no fewer entries. */
	atomic_store_explicit(&demand->served_seen, served, memory_order_release);
	return unserved(entries, served);
}

bool tide_demand_is_none(struct tide_demand *demand)
{
	uint64_t served = count_served(demand);

	return served == tide_gate_entries(demand->gate);
}

/* A task counts as placeless before it frees its place, so in this order none is missed. */
bool tide_demand_is_idle(struct tide_demand *demand)
{
	uint64_t exits = tide_gate_exits(demand->gate);

	return !atomic_load(&demand->placeless) && exits == tide_gate_entries(demand->gate);
}
