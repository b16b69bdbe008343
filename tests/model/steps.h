/* SPDX-License-Identifier: MIT */
/* Sequences of calls. Any sequence is meaningful, so steps can be removed from one at will. */
#ifndef TEST_STEPS_H
#define TEST_STEPS_H

#include <tidepool.h>

#include "harness.h"

#define STEPS_MAX 60
#define STEP_ARGS 4
#define BATCH_MAX 3
#define TASKS_MAX (STEPS_MAX * BATCH_MAX)

/* There is a work item of each priority. */
#define ITEMS 3

/* The argument of STEP_RESIZE that stands for TIDE_UNBOUNDED. */
#define CAPACITY_UNBOUNDED 5

/* Steps that name a task count among those that qualify, oldest first and round again. */
enum step_kind {
	STEP_SUBMIT,	    /* an enum task_kind */
	STEP_FINISH,	    /* which running task */
	STEP_CANCEL_QUEUED, /* which queued task with a future */
	STEP_CANCEL_ANY,    /* which task with a future */
	STEP_RESIZE,	    /* core_threads, max_threads, queue_capacity */
	STEP_OVERFLOW,	    /* an enum tide_overflow */
	STEP_GROWTH,	    /* an enum tide_growth */
	STEP_KEEP_ALIVE,    /* 0: none; 1: for ever */
	STEP_CORE_TIMEOUT,  /* a bool */
	STEP_PRESTART,
	STEP_TRIM,
	STEP_SHUTDOWN, /* an enum tide_shutdown */

	/* Plain sequences have none of these. The first three go on with a task's traits. */
	STEP_SCHEDULE,	    /* an enum task_kind */
	STEP_BATCH,	    /* how many tasks, less one */
	STEP_SUBMIT_INSIDE, /* which running task submits */
	STEP_RESERVE,	    /* high_reserve */
	STEP_PAUSE,	    /* a bool */
	STEP_ENTER,	    /* these three act on the stage */
	STEP_LEAVE,
	STEP_CANCEL_STAGE,
	STEP_WORK_QUEUE, /* these five name an item, which is made at its first use */
	STEP_WORK_ARM,
	STEP_WORK_FLUSH,
	STEP_WORK_CANCEL,
	STEP_WORK_FINISH,
	STEP_QUIESCE,
	STEP_KINDS
};

/* All but the bare have a done callback and a group, and all before it have a future. */
enum task_kind {
	TASK_TRACKED,
	TASK_NOWAIT,   /* with a submit_timeout of TIDE_NOWAIT */
	TASK_EXPIRING, /* too late as soon as it is admitted */
	TASK_BARE,
	TASK_BATCHED
};

/* The stage is a second group. */
enum tie {
	TIE_NONE,
	TIE_MEMBER,   /* it joins the stage, in place of the group of all others */
	TIE_FOLLOWER, /* it comes after the stage */
	TIE_DELAYED,  /* for longer than any sequence takes */
	TIES
};

struct traits {
	enum task_kind kind;
	enum tide_priority priority;
	unsigned int key, key_limit;
	enum tie tie;
};

struct step {
	enum step_kind kind;
	unsigned int args[STEP_ARGS];
};

struct sequence {
	unsigned int length;
	struct step steps[STEPS_MAX];
};

void sequence_generate(struct sequence *sequence, bool plain, uint64_t *random);
void sequence_print(const struct sequence *sequence);

/* The queue_capacity that a STEP_RESIZE asks for. */
size_t step_capacity(const struct step *step);

/* How many tasks a step submits, and what each is like. */
unsigned int step_task_count(const struct step *step);
struct traits step_traits(const struct step *step, unsigned int index);

enum tide_priority item_priority(unsigned int item);

#endif
