/* SPDX-License-Identifier: MIT */
/*
 * A wait for a future, a group or a run of a work item.
 *
 * A worker that waits for ever runs the ready tasks that its wait depends on, and sleeps only
 * when there are none, so it never needs another worker to come free. So does a task that runs
 * inside its submit. Other threads just sleep.
 */
#ifndef TIDE_TASK_WAIT_H
#define TIDE_TASK_WAIT_H

#include "pool/pool.h"

/* Each returns 0, -ETIMEDOUT or -EDEADLK. The caller keeps what it waits for alive. */
int tide_await_job(struct tide_job *job, int64_t timeout);
int tide_await_group(struct tide_group *group, uint64_t round, int64_t timeout);

/* For the run that is pending now, or else running. The caller keeps the pool alive too. */
int tide_await_work(struct tide_work *work, int64_t timeout);

#endif
