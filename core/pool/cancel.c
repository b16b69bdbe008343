/* SPDX-License-Identifier: MIT */
/* Cancelling. The item stays in the store as a dead one, until it is popped or swept. */
#include "task/future.h"
#include "workers/runner.h"
#include "workers/workers.h"

/* A sweep visits every item, so it waits for enough dead ones to pay for that. */
#define SWEEP_MARGIN 64

static bool reap_if_dead(struct tide_item item, void *pool)
{
	struct tide_future *record = tide_record_of(item);

	if (!record || atomic_load(&record->phase) != TIDE_DEAD)
		return false;
	tide_task_bury(pool, record);
	return true;
}

/* The task's place keeps the pool alive until we are its guest. */
static void end_cancelled(struct tide_pool *pool, struct tide_future *record)
{
	struct tide_channel *channel = &pool->channel;
	ptrdiff_t dead;

	tide_guest_arrive(channel);
	tide_waiting_remove(&pool->waiting, record);
	dead = atomic_fetch_add(&pool->dead, 1);
	/* The store keeps the task's reference, and the callback may release the caller's. */
	atomic_fetch_add(&record->refs, 1);
	tide_task_drop(pool, tide_record_item(record), TIDE_CANCELLED, true);
	tide_crew_settle(pool);
	tide_race("cancel: settled, still a guest");
	if (dead > SWEEP_MARGIN && (size_t)dead - SWEEP_MARGIN > tide_gate_held(&channel->gate))
		tide_store_sweep(channel->store, reap_if_dead, pool);
	tide_guest_depart(channel);
}

int tide_future_cancel(struct tide_future *future)
{
	uint32_t phase = TIDE_QUEUED;
	int err = tide_future_check(future);

	if (err)
		return err;
	if (atomic_compare_exchange_strong(&future->phase, &phase, TIDE_DEAD)) {
		tide_race("cancel: claimed, not a guest");
		end_cancelled(future->cache->pool, future);
		return 0;
	}
	if (phase != TIDE_STARTED)
		return -EALREADY;
	atomic_store(&future->stop, true);
	return -EBUSY;
}
