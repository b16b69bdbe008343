/* SPDX-License-Identifier: MIT */
/* What the parts of the pool's torture share: a round's plan, and the moves of its actors. */
#ifndef TEST_PLAY_H
#define TEST_PLAY_H

#include "ledger.h"
#include "torture.h"

#define ACTORS 4
#define THREADS_MAX 6

enum {
	REFUSED = OUTCOMES,
	TIMED_OUT,
	WOULD_DEADLOCK,
	TOO_LATE,
	HANDED_OVER,
	RAN_INLINE,
	CANCELLED_RUNNING,
	CANCELLED_IN_DESTROY,
	WORKER_EXITED,
	HOOK_FAILED,
	NO_MEMORY,
	TOLD_TO_STOP,
	SEEN_RUNNING,
	PATHS
};

extern struct path pool_paths[PATHS + 1];

/* Set before the actors start. */
extern struct plan {
	int64_t began;
	unsigned int steps;
	bool serial;  /* one worker at most, so that the order shows */
	bool lasting; /* the pool is not shut down, and serves the next round too */
	bool flaky_hooks;
	bool scarce; /* allocations and thread creations fail now and then */
	struct tide_group *group;
} plan;

/* Counts the actors that will make no more calls on the pool itself. */
extern struct latch done_with_pool;

/* tasks.c */

/* The task of every submit, taking a ticket. */
void task_main(void *arg);
void submit(unsigned int actor);

/* Submit enough to make the storage grow, and cancel enough of it to have it swept. */
void submit_and_cancel_a_burst(unsigned int actor);

/* Cancel or wait for the task of some future that a submit has left. */
void use_a_future(void);

/* With no actor left: release those futures, and forget the order of the tasks. */
void clear_tasks(void);

/* control.c */

struct tide_config roll_config(void);
void reconfigure(void);
void make_a_rare_call(void);
void shut_down(void);

/* Those whose start hook has succeeded, and whose stop hook has not returned. */
extern _Atomic uint64_t live_workers;

#endif
