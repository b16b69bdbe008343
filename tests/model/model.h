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
	PHASE_QUEUED,
	PHASE_RUNNING,
	PHASE_ENDED
};

struct model_task {
	enum task_kind kind;
	enum phase phase;
	int result;		   /* of its submit */
	enum tide_outcome outcome; /* once it has ended */
	bool told_to_stop;
};

struct model {
	struct tide_config config;
	struct tide_stats stats;
	unsigned int trim_to; /* what a trim that waits for busy workers comes down to */
	bool abandoning;

	unsigned int task_count;
	struct model_task tasks[STEPS_MAX]; /* by the order of submits */
	unsigned int admitted[STEPS_MAX];   /* those that were queued, by the order of admission */
	unsigned int admitted_count;
};

/* What a step comes to. */
struct prediction {
	bool skipped; /* it names no task, or the promises allow more than one result */
	unsigned int task;
	int result;
};

void model_init(struct model *model);
struct prediction model_apply(struct model *model, const struct step *step);

bool model_has_future(const struct model_task *task);
bool model_is_held(const struct model_task *task);

#endif
