/* SPDX-License-Identifier: MIT */
/* What became of submits off the fast path. Those on it are counted by the gate. */
#ifndef TIDE_SUBMIT_COUNTS_H
#define TIDE_SUBMIT_COUNTS_H

#include <tidepool/stats.h>

#include "sync/gate.h"

enum tide_submit_event {
	TIDE_OVERFLOWED,
	TIDE_REJECTED,
	TIDE_ACCEPTED_WITHOUT_PLACE,
	TIDE_SUBMIT_EVENTS
};

/* Atomic, with no lock. */
struct tide_submit_counts {
	TIDE_OWN_LINE _Atomic uint64_t events[TIDE_SUBMIT_EVENTS];
	_Atomic int blocked;
};

static inline void tide_count_submit(struct tide_submit_counts *counts,
				     enum tide_submit_event event)
{
	atomic_fetch_add(&counts->events[event], 1);
}

static inline void tide_count_blocked(struct tide_submit_counts *counts, int change)
{
	atomic_fetch_add(&counts->blocked, change);
}

/* Failures are read before entries, so that no more are subtracted than were counted. */
static inline void tide_submit_counts_read(struct tide_submit_counts *counts,
					   struct tide_gate *gate, struct tide_stats *stats)
{
	_Atomic uint64_t *events = counts->events;
	uint64_t failed = atomic_load(&gate->unused);

	stats->accepted = tide_gate_entries(gate) - failed +
			  atomic_load(&events[TIDE_ACCEPTED_WITHOUT_PLACE]);
	stats->rejected = atomic_load(&events[TIDE_REJECTED]);
	stats->overflowed = atomic_load(&events[TIDE_OVERFLOWED]);
	stats->blocked_submitters = (unsigned int)atomic_load(&counts->blocked);
}

#endif
