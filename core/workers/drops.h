/* SPDX-License-Identifier: MIT */
/*
 * Jobs that a thread has claimed, with their places, and has yet to drop. A callback may wait for one
 * of them, as a coroutine does that unwinds, or for a thread that does. So once their thread waits,
 * they are on offer: whoever waits for one drops it.
 */
#ifndef TIDE_DROPS_H
#define TIDE_DROPS_H

#include "workers/runner.h"

struct tide_drops {
	/* Under the runner's offers_lock, once they have begun. */
	struct tide_list jobs;
	struct tide_list *hint; /* where a search of them begins */
	struct tide_list link;
	bool is_offered; /* only their thread writes it */

	struct tide_drops *outer;   /* their thread's */
	struct tide_runner *runner; /* constant */
	enum tide_outcome why;	    /* constant */
};

void tide_drops_init(struct tide_drops *drops, struct tide_runner *runner, enum tide_outcome why);

/* After filling the list, or the callback of one would hold up the keys of the others. */
void tide_drops_set_aside(struct tide_drops *drops);

/* One more, from any thread. It is dropped by this finish or the next. */
void tide_drops_add(struct tide_drops *drops, struct tide_job *job);

/* Begin before any of the program's code is called. The finish drops all. These pairs nest. */
void tide_drops_begin(struct tide_drops *drops);
void tide_drops_finish(struct tide_drops *drops);

/* Before a wait: offer this thread's. True if any thread has some on offer. */
bool tide_drops_offer(void);

/* Drop @job, or else a member of @group, if it is on offer. False if not. */
bool tide_drops_take_over(struct tide_runner *runner, const struct tide_job *job,
			  const struct tide_group *group);

#endif
