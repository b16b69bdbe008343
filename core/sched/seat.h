/* SPDX-License-Identifier: MIT */
/*
 * What one thread of a parallel call has on offer: the second halves of its forks, and its loops.
 *
 * Offers live in the owner's stack frames, and are chained from the oldest to the newest, so they
 * need no memory and nest to any depth. The owner makes and withdraws the newest with no lock.
 * Thieves take the oldest, which is the largest, under the seat's lock (theft.c):
 *
 *	owner, to withdraw		thief
 *	lowers made			takes the lock
 *	barrier				barrier
 *	reads the lock			reads made
 *
 * So the thief does not see the offer, or the owner waits for the thief to finish with the lock.
 */
#ifndef TIDE_SEAT_H
#define TIDE_SEAT_H

#include <tidepool/task.h>

#include "base/float_modes.h"
#include "base/lock.h"
#include "base/sanitizer.h"
#include "sync/poll.h"

/* An offer's state counts those who have taken it and are not finished, above this flag. */
#define TIDE_OWNER_ASLEEP 1U
#define TIDE_ONE_TAKER 2U

struct tide_theft;

struct tide_offer {
	struct tide_offer *newer;	     /* written before made counts it */
	tide_fn *fn;			     /* constant; NULL in a struct tide_loop */
	void *arg;			     /* constant */
	_Atomic uint32_t state;		     /* no lock, but takers are added under the seat's */
	struct tide_float_modes float_modes; /* constant: the owner's, as it made the offer */
};

struct tide_seat {
	/* Polled by thieves. */
	TIDE_OWN_LINE _Atomic size_t made; /* by the owner: offers that it has not withdrawn */
	_Atomic size_t spent; /* under the lock: the oldest of those, with no work left */
	struct tide_offer **first_unspent; /* under the lock: the link that leads to it */
	struct tide_offer **next_link;	   /* the owner's: where its next offer goes */
	struct tide_offer *oldest;	   /* the first link */
	const struct tide_theft *theft;	   /* by the owner, while nothing is unspent */
	struct tide_lock lock;

	/* Seldom written. */
	TIDE_OWN_LINE struct tide_seat *_Atomic next; /* set once */
	struct tide_team *team;			      /* constant */
	unsigned int number;			      /* constant; the caller's is 0 */
	_Atomic uint32_t bell; /* a futex, for the owner's wait for its takers */

	TIDE_OWN_LINE _Atomic bool taken; /* whoever sets it is the owner */
	struct tide_poll_account joining; /* the owner's */
};

/* An offer's position, by which it is withdrawn. */
struct tide_offer_mark {
	struct tide_offer **link;
	size_t depth;
};

void tide_seat_init(struct tide_seat *seat, struct tide_team *team, unsigned int number);

/* Field by field, since a fork costs so little that clearing the rest would show. */
static inline void tide_offer_init(struct tide_offer *offer, tide_fn *fn, void *arg)
{
	offer->fn = fn;
	offer->arg = arg;
	atomic_init(&offer->state, 0);
}

/* It ends in a full barrier. The caller then sees to it that some thread comes. */
static inline struct tide_offer_mark tide_seat_offer(struct tide_seat *seat,
						     struct tide_offer *offer)
{
	struct tide_offer_mark mark = { seat->next_link,
					atomic_load_explicit(&seat->made, memory_order_relaxed) };

	tide_float_modes_get(&offer->float_modes);
	tide_sanitizer_release(offer);
	*mark.link = offer;
	seat->next_link = &offer->newer;
	/* Pairs with a thread that counts itself as asleep, or leaves a seat, and then looks. */
	atomic_fetch_add(&seat->made, 1);
	return mark;
}

bool tide_seat_withdraw_slow(struct tide_seat *seat, struct tide_offer_mark mark);

/* Of the newest offer. False if it was spent. Afterwards it gets no more takers. */
static inline bool tide_seat_withdraw(struct tide_seat *seat, struct tide_offer_mark mark)
{
	seat->next_link = mark.link;
	/* Pairs with the barrier in steal_from(), or both could run the piece. */
	atomic_fetch_sub(&seat->made, 1);
	tide_race("seat: withdrawn, not checked");
	if (tide_likely(!atomic_load(&seat->lock.is_held) &&
			atomic_load(&seat->spent) <= mark.depth))
		return true;
	return tide_seat_withdraw_slow(seat, mark);
}

/* Have thieves try the newest offer again. True if they had found it spent, and need calling. */
static inline bool tide_seat_renew(struct tide_seat *seat, struct tide_offer_mark mark)
{
	/* Its store to spent is a full barrier, with the same partners as in tide_seat_offer(). */
	return !tide_seat_withdraw_slow(seat, mark);
}

/* Whether a theft is worth trying. It writes nothing. */
static inline bool tide_seat_has_offer(struct tide_seat *seat)
{
	return atomic_load(&seat->spent) < atomic_load(&seat->made);
}

static inline bool tide_offer_has_takers(struct tide_offer *offer)
{
	return atomic_load(&offer->state) >= TIDE_ONE_TAKER;
}

#endif
