/* SPDX-License-Identifier: MIT */
#include "sched/theft.h"

#include "sync/waitlist.h"

static bool descends_from(const struct tide_theft *theft, const struct tide_offer *ancestor)
{
	while (theft && theft->offer != ancestor)
		theft = theft->parent;
	return theft != NULL;
}

static void spend(struct tide_seat *seat, struct tide_offer *offer)
{
	tide_assert_locked(&seat->lock);
	seat->first_unspent = &offer->newer;
	/* Pairs with the loads in tide_seat_withdraw(), by way of the unlock. */
	atomic_store_explicit(&seat->spent, atomic_load(&seat->spent) + 1, memory_order_release);
}

/* A fork has one taker. A loop stays on offer until no further thread could begin a piece. */
static struct tide_offer *take_oldest(struct tide_seat *thief, struct tide_seat *victim,
				      size_t made)
{
	while (atomic_load(&victim->spent) < made) {
		struct tide_offer *offer = *victim->first_unspent;
		bool has_work;

		tide_prefetch_for_write(offer);
		has_work = offer->fn || tide_loop_has_piece(tide_loop_of(offer), thief->number);
		if (offer->fn || !has_work)
			spend(victim, offer);
		if (has_work) {
			atomic_fetch_add(&offer->state, TIDE_ONE_TAKER);
			return offer;
		}
	}
	return NULL;
}

static bool steal_from(struct tide_seat *thief, struct tide_seat *victim,
		       const struct tide_offer *within, struct tide_theft *theft)
{
	size_t made;

	*theft = (struct tide_theft){ .victim = victim };
	tide_lock(&victim->lock);
	/* Pairs with the subtraction in tide_seat_withdraw(): what we see stays until we unlock. */
	tide_waitlist_barrier();
	made = atomic_load(&victim->made);
	tide_race("seat: offers counted, not taken");
	if (atomic_load(&victim->spent) < made &&
	    (within ? descends_from(victim->theft, within) : !tide_team_is_too_wide(thief->team))) {
		theft->parent = victim->theft;
		theft->offer = take_oldest(thief, victim, made);
	}
	tide_unlock(&victim->lock);
	return theft->offer != NULL;
}

/* Each thief begins after its own seat, so that they do not all go for one victim. */
bool tide_steal(struct tide_seat *thief, const struct tide_offer *within, struct tide_theft *theft)
{
	struct tide_seat *victim = thief;

	for (;;) {
		victim = atomic_load(&victim->next);
		if (!victim)
			victim = &thief->team->first_seat;
		if (victim == thief)
			return false;
		if (tide_seat_has_offer(victim) && steal_from(thief, victim, within, theft))
			return true;
	}
}

static void ring_owner(struct tide_seat *seat)
{
	atomic_fetch_add(&seat->bell, 1);
	tide_futex_wake(&seat->bell, 1);
}

void tide_theft_end(const struct tide_theft *theft)
{
	uint32_t state = atomic_fetch_sub(&theft->offer->state, TIDE_ONE_TAKER);

	tide_race("theft: over, owner not woken");
	if (tide_unlikely(state == TIDE_ONE_TAKER + TIDE_OWNER_ASLEEP))
		ring_owner(theft->victim);
}

void tide_seat_wake_ancestors(struct tide_seat *seat)
{
	for (const struct tide_theft *theft = seat->theft; theft; theft = theft->parent) {
		_Atomic uint32_t *state = &theft->offer->state;

		if ((atomic_load(state) & TIDE_OWNER_ASLEEP) &&
		    (atomic_fetch_and(state, ~TIDE_OWNER_ASLEEP) & TIDE_OWNER_ASLEEP))
			ring_owner(theft->victim);
	}
}
