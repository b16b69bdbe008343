/* SPDX-License-Identifier: MIT */
/* The fixture's shorthand for futures. */
#ifndef TEST_FUTURES_H
#define TEST_FUTURES_H

#include "fixture.h"

struct tide_future *future_of(struct tide_task task);

/* task_for(), with hold() in place of run(). */
struct tide_task held_task_for(struct job *job);

/* Wait for a future, release it, and return its outcome. Suits call_start() too. */
int take_outcome(void *future);

#endif
