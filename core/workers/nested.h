/* SPDX-License-Identifier: MIT */
/* Running a task inside a wait for it, on the waiter's stack. */
#ifndef TIDE_NESTED_H
#define TIDE_NESTED_H

#include "sched/dependencies.h"
#include "workers/runner.h"

/*
 * @worker is this thread's, or NULL if the waiter runs inside its submit. @item is as for
 * tide_runner_take_awaited(). If the task ends the thread, this does not return.
 */
void tide_run_nested(struct tide_runner *runner, struct tide_worker *worker, struct tide_item item);

/*
 * The short way for a worker's wait: run the awaited job if the worker has it queued, or its newest
 * spawns for as long as they are members of the awaited group. False if there was none.
 */
bool tide_run_own_spawns(struct tide_worker *worker, const struct tide_awaited *awaited);

/* Run the group's ready members, for as long as none is parked and no spawn could be missed. */
void tide_run_ready_members(struct tide_worker *worker, struct tide_group *group, uint64_t round);

#endif
