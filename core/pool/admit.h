/* SPDX-License-Identifier: MIT */
/* From a place to a queued task. Each of these is its submit's last access to the pool. */
#ifndef TIDE_ADMIT_H
#define TIDE_ADMIT_H

#include "pool/pool.h"
#include "workers/start.h"

/* Give back the place of a submit that has failed with @err, and return that. */
int tide_admit_fail(struct tide_pool *pool, int err);

/* As tide_admit(), for a request that is yet to become an item. */
int tide_admit_request(struct tide_pool *pool, const struct tide_request *request);

/* The push comes last, since it cannot be undone. */
static inline int tide_admit_enqueue(struct tide_pool *pool, struct tide_item item)
{
	int err = tide_workers_provide(&pool->workers);

	return tide_unlikely(err) ? err : tide_scheduler_push(&pool->scheduler, item);
}

static inline int tide_admit(struct tide_pool *pool, struct tide_item item)
{
	int err = tide_admit_enqueue(pool, item);

	if (tide_unlikely(err))
		return tide_admit_fail(pool, err);
	tide_workers_sign_off(&pool->workers);
	return 0;
}

#endif
