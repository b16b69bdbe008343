/* SPDX-License-Identifier: MIT */
/* A look for work after a peak of parallel calls. Only time would show it through the public API. */
#include "sched/teams.h"

#include "harness.h"

#define PEAK 64

static struct tide_teams teams;
static struct tide_team *opened[PEAK];

/* Each team but the first gets an offer, by which a visit shows. */
static void open_all(void)
{
	tide_teams_configure(&teams, PEAK);
	for (int i = 0; i < PEAK; i++) {
		struct tide_seat *seat = tide_teams_open(&teams);

		CHECK(seat != NULL);
		opened[i] = seat->team;
		seat->made = i > 0;
	}
}

TEST(a_look_passes_over_the_closed_ones)
{
	open_all();
	for (int i = 1; i < PEAK; i++) {
		CHECK(tide_teams_find(&teams) == opened[i]);
		tide_team_close(opened[i]);
	}
	CHECK(!tide_teams_find(&teams));
	tide_teams_destroy(&teams);
}

TEST(it_does_not_even_walk_their_chain_once_all_are_closed)
{
	open_all();
	for (int i = 0; i < PEAK; i++)
		tide_team_close(opened[i]);
	/* A walk would take this one for open. */
	opened[PEAK - 1]->first_seat.taken = true;
	CHECK(!tide_teams_find(&teams));
	tide_teams_destroy(&teams);
}
