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
	RAN_DELAYED,
	RAN_KEYED,
	RAN_AFTER,
	RAN_FOR_TENANT,
	BATCH_ACCEPTED,
	BATCH_REFUSED,
	DISPATCHED,
	STOP_CALLED,
	JOINED_QUIESCE,
	PAUSED,
	WORK_RAN,
	WORK_WAS_PENDING,
	WORK_FLUSHED,
	WORK_OUTRAN_CANCEL,
	WORK_TOO_LATE,
	PIECE_HELPED,
	PIECE_SUBMITTED,
	RAN_ON_WAITER,
	RAN_ON_ACTOR,
	RAN_FOR_PIECE,
	RAN_ON_FLUSHER,
	OUTSIDER_SUBMITTED,
	SUBTASK_RAN_INLINE,
	SUBTASK_DISCARDED,
	SUBTASK_REFUSED,
	OUTLASTED_WAITS,
	MET_LOCK,
	BLOCKED,
	PATHS
};

extern struct path pool_paths[PATHS + 1];

/* A pool takes other paths once it has used one of these, so each round has its own choice. */
enum feature {
	DELAYS,
	KEYS,
	PRIORITIES,
	TENANTS,
	STAGES, /* after, and entering and cancelling groups */
	BATCHES,
	INBOX,
	WORK,
	PAUSES,
	ON_TIME,
	ON_STOP,
	PIECES,
	SUBTASKS,
	HOGS, /* tasks that keep their worker until others' waits have ended */
	REGIONS,
	SPIN,
	FEATURES
};

/* Set before the actors start. */
extern struct plan {
	int64_t began;
	unsigned int steps;
	bool serial;  /* one worker at most, so that the order shows */
	bool lasting; /* the pool is not shut down, and serves the next round too */
	bool flaky_hooks;
	bool scarce;  /* allocations and thread creations fail now and then */
	bool flooded; /* it has timing on and no limit, for submit_a_flood() */
	bool uses[FEATURES];
	struct tide_group *group;
	struct tide_group *stage; /* tasks come after it */
	struct tide_inbox *inbox;
} plan;

/* Each is set before the call that it tells of. Relaxed. */
extern struct omens {
	_Atomic uint64_t quiesce;
	_Atomic uint64_t closure; /* a drain or an abandon */
} omens;

static inline bool may_be_shut_down(void)
{
	return peek(&omens.quiesce) || peek(&omens.closure);
}

/* Counts the actors that will make no more calls on the pool itself. */
extern struct latch done_with_pool;

/* recipe.c */

/* Tasks share the keys from 1 up to this. Every task that has the first has a limit of 1. */
#define SHARED_KEYS 3
#define SOLE_KEY 1

/* Tasks share the tenants from 1 up to this. Any other has just one task, and its heirs. */
#define SHARED_TENANTS 3

extern const char task_label[];

/* A task of task_main() with any of the round's features, of which the ticket takes note. */
struct tide_task roll_task(struct ticket *ticket);

/* The same, impatient, and with no key and no group, which could close a cycle. */
struct tide_task roll_unrelated_task(struct ticket *ticket);

/* tasks.c */

/* NULL once the round has used all of them. */
struct ticket *issue(unsigned int actor, bool nested);

/* Whether a ticket's task was accepted, given what its submit returned. */
bool was_accepted(struct ticket *ticket, int error);

/* These take a ticket whose future the caller has. */
void cancel_task(struct ticket *ticket);
void await_task(struct ticket *ticket, int64_t timeout);

/* The task of every submit, taking a ticket. */
void task_main(void *arg);
void task_done(void *arg, enum tide_outcome outcome);
void submit(unsigned int actor);
void submit_nested(void);
void submit_a_batch(unsigned int actor);

/* A submit that is sure to return, whatever the caller is holding up. */
void submit_impatiently(unsigned int actor);

/* Enter a group, submit tasks that come after it, and leave. */
void hold_tasks_back(unsigned int actor);
void cancel_a_group(void);

/* In a task: dawdle with a tide_on_stop() that counts in *@calls. Says if it has to be called. */
bool dawdle_stoppably(unsigned int *calls);

/* Submit enough to make the storage grow, and cancel enough of it to have it swept. */
void submit_and_cancel_a_burst(unsigned int actor, struct latch *submitted);

/* Submit enough plain, timed tasks to use up a block of any storage. */
void submit_a_flood(unsigned int actor);

/* Cancel or wait for the task of some future that a submit has left. */
void use_a_future(void);

/* With no actor left: release those futures, and forget the order of the tasks. */
void clear_tasks(void);

/* pieces.c */

/* One call. */
struct node;

/* Run a tree of loops and forks, whose pieces may block, submit and wait. */
void make_a_parallel_call(bool in_task);

/* Whether @node is @outer or nests in it. Everything is inside NULL. */
bool is_inside(const struct node *node, const struct node *outer);

/* subtasks.c */

/* What a thread is waiting for. Each task and each run of an item starts with nothing. */
extern _Thread_local struct wait {
	const void *awaited;	 /* a family of subtasks, or an item */
	const struct node *call; /* the innermost that it is making */
	bool runs_nothing;
} waiting;

/*
 * In a task, or in a piece of @call: submit some tasks, which may hold each other back, and wait for
 * them.
 */
void wait_for_subtasks(const struct node *call, bool in_task);

/*
 * Check that if a task or an item starts inside a wait, then the waiter depends on it. These return
 * what to restore at its end.
 */
struct wait enter_task(const struct ticket *ticket);
struct wait enter_item(const void *item);

/* In a task that no other waits for: wait for subtasks or an item, or be in the way of such waits. */
void wait_or_hog(void);

/* Sleep in a blocking region, which is sometimes left for the task's end to close. */
void block_for_a_while(void);

/* items.c */

void work_main(void *arg);

/* Make the work items that the actors share, if the round has any. */
void items_open(void);

/* Queue, schedule, flush, cancel or release an item. Without @pool_exists, none is made. */
void use_an_item(unsigned int actor, bool pool_exists);

/* In a task that no item waits for. */
void flush_an_item(void);

/* With no actor using them: cancel every item, and wait for that. */
void items_cancel(void);

/* With no actor left and the pool at rest: release the items, and return how many runs they had. */
uint64_t items_close(void);

/* dispatcher.c */

/* Make plan.inbox and a thread that dispatches it, if the round has one. */
void dispatcher_start(void);

/* Tell of a task that was accepted with the inbox. */
void dispatcher_expect(void);

/* The done callback of such a task. */
void dispatched(void *arg, enum tide_outcome outcome);

/* Once every task has ended: wait for the callbacks, and destroy the inbox. */
void dispatcher_stop(void);

/* usage.c */

void read_labels(void);
void read_tenants(void);
void take_a_dump(void);

/* With every task ended: no tenant holds a place. */
void check_tenants_at_rest(void);

/* control.c */

struct tide_config roll_config(void);
void reconfigure(void);
void make_a_rare_call(void);
void shut_down(void);
void set_paused(bool paused);

/* Pause the pool, submit to it and resume it. */
void pause_for_a_while(unsigned int actor);

/* In a task: check that no tide_pool_wait_paused() has said that none is running. */
void check_not_paused(void);

/* Those whose start hook has succeeded, and whose stop hook has not returned. */
extern _Atomic uint64_t live_workers;

#endif
