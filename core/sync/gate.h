/* SPDX-License-Identifier: MIT */
/*
 * Exact admission: a limited number of places, and those who wait for one.
 *
 * Entries and exits are counted apart, so that producers and consumers each write a cache line of
 * their own. Producers read the other line only when what they last saw of it leaves no room.
 *
 * A freed place goes to whoever is quickest, which is seldom a sleeper. So that none starves, about
 * once a millisecond a place is instead handed to the producer that has been blocked longest. One
 * that needs several, and has been overtaken for a while, is handed each that is freed until it has all.
 */
#ifndef TIDE_GATE_H
#define TIDE_GATE_H

#include <errno.h>

#include "sync/waitlist.h"

/* The counts go in steps of eight, which leaves three bits for flags, and may wrap. */
#define TIDE_GATE_STEP UINT64_C(8)
#define TIDE_GATE_ORIGIN tide_origin(TIDE_GATE_STEP)

/* In entered, which orders them against each entry: outsiders may not enter; nor may insiders. */
#define TIDE_GATE_CLOSED UINT64_C(1)
#define TIDE_GATE_SEALED UINT64_C(4)
/* In entered: a place is being handed over, and both its old and its new holder are counted. */
#define TIDE_GATE_HANDING_OVER UINT64_C(2)
/* In left[TIDE_EXIT_DONE]: a blocked producer has looked; see tide_gate_leave_if_unnoticed(). */
#define TIDE_GATE_LOOKED_AT UINT64_C(1)

/*
 * Exits are counted by kind. That way one atomic step frees a place and tells those who count
 * busy workers that its holder is still one of them.
 */
enum tide_exit {
	TIDE_EXIT_DONE,
	TIDE_EXIT_STILL_BUSY,
	TIDE_EXITS
};

/* What a producer asks for. */
struct tide_need {
	size_t places; /* all or none */
	bool high;     /* it may use the reserve */
	bool insider;
	const _Atomic size_t *held; /* by its tenant, or NULL. Whoever lowers that then leaves. */
};

/* A tenant gets no place while it holds more than so many for each that is free. */
#define TIDE_HELD_FOR_ONE_FREE 8

#define TIDE_ONE_PLACE ((struct tide_need){ .places = 1 })

/* Atomic, with no lock, unless it says otherwise. */
struct tide_gate {
	TIDE_OWN_LINE _Atomic uint64_t entered;
	_Atomic uint64_t left_seen; /* may lag behind the sum of left, never lead it */

	TIDE_OWN_LINE _Atomic uint64_t left[TIDE_EXITS];

	TIDE_OWN_LINE _Atomic size_t limits[2]; /* without the reserve, and with it */
	_Atomic bool hand_over_is_due;	/* next_hand_over has passed; saves exits a clock read */
	_Atomic int64_t next_hand_over; /* written under blocked.lock */

	TIDE_OWN_LINE struct tide_waitlist blocked;
	_Atomic unsigned int unusual; /* waiters whose need is not TIDE_ONE_PLACE */
	_Atomic uint64_t unused;      /* entries that are for no accepted task, or not yet */
};

/* @spin is how long a blocked producer polls first. */
void tide_gate_init(struct tide_gate *gate, size_t limit, const _Atomic int64_t *spin);

/* Places held. It may miss entries made during the call, so it is exact or too low. */
size_t tide_gate_held(struct tide_gate *gate);

/* Returns 0, -ESHUTDOWN, or -EAGAIN if there was too little room at some instant of the call. */
int tide_gate_enter_slow(struct tide_gate *gate, struct tide_need need);

/* A caller that waits in several spells keeps this between them, and so its rank. */
struct tide_gate_waiter {
	struct tide_gate *gate;
	struct tide_need need;	/* less what it has collected */
	size_t collected;	/* places that it holds already, and must use or give back */
	uint64_t collects_from; /* the count of entries at which its turn comes; 0 for one place */
	int64_t deadline;
	uint32_t alerts_seen; /* 0 at first */
	uint64_t turn;	      /* likewise */
};

/*
 * Wait for room. Returns 0, -ESHUTDOWN, -ETIMEDOUT, -EAGAIN after tide_gate_alert() or on collecting a
 * place, or -E2BIG once a need of several places is over the limit.
 */
int tide_gate_wait(struct tide_gate_waiter *waiter);

void tide_gate_alert(struct tide_gate *gate);

/* Calls must not overlap each other. */
void tide_gate_set_limit(struct tide_gate *gate, size_t limit, size_t high_limit);

void tide_gate_close(struct tide_gate *gate, bool to_insiders);

/* Wake a blocked producer, if there is room for it. */
void tide_gate_pass_on(struct tide_gate *gate);

/* Leave, and enter in the name of the oldest sleeper. False if neither was done. */
bool tide_gate_hand_over(struct tide_gate *gate, enum tide_exit kind);

/* How many steps a count has gone from @from, which has no flags, to @to. */
static inline uint64_t tide_gate_span(uint64_t to, uint64_t from)
{
	return (to - from) / TIDE_GATE_STEP;
}

static inline size_t tide_gate_limit(struct tide_gate *gate)
{
	return atomic_load(&gate->limits[0]);
}

static inline size_t tide_gate_limit_for(struct tide_gate *gate, const struct tide_need *need)
{
	return atomic_load(&gate->limits[need->high]);
}

/* As tide_gate_enter_slow() for one place, which it calls when in any doubt. */
static inline int tide_gate_enter(struct tide_gate *gate)
{
	/* Pairs with the release in look_at_exits(). */
	uint64_t left = atomic_load_explicit(&gate->left_seen, memory_order_acquire);
	uint64_t entered = atomic_load(&gate->entered) & ~TIDE_GATE_CLOSED;

	if (tide_likely(tide_gate_span(entered, left) < tide_gate_limit(gate) &&
			atomic_compare_exchange_strong(&gate->entered, &entered,
						       entered + TIDE_GATE_STEP)))
		return 0;
	return tide_gate_enter_slow(gate, TIDE_ONE_PLACE);
}

static inline bool tide_need_is_usual(const struct tide_need *need)
{
	return need->places == 1 && !need->high && !need->insider && !need->held;
}

static inline int tide_gate_enter_for(struct tide_gate *gate, const struct tide_need *need)
{
	return tide_need_is_usual(need) ? tide_gate_enter(gate) : tide_gate_enter_slow(gate, *need);
}

static inline bool tide_gate_owes_a_place(struct tide_gate *gate)
{
	return tide_unlikely(tide_waitlist_has_sleepers(&gate->blocked)) &&
	       atomic_load_explicit(&gate->hand_over_is_due, memory_order_relaxed);
}

static inline void tide_gate_leave(struct tide_gate *gate, enum tide_exit kind)
{
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	if (tide_likely(!tide_gate_owes_a_place(gate)) || !tide_gate_hand_over(gate, kind))
		atomic_fetch_add(&gate->left[kind], TIDE_GATE_STEP);
	tide_race("gate: left, nobody told");
	if (tide_unlikely(tide_waitlist_needs_signal(&gate->blocked)))
		tide_gate_pass_on(gate);
}

/*
 * Leave in one last access, after which the gate may be destroyed, provided that no blocked
 * producer has to be told. If this returns false, keep the gate alive and call tide_gate_leave().
 */
static inline bool tide_gate_leave_if_unnoticed(struct tide_gate *gate)
{
	_Atomic uint64_t *count = &gate->left[TIDE_EXIT_DONE];
	uint64_t left = atomic_load(count);

	/* Pairs with room_for_waiter(): one that we miss here sees our exit, or makes us retry. */
	while (tide_likely(!(left & TIDE_GATE_LOOKED_AT))) {
		if (tide_gate_owes_a_place(gate) || tide_waitlist_needs_signal(&gate->blocked))
			return false;
		tide_race("queue: nobody to tell, not left");
		if (atomic_compare_exchange_weak(count, &left, left + TIDE_GATE_STEP))
			return true;
	}
	/* Safe to clear, since we go on to look for waiters on behalf of all who miss it. */
	atomic_fetch_and(count, ~TIDE_GATE_LOOKED_AT);
	return false;
}

static inline bool tide_gate_is_closed(struct tide_gate *gate)
{
	return atomic_load(&gate->entered) & TIDE_GATE_CLOSED;
}

static inline bool tide_gate_is_closed_to(struct tide_gate *gate, bool insider)
{
	return atomic_load(&gate->entered) & (insider ? TIDE_GATE_SEALED : TIDE_GATE_CLOSED);
}

/* How many places were ever taken, and given back. */
static inline uint64_t tide_gate_entries(struct tide_gate *gate)
{
	return tide_gate_span(atomic_load(&gate->entered), TIDE_GATE_ORIGIN);
}

static inline uint64_t tide_gate_exits_of(struct tide_gate *gate, enum tide_exit kind)
{
	return tide_gate_span(atomic_load(&gate->left[kind]), TIDE_GATE_ORIGIN);
}

static inline uint64_t tide_gate_exits(struct tide_gate *gate)
{
	return tide_gate_exits_of(gate, TIDE_EXIT_DONE) +
	       tide_gate_exits_of(gate, TIDE_EXIT_STILL_BUSY);
}

/* No place was held at some instant of the call. */
static inline bool tide_gate_is_vacant(struct tide_gate *gate)
{
	uint64_t exits = tide_gate_exits(gate);

	return exits == tide_gate_entries(gate);
}

#endif
