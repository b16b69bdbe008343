/* SPDX-License-Identifier: MIT */
/* The pool's promises as a sequential program: where each call leaves a pool, once it is at rest. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include <tidepool.h>

#include "steps.h"

/* The result of a submit that has not returned. */
#define STILL_BLOCKED 1

/* What the on_overflow hook returns. */
#define HOOK_RESULT (-ENOSPC)

enum phase {
	PHASE_REFUSED,
	PHASE_BLOCKED,
	PHASE_PARKED,
	PHASE_READY,
	PHASE_RUNNING,
	PHASE_ENDED
};

/* How a task or an item came to be taken. Steps are counted from 1. */
struct claim {
	enum tide_priority priority;
	unsigned int ready_in, taken_in; /* steps */
	unsigned int rank; /* rises among those that were ready as they were submitted; else 0 */
};

struct model_item {
	struct claim claim;
	bool armed, pending, running;
	bool told_to_stop; /* the latest run */
	unsigned int runs;
};

struct model_task {
	struct traits traits;
	struct claim claim;
	bool awaits_stage;
	enum phase phase;
	int result;		   /* of its submit */
	enum tide_outcome outcome; /* once it has ended */
	bool told_to_stop;
	bool cancelled_with_stage;
};

struct model {
	struct tide_config config;
	struct tide_stats stats;
	unsigned int trim_to; /* what a trim that waits for busy workers comes down to */
	bool draining, abandoning;

	unsigned int step;
	bool finishing; /* this step ends a task on its worker */
	bool ambiguous; /* the promises allow this step more than one result */

	unsigned int enters;
	uint64_t stage_dropped;
	struct model_item items[ITEMS];

	unsigned int task_count;
	struct model_task tasks[TASKS_MAX]; /* by the order of submits */
	unsigned int admitted[TASKS_MAX];   /* those that were queued, by the order of admission */
	unsigned int admitted_count;
};

/* What a step comes to. */
struct prediction {
	bool skipped;		/* it names no task, or the promises allow more than one result */
	unsigned int task;	/* the one that it acts on, or the first that it submits */
	unsigned int submitter; /* the task that makes a STEP_SUBMIT_INSIDE */
	int result;
};

void model_init(struct model *model);
struct prediction model_apply(struct model *model, const struct step *step);

bool model_has_future(const struct model_task *task);
bool model_is_held(const struct model_task *task);
bool model_is_idle(const struct model *model);
bool model_stage_is_empty(const struct model *model);

/* Tasks and items. */
unsigned int model_running(const struct model *model);

#endif
