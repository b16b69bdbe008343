/* SPDX-License-Identifier: MIT */
/*
 * Which spawn of one priority a worker takes next: its own newest, so that a tree needs memory for
 * its depth and not its breadth; or else the oldest of another's, which is the largest.
 *
 * That could bury a spawn for good, so a queue whose oldest has been passed over for some
 * milliseconds gets a turn. The turn goes on, oldest first, until a task spawns more than one. Such
 * a split opens another part of a tree. If the queue is then longer than ever, turns are costing
 * memory, and the next is put further off.
 */
#ifndef TIDE_SPAWN_ORDER_H
#define TIDE_SPAWN_ORDER_H

#include "sched/spawns.h"

/* One worker's, for one priority. It starts zeroed. */
struct tide_spawn_turn {
	int64_t next_survey;
	struct tide_spawner *of; /* whose turn it is, if anyone's */
	size_t own_count;	 /* when that began */
	size_t most_own;	 /* at a split, since it last had none */
};

/* As tide_spawns_pop(). With @shared_first, spawns from elsewhere come before the worker's own. */
struct tide_job *tide_spawns_next(struct tide_spawns *spawns, struct tide_own_spawns *own,
				  struct tide_spawn_turn *turn, int lane, bool shared_first);

#endif
