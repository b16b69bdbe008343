/* SPDX-License-Identifier: MIT */
/* What becomes of a task that finds the pool full. */
#ifndef TIDE_OVERFLOW_H
#define TIDE_OVERFLOW_H

#include "pool/pool.h"

/* The rest of a submit, after the gate has said -EAGAIN. */
int tide_overflow(struct tide_pool *pool, const struct tide_request *request);

#endif
