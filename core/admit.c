/* SPDX-License-Identifier: MIT */
#include "admit.h"

#include "crew.h"

int tide_admit_staff(struct tide_pool *pool)
{
	int err;

	if (tide_gate_recount(&pool->channel.gate) <= atomic_load(&pool->enough_for))
		return 0;

	tide_lock(&pool->lock);
	err = tide_crew_staff(pool, 0);
	if (pool->crew.threads)
		err = 0;
	tide_unlock(&pool->lock);
	return err;
}

void tide_admit_refund(struct tide_pool *pool)
{
	tide_count(&pool->counts.refunded);
	tide_gate_leave(&pool->channel.gate);
	tide_crew_settle(pool);
}
