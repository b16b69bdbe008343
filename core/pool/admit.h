/* SPDX-License-Identifier: MIT */
/* From a place to a queued task. */
#ifndef TIDE_ADMIT_H
#define TIDE_ADMIT_H

#include "pool/request.h"

/* Start the workers that the tasks held call for. Fails only if the pool is left with none. */
int tide_admit_staff(struct tide_pool *pool);

/* Give back the place of a submit that has failed. */
void tide_admit_refund(struct tide_pool *pool);

/* tide_admit(), for a request that is yet to become an item. */
int tide_admit_request(struct tide_pool *pool, const struct tide_request *request);

/* The push comes last, since it cannot be undone. After a failure the place is given back. */
static inline int tide_admit(struct tide_pool *pool, struct tide_item item)
{
	/* Follows the entry to the gate; pairs with can_spare_one(). */
	size_t enough_for = atomic_load(&pool->enough_for);
	int err = 0;

	if (tide_unlikely(enough_for != SIZE_MAX &&
			  tide_gate_held_at_most(&pool->channel.gate) > enough_for))
		err = tide_admit_staff(pool);
	if (tide_likely(!err))
		err = tide_channel_push(&pool->channel, item);
	if (tide_unlikely(err))
		tide_admit_refund(pool);
	return err;
}

#endif
