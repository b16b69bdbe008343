/* SPDX-License-Identifier: MIT */
/* Sequences of calls. Any sequence is meaningful, so steps can be removed from one at will. */
#ifndef TEST_STEPS_H
#define TEST_STEPS_H

#include "harness.h"

#define STEPS_MAX 60
#define STEP_ARGS 3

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
	STEP_KINDS
};

/* All but the last have a future, a done callback and a group. */
enum task_kind {
	TASK_TRACKED,
	TASK_NOWAIT,   /* with a submit_timeout of TIDE_NOWAIT */
	TASK_EXPIRING, /* too late as soon as it is admitted */
	TASK_BARE,
	TASK_KINDS
};

struct step {
	enum step_kind kind;
	unsigned int args[STEP_ARGS];
};

struct sequence {
	unsigned int length;
	struct step steps[STEPS_MAX];
};

void sequence_generate(struct sequence *sequence, uint64_t *random);
void sequence_print(const struct sequence *sequence);

/* The queue_capacity that a STEP_RESIZE asks for. */
size_t step_capacity(const struct step *step);

#endif
