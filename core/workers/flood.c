/* SPDX-License-Identifier: MIT */
#include "workers/flood.h"

#include "base/sizes.h"

/* A flood is at least so many tasks, at less than so many nanoseconds each. Set by empty tasks. */
#define FLOOD_TASKS 64
#define FLOOD_TASK_TIME 250

/* A rate over a longer time than this says nothing of now. */
#define STALE_AFTER 1000000

/* With this many queued, the worker is clear of its producer. */
#define AMPLE_BACKLOG 256
#define LEAST_GAIN 8
#define LONGEST_RUN 16384

static bool is_flood(uint64_t tasks, int64_t span)
{
	return (uint64_t)span / FLOOD_TASK_TIME < tasks;
}

/* Of what comes from outside the workers, by either verb. */
static size_t backlog_of(struct tide_demand *demand)
{
	return tide_gate_held(demand->gate) + tide_spawner_ready(&demand->spawns->shared);
}

static size_t pause_for_run(struct tide_pace *pace, struct tide_demand *demand)
{
	size_t before = backlog_of(demand), after;

	if (before >= AMPLE_BACKLOG)
		return tide_least(before, LONGEST_RUN);
	tide_spin(tide_time_to_pile_up(tide_gate_limit(demand->gate)));
	after = backlog_of(demand);
	if (after >= before + LEAST_GAIN) {
		pace->run_in_vain = 0;
		return tide_least(after, LONGEST_RUN);
	}
	/* The tasks submit each other, or their producer is not running. */
	pace->run_in_vain = tide_least(2 * pace->run_in_vain + FLOOD_TASKS, LONGEST_RUN);
	return pace->run_in_vain;
}

size_t tide_pace_next_run(struct tide_pace *pace, struct tide_demand *demand,
			  const _Atomic int64_t *spin)
{
	int64_t now;

	if (!tide_may_poll(spin))
		return LONGEST_RUN;
	now = tide_now();
	pace->is_flood = is_flood(pace->run, now - pace->since);
	pace->run = pace->is_flood ? pause_for_run(pace, demand) : FLOOD_TASKS;
	pace->since = now;
	return pace->run;
}

bool tide_pace_others_have_flood(struct tide_pace *pace, struct tide_demand *demand,
				 uint64_t completed, size_t others)
{
	/* The caller has found no task, so the spawns that have come are taken, or parked. */
	uint64_t others_ended = tide_gate_exits(demand->gate) +
				atomic_load(&demand->spawns->shared.accepted) - completed;
	int64_t ended = (int64_t)(others_ended - pace->others_ended);
	int64_t now = tide_now(), span = now - pace->others_ended_at;

	pace->others_ended = others_ended;
	pace->others_ended_at = now;
	return ended >= FLOOD_TASKS && span < STALE_AFTER &&
	       is_flood((uint64_t)ended / others, span);
}
