/* SPDX-License-Identifier: MIT */
/*
 * Exact admission: a limited number of places, and those who wait for one.
 *
 * Entries and exits are counted apart, so that producers and consumers each write a cache line of
 * their own. Producers read the other line only when what they last saw of it leaves no room.
 */
#ifndef TIDE_GATE_H
#define TIDE_GATE_H

#include <errno.h>

#include "sync/waitlist.h"

/* The counts go in steps of two and may wrap. The spare bit orders closing against each entry. */
#define TIDE_GATE_CLOSED UINT64_C(1)
#define TIDE_GATE_STEP UINT64_C(2)
#define TIDE_GATE_ORIGIN tide_origin(TIDE_GATE_STEP)

/* All atomic, with no lock. */
struct tide_gate {
	TIDE_OWN_LINE _Atomic uint64_t entered;
	_Atomic uint64_t left_seen; /* may lag behind left, never lead it */

	TIDE_OWN_LINE _Atomic uint64_t left;

	TIDE_OWN_LINE _Atomic size_t limit;

	TIDE_OWN_LINE struct tide_waitlist blocked;
};

void tide_gate_init(struct tide_gate *gate, size_t limit, unsigned int wait_flags);

/* Places held. It may miss entries made during the call, so it is exact or too low. */
size_t tide_gate_held(struct tide_gate *gate);

/* The same, for a producer: tide_gate_held_at_most() is then just as fresh. */
size_t tide_gate_recount(struct tide_gate *gate);

/* Take a place. Returns 0, -ESHUTDOWN, or -EAGAIN if all were held at some instant of the call. */
int tide_gate_enter_slow(struct tide_gate *gate);

/* Wait for a place. Returns 0, -ESHUTDOWN or -ETIMEDOUT. */
int tide_gate_wait(struct tide_gate *gate, int64_t deadline);

/* Calls must not overlap each other. */
void tide_gate_set_limit(struct tide_gate *gate, size_t limit);

void tide_gate_close(struct tide_gate *gate);

/* The places that were held when the counts were @entered and @left, unless @left is newer. */
static inline uint64_t tide_gate_span(uint64_t entered, uint64_t left)
{
	return (entered - left) / TIDE_GATE_STEP;
}

/* An upper bound on the places held, from the producers' own cache line. */
static inline uint64_t tide_gate_held_at_most(struct tide_gate *gate)
{
	uint64_t left = atomic_load_explicit(&gate->left_seen, memory_order_acquire);

	return tide_gate_span(atomic_load(&gate->entered), left);
}

/* As tide_gate_enter_slow(), which it calls when in any doubt. */
static inline int tide_gate_enter(struct tide_gate *gate)
{
	uint64_t left = atomic_load_explicit(&gate->left_seen, memory_order_acquire);
	uint64_t entered = atomic_load(&gate->entered) & ~TIDE_GATE_CLOSED;

	if (tide_likely(tide_gate_span(entered, left) < atomic_load(&gate->limit) &&
			atomic_compare_exchange_strong(&gate->entered, &entered,
						       entered + TIDE_GATE_STEP)))
		return 0;
	return tide_gate_enter_slow(gate);
}

/* Wake a blocked producer, if there is room for it. */
void tide_gate_relay(struct tide_gate *gate);

static inline void tide_gate_leave(struct tide_gate *gate)
{
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	atomic_fetch_add(&gate->left, TIDE_GATE_STEP);
	tide_race("gate: left, nobody told");
	if (tide_unlikely(tide_waitlist_needs_signal(&gate->blocked)))
		tide_gate_relay(gate);
}

static inline bool tide_gate_is_closed(struct tide_gate *gate)
{
	return atomic_load(&gate->entered) & TIDE_GATE_CLOSED;
}

/* How many places were ever taken, and given back. */
static inline uint64_t tide_gate_entries(struct tide_gate *gate)
{
	return tide_gate_span(atomic_load(&gate->entered), TIDE_GATE_ORIGIN);
}

static inline uint64_t tide_gate_exits(struct tide_gate *gate)
{
	return tide_gate_span(atomic_load(&gate->left), TIDE_GATE_ORIGIN);
}

/* No place was held at some instant of the call. */
static inline bool tide_gate_is_vacant(struct tide_gate *gate)
{
	uint64_t exits = tide_gate_exits(gate);

	return exits == tide_gate_entries(gate);
}

#endif
