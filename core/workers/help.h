/* SPDX-License-Identifier: MIT */
/* An idle worker's help with loops and forks. */
#ifndef TIDE_HELP_H
#define TIDE_HELP_H

#include "workers/workers.h"

/*
 * Take a seat in a call that has something on offer, and run one fork's piece, or a loop's until a
 * task is ready. False if there was nothing. The worker keeps the seat until it gives it up.
 */
bool tide_worker_help(struct tide_worker *worker);

/* An offer may have counted on the seat, so the caller then looks for work, or passes that on. */
void tide_worker_leave_seat(struct tide_worker *worker);

#endif
