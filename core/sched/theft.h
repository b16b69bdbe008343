/* SPDX-License-Identifier: MIT */
/* Taking what another thread of the team has on offer. seat.h has the protocol. */
#ifndef TIDE_THEFT_H
#define TIDE_THEFT_H

#include "sched/loop.h"
#include "sched/teams.h"

/*
 * A thief's work on what it has taken. The chain of these is the ancestry of all that the thief
 * offers meanwhile. Each outlasts its descendants, as an owner waits for its takers. Constant.
 */
struct tide_theft {
	struct tide_offer *offer;
	struct tide_seat *victim;
	const struct tide_theft
		*parent; /* what the victim was working on, or NULL for the caller */
};

/*
 * Become a taker of some seat's oldest offer that has work left. With @within, only of one that
 * descends from that. Without, only while the team is within its width.
 */
bool tide_steal(struct tide_seat *thief, const struct tide_offer *within, struct tide_theft *theft);

/* The taker is finished. After this the offer may be gone. */
void tide_theft_end(const struct tide_theft *theft);

/* Wake the owners that sleep in a wait for an ancestor of what @seat has on offer. */
void tide_seat_wake_ancestors(struct tide_seat *seat);

#endif
