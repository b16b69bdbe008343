/* SPDX-License-Identifier: MIT */
#include "pool/admit.h"

#include "workers/workers.h"

int tide_admit_staff(struct tide_pool *pool)
{
	size_t held = tide_gate_recount(&pool->channel.gate);
	int err;

	/* The count may be too low, but the caller's own place is certain. */
	if ((held ? held : 1) <= atomic_load(&pool->enough_for))
		return 0;

	tide_lock(&pool->lock);
	err = tide_crew_staff(pool, 1);
	if (pool->crew.threads)
		err = 0;
	tide_unlock(&pool->lock);
	return err;
}

void tide_admit_refund(struct tide_pool *pool)
{
	tide_count(&pool->counts.refunded);
	tide_gate_leave(&pool->channel.gate);
	/* A submit that counted our exit but not our entry has left its staffing to us. */
	tide_lock(&pool->lock);
	tide_crew_staff(pool, 0);
	tide_unlock(&pool->lock);
	tide_crew_settle(pool);
}

int tide_admit_request(struct tide_pool *pool, const struct tide_request *request)
{
	struct tide_item item;
	int err = tide_request_accept(pool, request, TIDE_QUEUED, &item);

	if (err) {
		tide_admit_refund(pool);
		return err;
	}
	err = tide_admit(pool, item);
	if (err)
		tide_request_withdraw(pool, request, item);
	return err;
}
