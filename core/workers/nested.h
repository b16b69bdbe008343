/* SPDX-License-Identifier: MIT */
/* Running a task inside a wait for it, on the waiter's stack. */
#ifndef TIDE_NESTED_H
#define TIDE_NESTED_H

#include "workers/runner.h"

/*
 * @worker is this thread's, or NULL if the waiter runs inside its submit. @item is as for
 * tide_runner_take_awaited(). If the task ends the thread, this does not return.
 */
void tide_run_nested(struct tide_runner *runner, struct tide_worker *worker, struct tide_item item);

#endif
