/* SPDX-License-Identifier: MIT */
/* The pool's side of a future. */
#ifndef TIDE_FUTURE_H
#define TIDE_FUTURE_H

#include "task/job.h"

/* Publish the outcome, and wake whoever waits for it. The caller holds a reference. */
void tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome);

/* What every public call checks first. */
int tide_future_check(struct tide_future *future);

#endif
