/* SPDX-License-Identifier: MIT */
/* The fixture's shorthand for splitting a job, by pieces or by subtasks. */
#ifndef TEST_PARALLEL_H
#define TEST_PARALLEL_H

#include "futures.h"

enum way {
	BY_FORKS,
	BY_LOOPS,
	BY_FUTURES,
	BY_GROUPS,
	BY_KEYS,   /* the wait is for a subtask that its sibling holds back by a key */
	BY_STAGES, /* likewise, by an after */
	BY_TURNS,  /* each level of a recursion in another of those ways */
	WAYS,
	BY_FLUSH /* only for subtask_of(): a work item stands in for the task */
};

/* How the calls below split a job. Set it while none of them is in progress. */
extern enum way way;

#define TEST_IN_WAY(name, suffix, way_) \
	TEST(name##suffix)              \
	{                               \
		way = way_;             \
		name();                 \
	}

/* Define a case for forks, and one for loops. */
#define TEST_PIECES(name)                     \
	static void name(void);               \
	TEST_IN_WAY(name, _by_fork, BY_FORKS) \
	TEST_IN_WAY(name, _by_loop, BY_LOOPS) \
	static void name(void)

/* Define a case for futures, and one for groups. */
#define TEST_WAITS(name)                          \
	static void name(void);                   \
	TEST_IN_WAY(name, _by_future, BY_FUTURES) \
	TEST_IN_WAY(name, _by_group, BY_GROUPS)   \
	static void name(void)

/* The same, and one for a flush. */
#define TEST_WAITS_AND_FLUSH(name)             \
	static void name(void);                \
	TEST_IN_WAY(name, _by_flush, BY_FLUSH) \
	TEST_WAITS(name)

/* A task or a piece, and a done callback. */
void nothing(void *unused);
void ignore_outcome(void *unused, enum tide_outcome outcome);

/* Call @fn twice with @arg, as two pieces. */
void twice(tide_fn *fn, void *arg);

/* For call_start(): twice() of hold(). */
int hold_twice(void *job);

struct halves {
	tide_fn *on_caller;
	void *caller_arg;
	tide_fn *on_helper;
	void *helper_arg;
};

/* Run two pieces on two threads: neither goes on until a helper has come. Suits a task. */
void split(void *halves);

#define HALVES(...) (&(struct halves){ __VA_ARGS__ })

/* For call_start(). */
int call_split(void *halves);

/* Pieces of a loop, taking a job: run() or hold() once for each piece. */
void run_piece(void *job, size_t begin, size_t end);
void hold_piece(void *job, size_t begin, size_t end);

/* A task that has been submitted, with its future or its own group; or a queued work item. */
struct subtask {
	struct tide_future *future;
	struct tide_group *group;
	struct tide_work *work;
};

struct subtask subtask_of(struct tide_task task);
int subtask_wait(struct subtask *subtask, int64_t timeout);

/* These suit a task. Wait for a subtask and release it; the same, after submitting a task. */
void join(void *subtask);
void submit_and_join(void *task);

/*
 * A task that works out the Fibonacci number of *@n, an unsigned int, with a split at every call,
 * and checks it. A subtask that is refused or dropped is made up for by its parent, and counted.
 */
void check_fibonacci(void *n);
extern _Atomic uint64_t subtasks_made_up_for;

/* Wait until so many workers are blocked and every thread sleeps. */
void await_blocked(unsigned int workers);

/* What TIDE_AUTO stands for. No pool may be open. */
unsigned int usable_cpus(void);

#endif
