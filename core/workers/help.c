/* SPDX-License-Identifier: MIT */
#include "workers/help.h"

#include "workers/blocked.h"
#include "workers/pieces.h"
#include "workers/retire.h"
#include "workers/standby.h"
#include "workers/start.h"

/* Less help than this does not make up for a wake-up. */
#define BRIEF_HELP 50000
#define SOON_AGAIN 200000
#define REST 500000

/* How often a helper looks beyond its own team, in thefts and in looks. */
#define THEFTS_BETWEEN_SURVEYS 64
#define LOOKS_BETWEEN_SURVEYS 16

/* Each helper that arrives calls two more, so a large team assembles in few steps. */
#define RECRUITS 2

struct stay {
	struct tide_worker *worker;
	struct tide_seat *seat;
	unsigned int thefts, looks;
	int64_t out_of_work; /* since when, as of the last time */
	bool crowded_out;
	bool called_away;
};

static bool is_wanted_elsewhere(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	return tide_scheduler_has_task(workers->setup.scheduler) ||
	       tide_worker_may_be_surplus(worker) || tide_workers_have_spare_stand_in(workers);
}

static bool must_leave_team(void *arg)
{
	struct stay *stay = arg;

	stay->called_away =
		is_wanted_elsewhere(stay->worker) || tide_team_is_too_wide(stay->seat->team);
	return stay->called_away;
}

static bool steal_and_run(struct stay *stay)
{
	struct tide_workers *workers = stay->worker->workers;
	struct tide_team *team = stay->seat->team;
	struct tide_theft theft;

	if (!tide_steal(stay->seat, NULL, &theft))
		return false;
	tide_demand_add_helper(workers->setup.demand);
	tide_race("help: stolen, nobody told");
	/* A submit, or another call's offer, may have counted on this worker. */
	tide_workers_keep_up(workers);
	if (tide_teams_are_several(team->teams) || tide_team_has_room(team))
		tide_recruit_if_needed(workers, RECRUITS);
	tide_run_theft(stay->seat, &theft, must_leave_team, stay);
	tide_blocking_end_all(&stay->worker->context);
	tide_demand_remove_helper(workers->setup.demand);
	tide_theft_end(&theft);
	return true;
}

static int64_t until_offer(void *context)
{
	struct stay *stay = context;
	struct tide_team *team = stay->seat->team;

	if (tide_team_has_offer(team))
		return 0;
	if (++stay->looks % LOOKS_BETWEEN_SURVEYS == 0 &&
	    (must_leave_team(stay) || tide_teams_find(team->teams)))
		return -1;
	return tide_time_add(stay->out_of_work, tide_worker_idle_limit(stay->worker));
}

/* False if nothing was offered in time. */
static bool linger(struct stay *stay)
{
	struct tide_worker *worker = stay->worker;
	struct tide_poller poller = { &worker->context.owner->spin, &worker->lingering, 0 };

	stay->out_of_work = tide_now();
	return !stay->crowded_out && tide_poll(&poller, until_offer, stay);
}

/* Returns how long it was of use. */
static int64_t stay_with_team(struct stay *stay)
{
	int64_t arrived = tide_now();

	stay->out_of_work = arrived;
	while (!must_leave_team(stay)) {
		if (stay->thefts % THEFTS_BETWEEN_SURVEYS == 1)
			stay->crowded_out = tide_seat_is_crowded_out(stay->seat);
		if (steal_and_run(stay))
			stay->thefts++;
		else if (!linger(stay))
			break;
	}
	return stay->out_of_work - arrived;
}

struct rest {
	struct tide_worker *worker;
	int64_t end;
};

static int64_t until_rested(void *context)
{
	struct rest *rest = context;

	return is_wanted_elsewhere(rest->worker) ? 0 : rest->end;
}

static void rest(struct tide_worker *worker)
{
	struct rest rest = { worker, tide_deadline(REST) };
	struct tide_teams *teams = worker->workers->setup.teams;

	atomic_fetch_add(&teams->resting, 1);
	tide_waitlist_sleep(&worker->workers->idle, until_rested, &rest, NULL);
	/* Pairs with tide_seat_offer(): it wakes a worker, or our caller sees the offer. */
	atomic_fetch_sub(&teams->resting, 1);
	worker->last_helped = tide_now();
}

bool tide_worker_help(struct tide_worker *worker)
{
	struct tide_team *team = tide_teams_find(worker->workers->setup.teams);
	struct stay stay = { .worker = worker };
	struct tide_context context;
	bool soon_again, brief;
	int err;

	if (tide_likely(!team))
		return false;
	tide_race("help: found a team, not joined");
	err = tide_team_join(team, &stay.seat);
	if (err == -ENOMEM)
		rest(worker);
	if (err)
		return err == -ENOMEM;

	soon_again = tide_now() - worker->last_helped < SOON_AGAIN;
	context = (struct tide_context){ .seat = stay.seat, .caller = &team->caller };
	tide_context_enter(&context, worker->context.owner);
	brief = stay_with_team(&stay) < BRIEF_HELP;
	tide_context_exit(&context);
	tide_team_leave(stay.seat);
	worker->last_helped = tide_now();
	if (brief && soon_again && !stay.called_away)
		rest(worker);
	return true;
}
