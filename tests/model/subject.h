/* SPDX-License-Identifier: MIT */
/* The fixture's pool, driven by steps. Its tasks run until a step finishes them. */
#ifndef TEST_SUBJECT_H
#define TEST_SUBJECT_H

#include "fixture.h"
#include "model.h"

/* The main thread's. A submit on another thread has its task's fields until it is joined. */
struct subject {
	struct tide_group *group, *stage;
	struct subject_task {
		struct job job; /* first, so that the task's argument leads to the rest */
		struct subject *subject;
		struct traits traits;
		struct tide_future *future;
		struct call submitter;
		int result;		     /* of its submit, or STILL_BLOCKED */
		struct subject_task *errand; /* what it is to submit with its next permit */
		struct latch errands_done;
	} tasks[TASKS_MAX];
	struct subject_item {
		struct tide_work *work;
		struct job job;
	} items[ITEMS];
};

/* tide_future_cancel(), unless a fault is planted. */
extern int (*subject_cancel)(struct tide_future *future);

struct subject *subject_open(const struct tide_config *settings);

/* Make the call, and wait until all threads sleep. New settings are taken from @settings. */
int subject_apply(struct subject *subject, const struct step *step, const struct prediction *names,
		  const struct tide_config *settings);

/* Finish every task and free the pool. False if it does not terminate; it is then leaked. */
bool subject_close(struct subject *subject);

#endif
