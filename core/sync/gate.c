/* SPDX-License-Identifier: MIT */
#include "sync/gate.h"

/* How long a producer that lost a swap stays away, so that the winner gets a run of them. */
#define CONTENDED_PAUSE 2000

struct blocked_producer {
	struct tide_gate *gate;
	int64_t deadline;
};

void tide_gate_init(struct tide_gate *gate, size_t limit, unsigned int wait_flags)
{
	atomic_init(&gate->entered, TIDE_GATE_ORIGIN);
	atomic_init(&gate->left_seen, TIDE_GATE_ORIGIN);
	atomic_init(&gate->left, TIDE_GATE_ORIGIN);
	atomic_init(&gate->limit, limit);
	tide_waitlist_init(&gate->blocked, wait_flags);
}

/* @left was read after @entered, and may have overtaken it. */
static size_t held_between(uint64_t entered, uint64_t left)
{
	return (int64_t)(entered - left) < 0 ? 0 : (size_t)tide_gate_span(entered, left);
}

static uint64_t look_at_left(struct tide_gate *gate)
{
	uint64_t left = atomic_load(&gate->left);

	tide_race("gate: read the exits, not shared them");
	/* Pairs with the acquires in gate.h, which then find entered no older than this. */
	atomic_store_explicit(&gate->left_seen, left, memory_order_release);
	return left;
}

size_t tide_gate_held(struct tide_gate *gate)
{
	uint64_t entered = atomic_load(&gate->entered);

	return held_between(entered, atomic_load(&gate->left));
}

size_t tide_gate_recount(struct tide_gate *gate)
{
	uint64_t entered = atomic_load(&gate->entered);

	return held_between(entered, look_at_left(gate));
}

/*
 * The limit is read between the two counts, so either answer is true of that instant. Room needs
 * exits that were read before it, and a refusal needs exits that were read after it.
 */
int tide_gate_enter_slow(struct tide_gate *gate)
{
	uint64_t left = atomic_load_explicit(&gate->left_seen, memory_order_acquire);

	for (;;) {
		uint64_t entered = atomic_load(&gate->entered);
		size_t limit = atomic_load(&gate->limit);

		tide_race("gate: about to decide");
		if (entered & TIDE_GATE_CLOSED)
			return -ESHUTDOWN;
		if (tide_gate_span(entered, left) >= limit) {
			left = look_at_left(gate);
			if (held_between(entered, left) >= limit)
				return -EAGAIN;
		} else if (atomic_compare_exchange_strong(&gate->entered, &entered,
							  entered + TIDE_GATE_STEP)) {
			return 0;
		} else {
			tide_race("gate: lost the swap");
			tide_spin(CONTENDED_PAUSE);
		}
	}
}

static size_t gate_room(struct tide_gate *gate)
{
	size_t held = tide_gate_held(gate);
	size_t limit = atomic_load(&gate->limit);

	return held < limit ? limit - held : 0;
}

void tide_gate_relay(struct tide_gate *gate)
{
	if (tide_waitlist_needs_signal(&gate->blocked) && gate_room(gate))
		tide_waitlist_wake(&gate->blocked, 1);
}

static int64_t until_room(void *context)
{
	struct blocked_producer *producer = context;

	if (tide_gate_is_closed(producer->gate) || gate_room(producer->gate))
		return 0;
	return producer->deadline;
}

int tide_gate_wait(struct tide_gate *gate, int64_t deadline)
{
	struct blocked_producer producer = { gate, deadline };
	int err;

	do {
		tide_waitlist_wait(&gate->blocked, until_room, &producer);
		err = tide_gate_enter(gate);
	} while (err == -EAGAIN && !tide_has_passed(deadline));
	tide_gate_relay(gate);
	return err == -EAGAIN ? -ETIMEDOUT : err;
}

void tide_gate_set_limit(struct tide_gate *gate, size_t limit)
{
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	if (atomic_exchange(&gate->limit, limit) < limit &&
	    tide_waitlist_has_sleepers(&gate->blocked))
		tide_waitlist_wake(&gate->blocked, gate_room(gate));
}

void tide_gate_close(struct tide_gate *gate)
{
	atomic_fetch_or(&gate->entered, TIDE_GATE_CLOSED);
	tide_race("gate: closed, nobody told");
	tide_waitlist_poke(&gate->blocked, SIZE_MAX);
}
