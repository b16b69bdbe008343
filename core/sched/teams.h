/* SPDX-License-Identifier: MIT */
/*
 * The parallel calls that are in a pool. An outermost call has a team, and each thread that works
 * on it, or on what nests in it, has a seat there. The seats are what bounds its threads.
 *
 * Teams and seats are made at first need, used again, and freed only with the pool. So their chains
 * are walked with no lock, and a helper can keep its seat from one call to the next.
 */
#ifndef TIDE_TEAMS_H
#define TIDE_TEAMS_H

#include "base/sizes.h"
#include "sched/seat.h"
#include "task/context.h"

/* Atomic, with no lock, unless it says otherwise. */
struct tide_team {
	/* Read at each offer. */
	TIDE_OWN_LINE _Atomic unsigned int seated; /* the caller, always, and its helpers */
	_Atomic unsigned int asleep;		   /* of those, in a wait for their takers */
	struct tide_team *_Atomic next;		   /* set once */
	struct tide_teams *teams;		   /* constant */

	/* By the caller, before its first offer; read in pieces, and only if they ask. */
	TIDE_OWN_LINE struct tide_context *caller;

	struct tide_seat first_seat; /* the caller's: to take it is to take the team */
};

struct tide_teams {
	TIDE_OWN_LINE struct tide_team *_Atomic first; /* set once */
	_Atomic unsigned int width; /* the most threads of a call; under the pool's lock */
	_Atomic unsigned int
		others_open; /* teams in use besides the first, which is the usual one */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_seat(each, team) \
	for (struct tide_seat *each = &(team)->first_seat; each; each = atomic_load(&each->next))
/* NOLINTEND(bugprone-macro-parentheses) */

void tide_teams_destroy(struct tide_teams *teams);

/* A rise makes room in the calls in progress, so the caller then wakes workers for them. */
void tide_teams_configure(struct tide_teams *teams, unsigned int width);

/* The caller's seat in a team of its own, or NULL for lack of memory. */
struct tide_seat *tide_teams_open(struct tide_teams *teams);
void tide_team_close(struct tide_team *team);

/* A team that nobody else can find, in zeroed memory. */
struct tide_seat *tide_team_init_solitary(struct tide_team *team, struct tide_teams *teams);

/* A team that has an offer and a free seat, or NULL. It writes nothing. */
struct tide_team *tide_teams_find_slow(struct tide_teams *teams);

static inline struct tide_team *tide_teams_find(struct tide_teams *teams)
{
	return atomic_load(&teams->first) ? tide_teams_find_slow(teams) : NULL;
}

/* Returns 0, -EAGAIN if the team is full, or -ENOMEM. */
int tide_team_join(struct tide_team *team, struct tide_seat **seat);

/* It ends in a full barrier. An offer may have counted on the seat, so the caller looks again. */
void tide_team_leave(struct tide_seat *seat);

bool tide_team_has_offer(struct tide_team *team);

static inline unsigned int tide_teams_width(struct tide_teams *teams)
{
	return atomic_load(&teams->width);
}

/* Whether there may be another call in the pool than that of a team which the caller is in. */
static inline bool tide_teams_are_several(struct tide_teams *teams)
{
	return atomic_load(&teams->others_open) != 0;
}

static inline bool tide_team_has_room(struct tide_team *team)
{
	return atomic_load(&team->seated) < tide_teams_width(team->teams);
}

static inline size_t tide_team_free_seats(struct tide_team *team)
{
	return tide_excess(tide_teams_width(team->teams), atomic_load(&team->seated));
}

static inline bool tide_team_is_too_wide(struct tide_team *team)
{
	return atomic_load(&team->seated) > tide_teams_width(team->teams);
}

#endif
