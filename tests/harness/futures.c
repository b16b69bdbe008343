/* SPDX-License-Identifier: MIT */
#include "futures.h"

struct tide_future *future_of(struct tide_task task)
{
	struct tide_future *future = NULL;

	CHECK_OK(tide_submit_task(pool, &task, &future));
	CHECK(future != NULL);
	return future;
}

struct tide_task held_task_for(struct job *job)
{
	struct tide_task task = task_for(job);

	task.fn = hold;
	return task;
}

int take_outcome(void *future)
{
	enum tide_outcome outcome;

	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, &outcome));
	tide_future_release(future);
	return (int)outcome;
}
