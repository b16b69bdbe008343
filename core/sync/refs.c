/* SPDX-License-Identifier: MIT */
#include "sync/refs.h"

#include "base/quota.h"

#define DESTROY_WAITS 1U
#define ONE_GUEST 2U

int tide_channel_init(struct tide_channel *channel, size_t limit)
{
	struct tide_affinity affinity;
	unsigned int search;

	channel->store = tide_store_create();
	if (!channel->store)
		return -ENOMEM;
	if (tide_fork_guard_init(&channel->guard)) {
		tide_store_destroy(channel->store);
		return -ENOMEM;
	}
	tide_store_resize(channel->store, limit);

	/* On one CPU, a searcher only delays the thread that it waits for. */
	tide_affinity_get(&affinity);
	search = tide_affinity_count(&affinity) > 1 ? TIDE_SEARCH_FIRST : 0;
	tide_gate_init(&channel->gate, limit, search);
	/* The newest sleeper has a warm cache, and the oldest can then time out. */
	tide_waitlist_init(&channel->consumers, search | TIDE_WAKE_NEWEST);
	atomic_init(&channel->guests, 0);
	return 0;
}

void tide_channel_destroy(struct tide_channel *channel)
{
	tide_fork_guard_destroy(&channel->guard);
	tide_store_destroy(channel->store);
}

void tide_channel_set_limit(struct tide_channel *channel, size_t limit)
{
	if (limit == atomic_load(&channel->gate.limit))
		return;
	tide_gate_set_limit(&channel->gate, limit);
	tide_store_resize(channel->store, limit);
}

void tide_guest_arrive(struct tide_channel *channel)
{
	atomic_fetch_add(&channel->guests, ONE_GUEST);
}

void tide_guest_depart(struct tide_channel *channel)
{
	_Atomic uint32_t *guests = &channel->guests;

	if (atomic_fetch_sub(guests, ONE_GUEST) == ONE_GUEST + DESTROY_WAITS)
		tide_futex_wake(guests, 1);
}

void tide_guests_wait(struct tide_channel *channel)
{
	uint32_t guests;

	atomic_fetch_or(&channel->guests, DESTROY_WAITS);
	while ((guests = atomic_load(&channel->guests)) != DESTROY_WAITS)
		tide_futex_wait(&channel->guests, guests, INT64_MAX);
}

bool tide_channel_pop_slow(struct tide_channel *channel, struct tide_item *item)
{
	unsigned int tries = 0;
	enum tide_pop result;

	do {
		tide_race("channel: pop must retry");
		tide_back_off(&tries);
		result = tide_store_pop(channel->store, item);
	} while (result == TIDE_POP_RETRY);
	return result == TIDE_POP_ITEM;
}
