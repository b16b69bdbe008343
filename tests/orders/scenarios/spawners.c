/* SPDX-License-Identifier: MIT */
/* A claimer finds a spawn's queue through the job alone. */
#include "scenario.h"
#include "sched/spawns.h"

struct handing_on {
	struct tide_spawns spawns;
	struct tide_job job;
};

/* As a worker does whose first spawn is one that it has to put back. */
static void push_to_a_new_spawner(void *shared)
{
	struct handing_on *scene = shared;
	struct tide_own_spawns own = { 0 };

	tide_spawns_engage(&scene->spawns, &own);
	CHECK(!tide_spawns_push(&scene->spawns, own.spawner, &scene->job));
	tide_spawns_retire(&scene->spawns, &own);
}

static void remove_once_pushed(void *shared)
{
	struct handing_on *scene = shared;

	while (!tide_spawns_remove(&scene->spawns, &scene->job))
		sched_yield();
}

SCENARIO(spawn_is_removed_from_a_new_spawner, .executions = 500)
{
	struct handing_on scene = { .job.phase = TIDE_QUEUED };

	tide_spawns_init(&scene.spawns);
	TOGETHER(&scene, push_to_a_new_spawner, remove_once_pushed);
	CHECK(!tide_spawns_count(&scene.spawns).ready);
	tide_spawns_destroy(&scene.spawns);
}
