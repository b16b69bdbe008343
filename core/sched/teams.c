/* SPDX-License-Identifier: MIT */
#include "sched/teams.h"

/* Those that may be open. Many that are not may be left from a peak. */
static struct tide_team *next_open(struct tide_team *team)
{
	if (!tide_teams_are_several(team->teams))
		return NULL;
	do
		team = atomic_load(&team->next);
	while (team && !atomic_load(&team->first_seat.taken));
	return team;
}

void tide_teams_destroy(struct tide_teams *teams)
{
	struct tide_team *team = atomic_load(&teams->first), *next_team;

	for (; team; team = next_team) {
		struct tide_seat *seat = atomic_load(&team->first_seat.next), *next_seat;

		for (; seat; seat = next_seat) {
			next_seat = atomic_load(&seat->next);
			free(seat);
		}
		next_team = atomic_load(&team->next);
		free(team);
	}
}

void tide_teams_configure(struct tide_teams *teams, unsigned int width)
{
	/* Every fork reads this cache line, so it is left alone if nothing changes. */
	/* Pairs with tide_seat_offer(): it sees the room, or our caller sees its offer. */
	if (width != tide_teams_width(teams))
		atomic_store(&teams->width, width);
}

static bool take_seat(struct tide_seat *seat)
{
	return !atomic_load(&seat->taken) && !atomic_exchange(&seat->taken, true);
}

static void free_seat(struct tide_seat *seat)
{
	/* Pairs with the exchange in take_seat(). */
	atomic_store_explicit(&seat->taken, false, memory_order_release);
}

static void team_init(struct tide_team *team, struct tide_teams *teams, unsigned int seated)
{
	atomic_init(&team->seated, seated);
	team->teams = teams;
	tide_seat_init(&team->first_seat, team, 0);
}

struct tide_seat *tide_team_init_solitary(struct tide_team *team, struct tide_teams *teams)
{
	team_init(team, teams, UINT_MAX);
	return &team->first_seat;
}

/* Put a team at the end of the chain, unless another thread has. False for lack of memory. */
static TIDE_COLD bool add_team(struct tide_teams *teams, struct tide_team *_Atomic *end)
{
	struct tide_team *team = tide_alloc_lines(sizeof(*team)), *none = NULL;

	if (!team)
		return false;
	team_init(team, teams, 1);
	if (!atomic_compare_exchange_strong(end, &none, team))
		free(team);
	return true;
}

struct tide_seat *tide_teams_open(struct tide_teams *teams)
{
	struct tide_team *_Atomic *link = &teams->first;

	while (atomic_load(link) || add_team(teams, link)) {
		struct tide_team *team = atomic_load(link);

		if (take_seat(&team->first_seat)) {
			if (link != &teams->first)
				atomic_fetch_add(&teams->others_open, 1);
			return &team->first_seat;
		}
		link = &team->next;
	}
	return NULL;
}

void tide_team_close(struct tide_team *team)
{
	if (team != atomic_load(&team->teams->first))
		atomic_fetch_sub(&team->teams->others_open, 1);
	free_seat(&team->first_seat);
}

bool tide_team_has_offer(struct tide_team *team)
{
	for_each_seat(seat, team) {
		if (tide_seat_has_offer(seat))
			return true;
	}
	return false;
}

struct tide_team *tide_teams_find_slow(struct tide_teams *teams)
{
	for (struct tide_team *team = atomic_load(&teams->first); team; team = next_open(team)) {
		if (tide_team_has_room(team) && tide_team_has_offer(team))
			return team;
	}
	return NULL;
}

/* As add_team(). */
static TIDE_COLD bool add_seat(struct tide_seat *last)
{
	struct tide_seat *seat = tide_alloc_lines(sizeof(*seat)), *none = NULL;

	if (!seat)
		return false;
	tide_seat_init(seat, last->team, last->number + 1);
	if (!atomic_compare_exchange_strong(&last->next, &none, seat))
		free(seat);
	return true;
}

int tide_team_join(struct tide_team *team, struct tide_seat **seat)
{
	unsigned int seated = atomic_load(&team->seated);

	do {
		if (seated >= tide_teams_width(team->teams))
			return -EAGAIN;
	} while (!atomic_compare_exchange_weak(&team->seated, &seated, seated + 1));

	*seat = &team->first_seat;
	while (atomic_load(&(*seat)->next) || add_seat(*seat)) {
		*seat = atomic_load(&(*seat)->next);
		if (take_seat(*seat))
			return 0;
	}
	*seat = NULL;
	atomic_fetch_sub(&team->seated, 1);
	return -ENOMEM;
}

void tide_team_leave(struct tide_seat *seat)
{
	free_seat(seat);
	tide_race("team: seat freed, still counted");
	/* Pairs with tide_seat_offer(): it sees the room, or our caller sees its offer. */
	atomic_fetch_sub(&seat->team->seated, 1);
}
