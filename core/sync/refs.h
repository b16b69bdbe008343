/* SPDX-License-Identifier: MIT */
/* What the pool and the blocking queue have in common: a gate, a store, and idle consumers. */
#ifndef TIDE_CHANNEL_H
#define TIDE_CHANNEL_H

#include "backend.h"
#include "base/fork.h"
#include "sync/gate.h"

struct tide_channel {
	struct tide_gate gate;

	TIDE_OWN_LINE struct tide_store *store; /* constant */
	struct tide_fork_guard guard;		/* constant */

	TIDE_OWN_LINE struct tide_waitlist consumers;

	TIDE_OWN_LINE _Atomic uint32_t guests; /* twice their number, and 1 if destroy is waiting */
};

int tide_channel_init(struct tide_channel *channel, size_t limit);
void tide_channel_destroy(struct tide_channel *channel);

/* Calls must not overlap each other. */
void tide_channel_set_limit(struct tide_channel *channel, size_t limit);

/*
 * A guest is a call that destroy may overlap. It arrives while the channel is known to be alive,
 * and touches nothing of it once it has departed.
 */
void tide_guest_arrive(struct tide_channel *channel);
void tide_guest_depart(struct tide_channel *channel);
void tide_guests_wait(struct tide_channel *channel);

/* Pop, waiting out threads that are in mid-operation. False if the store is empty. */
bool tide_channel_pop_slow(struct tide_channel *channel, struct tide_item *item);

static inline bool tide_channel_pop(struct tide_channel *channel, struct tide_item *item)
{
	enum tide_pop result = tide_store_pop(channel->store, item);

	if (tide_unlikely(result == TIDE_POP_RETRY))
		return tide_channel_pop_slow(channel, item);
	return result == TIDE_POP_ITEM;
}

/* The caller holds a place, and still does after a failure. */
static inline int tide_channel_push(struct tide_channel *channel, struct tide_item item)
{
	int err;

	tide_race("channel: has a place, not pushed");
	err = tide_store_push(channel->store, item);
	tide_race("channel: pushed, nobody told");
	/* Pairs with the waiter's in tide_waitlist_wait(), or the item could lie unnoticed. */
	tide_waitlist_barrier();
	tide_waitlist_signal(&channel->consumers);
	return err;
}

/* What a consumer owes the others after it has waited. */
static inline void tide_channel_relay(struct tide_channel *channel)
{
	if (tide_waitlist_needs_signal(&channel->consumers) && !tide_store_is_empty(channel->store))
		tide_waitlist_wake(&channel->consumers, 1);
}

#endif
