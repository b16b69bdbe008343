/* SPDX-License-Identifier: MIT */
/* The fixture's pool, driven by steps. Its tasks run until a step finishes them. */
#ifndef TEST_SUBJECT_H
#define TEST_SUBJECT_H

#include "fixture.h"
#include "model.h"

/* The main thread's. A submit on another thread has its task's fields until it is joined. */
struct subject {
	struct tide_group *group;
	struct subject_task {
		struct subject *subject;
		enum task_kind kind;
		struct job job;
		struct tide_future *future;
		struct call submitter;
		int result; /* of its submit, or STILL_BLOCKED */
	} tasks[STEPS_MAX];
};

/* tide_future_cancel(), unless a fault is planted. */
extern int (*subject_cancel)(struct tide_future *future);

struct subject *subject_open(const struct tide_config *settings);

/* Make the call, and wait until all threads sleep. New settings are taken from @settings. */
int subject_apply(struct subject *subject, const struct step *step, unsigned int task,
		  const struct tide_config *settings);

/* Finish every task and free the pool. False if it does not terminate; it is then leaked. */
bool subject_close(struct subject *subject);

#endif
