/* SPDX-License-Identifier: MIT */
/* What becomes of a submit that finds the pool full. */
#ifndef TIDE_OVERFLOW_H
#define TIDE_OVERFLOW_H

#include "pool/pool.h"

/* The rest of a submit, after the gate has said -EAGAIN. */
int tide_overflow(struct tide_pool *pool, const struct tide_request *request,
		  const struct tide_need *need);

/* The same for a batch, which can only wait or be refused. With 0 the caller holds its places. */
int tide_overflow_batch(struct tide_pool *pool, const struct tide_task *tasks,
			const struct tide_need *need, int64_t submit_timeout);

#endif
