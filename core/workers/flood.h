/* SPDX-License-Identifier: MIT */
/*
 * Telling a flood: tasks so short that the cache lines which cross cores are their whole cost. It is
 * judged by the time that a task takes one worker, so it does not depend on how many there are.
 *
 * A worker that keeps up with its producer takes each line from under it, and both slow down
 * several times. So in a flood it lets tasks pile up for a moment, and takes them in a run.
 */
#ifndef TIDE_FLOOD_H
#define TIDE_FLOOD_H

#include "workers/demand.h"

/* Its worker's. It starts zeroed. */
struct tide_pace {
	size_t run;		 /* how many tasks it was to take before it asks again */
	int64_t since;		 /* when it was told that */
	bool is_flood;		 /* the run before that was one */
	size_t run_in_vain;	 /* the next run, if a pause brings no tasks */
	uint64_t others_ended;	 /* tasks, by other workers, */
	int64_t others_ended_at; /* as of this time */
};

/* After a run of tasks, or with none taken yet: pause if that pays. Returns the next run. */
size_t tide_pace_next_run(struct tide_pace *pace, struct tide_demand *demand,
			  const _Atomic int64_t *spin);

/* For a worker that has @completed so many: have the @others been in a flood since it last asked? */
bool tide_pace_others_have_flood(struct tide_pace *pace, struct tide_demand *demand,
				 uint64_t completed, size_t others);

#endif
