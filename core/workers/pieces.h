/* SPDX-License-Identifier: MIT */
/* What the threads of a parallel call do: call for help, run what they steal, and wait. */
#ifndef TIDE_PIECES_H
#define TIDE_PIECES_H

#include "sched/theft.h"
#include "workers/wake.h"

void tide_announce_slow(struct tide_workers *workers, struct tide_seat *seat);

/* After tide_seat_offer(). The team knows its @teams too, but a fork feels each further load. */
static inline void tide_announce(struct tide_workers *workers, struct tide_teams *teams,
				 struct tide_seat *seat)
{
	struct tide_team *team = seat->team;

	if (tide_unlikely(atomic_load(&team->asleep) ||
			  atomic_load(&team->seated) < tide_teams_width(teams)))
		tide_announce_slow(workers, seat);
}

/* Run a fork's piece, or a loop's until @must_leave, which may be NULL. The caller ends it. */
void tide_run_theft(struct tide_seat *seat, const struct tide_theft *theft,
		    bool (*must_leave)(void *arg), void *arg);

/* Wait for the takers of an offer that has been withdrawn, and help them meanwhile. */
void tide_await_takers(struct tide_workers *workers, struct tide_seat *seat,
		       struct tide_offer *offer);

#endif
