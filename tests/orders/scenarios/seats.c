/* SPDX-License-Identifier: MIT */
/* An offer goes to its owner or to one thief, and a team passes from one call to the next. */
#include "scenario.h"
#include "sched/theft.h"

struct contest {
	struct tide_teams teams;
	struct tide_seat *owner;
};

static void count_run(void *runs)
{
	++*(int *)runs;
}

static void fork_nested(struct tide_seat *seat, int depth)
{
	int runs = 0;
	struct tide_offer offer = { .fn = count_run, .arg = &runs };
	struct tide_offer_mark mark = tide_seat_offer(seat, &offer);

	if (depth > 1)
		fork_nested(seat, depth - 1);
	if (tide_seat_withdraw(seat, mark))
		offer.fn(offer.arg);
	while (tide_offer_has_takers(&offer))
		sched_yield();
	CHECK(runs == 1);
}

static void fork_twice(void *shared)
{
	struct contest *contest = shared;

	fork_nested(contest->owner, 2);
	fork_nested(contest->owner, 1);
}

static void steal(void *shared)
{
	struct contest *contest = shared;
	struct tide_theft theft;
	struct tide_seat *seat;

	CHECK(!tide_team_join(contest->owner->team, &seat));
	for (int tries = 0; tries < 2; tries++) {
		if (tide_steal(seat, NULL, &theft)) {
			theft.offer->fn(theft.offer->arg);
			tide_theft_end(&theft);
		}
	}
	tide_team_leave(seat);
}

SCENARIO(offer_is_run_once, .executions = 10000)
{
	struct contest contest = { .owner = NULL };

	tide_teams_configure(&contest.teams, 3);
	contest.owner = tide_teams_open(&contest.teams);
	TOGETHER(&contest, fork_twice, steal, steal);
	tide_teams_destroy(&contest.teams);
}

static void call_alone(void *teams)
{
	struct tide_seat *seat = tide_teams_open(teams);

	fork_nested(seat, 1);
	tide_team_close(seat->team);
}

SCENARIO(team_is_used_again, .executions = 2000)
{
	struct tide_teams teams = { .width = 1 };

	TOGETHER(&teams, call_alone, call_alone);
	tide_teams_destroy(&teams);
}
