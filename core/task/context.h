/* SPDX-License-Identifier: MIT */
/*
 * What the calling thread is doing for a pool: being its worker, or running one of its tasks or
 * hooks. Contexts nest, since each of those may submit to a pool that runs the task in the caller.
 */
#ifndef TIDE_CONTEXT_H
#define TIDE_CONTEXT_H

#include "task/job.h"

struct tide_worker;

/* Only its own thread touches it. */
struct tide_context {
	struct tide_context *outer;
	struct tide_owner *owner;
	struct tide_worker *worker; /* in a worker's outermost context, whose tasks hold places */
	void *worker_data;	    /* likewise */
	struct tide_item running;   /* fn is NULL outside a task */
	struct tide_job *job;	    /* of the task that is running or ending, if it has one */
	bool dropping;		    /* it is there to end a task that did not run */
};

void tide_context_enter(struct tide_context *context, struct tide_owner *owner);
void tide_context_exit(struct tide_context *context);

/* Whether any of this thread's contexts is of that pool, job or group. */
bool tide_inside_pool(const struct tide_owner *owner);
bool tide_inside_job(const struct tide_job *job);
bool tide_inside_group(const struct tide_group *group);

/* Whether any is dropping a task of that pool, or with NULL of any pool. */
bool tide_inside_drop(const struct tide_owner *owner);

#endif
