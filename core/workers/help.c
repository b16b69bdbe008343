/* SPDX-License-Identifier: MIT */
#include "workers/help.h"

#include "workers/blocked.h"
#include "workers/pieces.h"
#include "workers/retire.h"

void tide_worker_leave_seat(struct tide_worker *worker)
{
	if (worker->seat)
		tide_team_leave(worker->seat);
	worker->seat = NULL;
}

static bool is_wanted_elsewhere(void *arg)
{
	struct tide_worker *worker = arg;

	return tide_scheduler_has_task(worker->workers->setup.scheduler) ||
	       tide_worker_is_to_stop(worker) || tide_team_is_too_wide(worker->seat->team);
}

static bool steal_and_run(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	struct tide_team *team = worker->seat->team;
	struct tide_context context;
	struct tide_theft theft;

	if (!tide_steal(worker->seat, NULL, &theft))
		return false;
	tide_demand_add_helper(workers->setup.demand);
	tide_race("help: stolen, nobody told");
	/* A submit, or another call's offer, may have counted on this worker. */
	tide_workers_wake(workers, TIDE_PASS_ON);
	context = (struct tide_context){ .seat = worker->seat, .caller = &team->caller };
	tide_context_enter(&context, worker->context.owner);
	tide_activity_set_helping(&worker->activity, true);
	tide_run_theft(worker->seat, &theft, is_wanted_elsewhere, worker);
	tide_activity_set_helping(&worker->activity, false);
	tide_context_exit(&context);
	tide_blocking_end_all(&worker->context);
	tide_demand_remove_helper(workers->setup.demand);
	tide_theft_end(&theft);
	return true;
}

bool tide_worker_help(struct tide_worker *worker)
{
	struct tide_team *team;

	if (worker->seat && tide_team_is_too_wide(worker->seat->team))
		tide_worker_leave_seat(worker);
	if (worker->seat && steal_and_run(worker))
		return true;
	team = tide_teams_find(worker->workers->setup.teams);
	if (tide_likely(!team) || (worker->seat && worker->seat->team == team))
		return false;
	tide_worker_leave_seat(worker);
	tide_race("help: found a team, not joined");
	if (tide_team_join(team, &worker->seat) == -ENOMEM)
		tide_back_off(&worker->tries_for_seat);
	return worker->seat && steal_and_run(worker);
}
