/* SPDX-License-Identifier: MIT */
/*
 * The ready tasks that a wait depends on: those that it is for, and those that hold these back by
 * a key or an after, however indirectly. A waiter may run them, and no others. If one of these
 * needs a lock that the waiter holds, the wait could not have ended anyway, unless that task only had
 * to start, as under a key_limit above 1.
 *
 * The wait watches each group and key that it meets on the way. So it visits each task once, and
 * hears of the ones that become ready later.
 */
#ifndef TIDE_DEPENDENCIES_H
#define TIDE_DEPENDENCIES_H

#include "sched/parking.h"

/* So many need no memory: enough for a group, a key of its members, and a group before those. */
#define TIDE_DEPENDENCIES_AT_HAND 3

/* What a wait is for: one job, or the members of a group. The waiter keeps it alive. */
struct tide_awaited {
	struct tide_job *job;
	struct tide_group *group;
	uint64_t round; /* of the group */
};

/* A group or a key, either of which it keeps alive. The waiter's, but for the watch. */
struct tide_dependency {
	struct tide_watch watch;
	struct tide_key *key;
	struct tide_group *group;
	uint64_t round; /* of the group: later ones do not matter */
	uint64_t
		serial; /* of the group's last parked member seen; of the key's last job that matters */
	size_t step; /* how many of the group's oldest parked members to see next; 0 once all have been */
};

/* The waiter's, but for the watcher. */
struct tide_dependencies {
	struct tide_watcher watcher;
	struct tide_awaited awaited; /* constant */
	struct tide_parking *parking;
	struct tide_owner *owner;
	bool has_begun, lacks_memory;
	struct tide_dependency
		at_hand[TIDE_DEPENDENCIES_AT_HAND]; /* unused if they have no watcher */
};

/* Only the tasks of one pool are followed. It alerts the future or the group when there is news. */
void tide_dependencies_init(struct tide_dependencies *all, struct tide_awaited awaited,
			    struct tide_parking *parking, struct tide_owner *owner);

/*
 * Find a job that was ready a moment ago, and put it in *@job with a reference, or else NULL. With no
 * @job, it only checks. Returns 0; -EDEADLK if the wait needs a key that this thread holds; or
 * -ENOMEM if it has found none but could not look everywhere, so that no alert may come.
 */
int tide_dependencies_next(struct tide_dependencies *all, struct tide_job **job);

void tide_dependencies_forget(struct tide_dependencies *all);

#endif
