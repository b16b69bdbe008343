/* SPDX-License-Identifier: MIT */
#include "workers/wake.h"

#define FAN_OUT 2

/*
 * For a worker that has been woken and has found work. The first passes on just one signal, since it
 * may use up short tasks before another could come. If the next still finds some, they are not short.
 */
static size_t how_many_should_come(struct tide_workers *workers)
{
	size_t on_their_way = tide_waitlist_on_their_way(&workers->idle);
	size_t busy = tide_excess(atomic_load(&workers->available),
				  tide_waitlist_sleepers(&workers->idle) + on_their_way);
	struct tide_team *team;
	size_t work;

	if (busy < 2)
		return 1;
	team = tide_teams_find(workers->setup.teams);
	work = tide_excess(tide_load_ready(tide_demand_count(workers->setup.demand)), busy) +
	       (team ? tide_team_free_seats(team) : 0);
	return tide_most(tide_least(work, on_their_way + FAN_OUT), 1);
}

static void wake_sleepers(struct tide_workers *workers, enum tide_wake why)
{
	struct tide_waitlist *idle = &workers->idle;

	/* Pairs with that of a worker that is about to sleep, or the work could lie unnoticed. */
	tide_waitlist_barrier();
	if (why == TIDE_PASS_ON && tide_waitlist_has_sleepers(idle) &&
	    tide_workers_have_work(workers))
		tide_waitlist_wake(idle, how_many_should_come(workers), NULL);
	else if (tide_waitlist_needs_signal(idle) && tide_workers_have_work(workers))
		tide_waitlist_wake_one(idle);
}

static void provide_helper(struct tide_workers *workers)
{
	if (tide_workers_may_start_helper(workers) && !tide_waitlist_has_waiters(&workers->idle) &&
	    tide_teams_find(workers->setup.teams))
		tide_workers_start_helper(workers);
}

void tide_workers_wake(struct tide_workers *workers, enum tide_wake why)
{
	wake_sleepers(workers, why);
	tide_workers_keep_up(workers);
	provide_helper(workers);
}

void tide_workers_relay(struct tide_workers *workers, enum tide_wake why)
{
	wake_sleepers(workers, why);
	if (tide_spawns_are_about(workers->setup.demand->spawns) ||
	    tide_owner_is_short_of_workers(workers->setup.owner))
		tide_workers_keep_up(workers);
	provide_helper(workers);
}
