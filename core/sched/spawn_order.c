/* SPDX-License-Identifier: MIT */
#include "sched/spawn_order.h"

#define SURVEY_EVERY TIDE_MS(4)
#define PATIENCE TIDE_MS(10)
#define PATIENCE_FOR_A_SPLIT TIDE_MS(1)

/* The spawner that is longest overdue, or NULL. The times are hints, so races do no harm. */
static struct tide_spawner *find_overdue(struct tide_spawns *spawns, int lane, int64_t now)
{
	struct tide_spawner *found = NULL;
	int64_t earliest = now;

	for_each_spawner(spawner, spawns) {
		struct tide_spawn_queue *queue = &spawner->queues[lane];
		int64_t since = atomic_load(&queue->passed_over_since);
		int64_t due = since + PATIENCE + PATIENCE_FOR_A_SPLIT * atomic_load(&queue->splits);

		if (!tide_spawner_count(spawner, lane))
			continue;
		if (!since) {
			atomic_store(&queue->passed_over_since, now);
		} else if (due <= earliest) {
			earliest = due;
			found = spawner;
		}
	}
	return found;
}

static struct tide_job *take_in_turn(struct tide_spawns *spawns, struct tide_spawner *own,
				     struct tide_spawn_turn *turn, int lane)
{
	size_t own_count = tide_spawner_count(own, lane);
	int64_t now = tide_coarse_now();
	struct tide_spawner *overdue;
	struct tide_job *job;

	if (turn->of && own_count > turn->own_count) {
		if (own_count > turn->most_own)
			atomic_fetch_add(&turn->of->queues[lane].splits, 1);
		turn->most_own = tide_most(turn->most_own, own_count);
		turn->of = NULL;
	}
	if (!own_count)
		turn->most_own = 0;
	if (now >= turn->next_survey) {
		turn->next_survey = now + SURVEY_EVERY;
		overdue = find_overdue(spawns, lane, now);
		if (overdue) {
			atomic_store(&overdue->queues[lane].passed_over_since, now);
			turn->of = overdue;
			turn->own_count = own_count;
		}
	}
	job = turn->of ? tide_spawns_pop(spawns, turn->of, lane, false) : NULL;
	if (!job || !tide_spawner_count(turn->of, lane))
		turn->of = NULL;
	return job;
}

struct tide_job *tide_spawns_next(struct tide_spawns *spawns, struct tide_own_spawns *own,
				  struct tide_spawn_turn *turn, int lane, bool shared_first)
{
	struct tide_spawner *victim;
	struct tide_job *job = NULL;

	if (!(own->is_engaged && tide_spawner_count(own->spawner, lane)) &&
	    !tide_spawns_find(spawns, own->spawner, lane))
		return NULL;
	tide_spawns_engage(spawns, own);
	if (shared_first)
		job = tide_spawns_pop(spawns, &spawns->shared, lane, false);
	if (!job)
		job = take_in_turn(spawns, own->spawner, turn, lane);
	if (!job)
		job = tide_spawns_pop(spawns, own->spawner, lane, true);
	if (!job)
		job = tide_spawns_steal(spawns, own, &spawns->shared, lane);
	while (!job && (victim = tide_spawns_find(spawns, own->spawner, lane)))
		job = tide_spawns_steal(spawns, own, victim, lane);
	return job;
}
