/* SPDX-License-Identifier: MIT */
#include "pool/admit.h"

static bool is_insider(struct tide_pool *pool)
{
	return tide_inside_task_or_callback(pool->owner);
}

static uint64_t inherited_tenant(struct tide_pool *pool)
{
	const struct tide_job *parent = tide_own_job();

	return parent && parent->is_large && tide_job_owner(parent) == pool->owner
		       ? ((const struct tide_large_job *)parent)->tenant_number
		       : 0;
}

int tide_admit_find_tenant(struct tide_pool *pool, struct tide_request *request)
{
	struct tide_tenants *tenants = &pool->scheduler.tenants;
	bool has_tenants = atomic_load(&pool->intake.has_tenants);
	uint64_t number = request->task->tenant;

	if (!number && has_tenants)
		number = inherited_tenant(pool);
	if (!number)
		return 0;
	if (!has_tenants) {
		tide_lock(&pool->lock);
		tide_scheduler_use(&pool->scheduler, TIDE_USES_LANES);
		tide_intake_expect_tenants(&pool->intake);
		tide_unlock(&pool->lock);
	}
	request->tenant = tide_tenant_get(tenants, number);
	if (!request->tenant)
		return -ENOMEM;
	if (request->task->weight)
		tide_tenant_set_weight(tenants, request->tenant, request->task->weight);
	tide_pool_get(pool);
	return 0;
}

void tide_admit_put_tenant(struct tide_pool *pool, const struct tide_request *request)
{
	if (!request->tenant)
		return;
	tide_tenant_put(&pool->scheduler.tenants, request->tenant);
	tide_pool_put(pool);
}

int tide_admit_prepare(struct tide_pool *pool, const struct tide_request *request)
{
	bool needs_timer = request->task->delay > 0 || request->expires_on_time;
	int err = 0;

	if (tide_likely(request->task->priority == TIDE_PRIORITY_NORMAL && !needs_timer))
		return 0;
	if (tide_workers_are_stopping(&pool->workers) && !is_insider(pool))
		return -ESHUTDOWN;
	if (needs_timer)
		err = tide_timekeeper_start(&pool->timekeeper);
	return err ? err : tide_scheduler_open_lane(&pool->scheduler, request->task->priority);
}

int tide_admit_enter(struct tide_pool *pool, struct tide_need *need, size_t parkable)
{
	int err;

	if (parkable)
		tide_parking_count_in(&pool->parking, parkable);
	err = tide_gate_enter_for(&pool->gate, need);
	/* A pool may begin to quiesce while the overflow is dealt with. */
	if (tide_unlikely(err))
		need->insider = is_insider(pool);
	if (tide_unlikely(err == -ESHUTDOWN) && need->insider)
		err = tide_gate_enter_for(&pool->gate, need);
	if (tide_unlikely(err) && parkable) {
		tide_parking_count_out(&pool->parking, parkable);
		/* Meanwhile others have counted too few ready tasks. */
		tide_workers_keep_up(&pool->workers);
	}
	return err;
}

void tide_admit_drop(struct tide_pool *pool, struct tide_item item, enum tide_outcome why,
		     bool placed)
{
	if (tide_job_of(item))
		atomic_store(&tide_job_of(item)->phase, TIDE_ENDED);
	tide_runner_drop(&pool->runner, item, why, placed);
}

/* True if it is left to a worker, since on this stack a chain of continuations would nest. */
static bool drop_unparked(struct tide_pool *pool, struct tide_large_job *large,
			  enum tide_outcome why)
{
	struct tide_job *job = &large->job;

	if (!job->is_spawn) {
		tide_admit_drop(pool, tide_job_item(job), why, true);
		return false;
	}
	large->fate = (uint8_t)why;
	job->timed = false;
	tide_parking_pass_through(&pool->parking, large);
	return true;
}

int tide_admit_park(struct tide_pool *pool, struct tide_large_job *large)
{
	int result;

	tide_workers_replace_demoted(&pool->workers);
	/* A parked task wants no worker, but a ready one is refused if none can be had. */
	result = tide_parking_admit(&pool->parking, large, !tide_workers_exist(&pool->workers));

	if (tide_unlikely(result == -EAGAIN)) {
		tide_parking_count_out_job(&pool->parking, large);
		result = tide_workers_provide_slow(&pool->workers);
		if (!result)
			result = tide_parking_admit(&pool->parking, large, false);
	}
	/* It was accepted, but a shutdown or its group's cancel has come first. */
	if (tide_unlikely(result == -ESHUTDOWN || result == -ECANCELED))
		return drop_unparked(pool, large,
				     result == -ESHUTDOWN ? TIDE_ABANDONED : TIDE_CANCELLED);
	if (result >= 0)
		tide_workers_keep_up(&pool->workers);
	return result;
}

static inline int enqueue_item(struct tide_pool *pool, struct tide_item item, int priority)
{
	struct tide_large_job *large = tide_large_job_of(tide_job_of(item));
	int err;

	if (large && large->tenant)
		tide_tenants_count_place(&pool->scheduler.tenants, large);
	if (large && large->needs_parking)
		return tide_admit_park(pool, large);
	err = tide_workers_provide(&pool->workers);
	if (!err)
		err = item.fn ? tide_admit_push_plain(pool, item, priority)
			      : tide_scheduler_push_job(&pool->scheduler, item.arg);
	return err ? err : 1;
}

int tide_admit_enqueue(struct tide_pool *pool, struct tide_item item, int priority)
{
	return enqueue_item(pool, item, priority);
}

void tide_admit_withdraw(struct tide_pool *pool, struct tide_item item,
			 const struct tide_request *request)
{
	struct tide_large_job *large = tide_large_job_of(tide_job_of(item));

	if (large && large->needs_parking)
		tide_parking_count_out_job(&pool->parking, large);
	if (large && large->tenant)
		tide_tenants_end(&pool->scheduler.tenants, large);
	tide_intake_withdraw(item, request);
}

void tide_admit_give_back(struct tide_pool *pool, size_t places)
{
	for (size_t i = 0; i < places; i++)
		tide_runner_refund(&pool->runner);
	/* Another submit may have counted our exit but not our entry, and so one task too few. */
	tide_workers_top_up(&pool->workers);
	tide_workers_end_submit(&pool->workers, places, false);
}

int tide_admit_fail(struct tide_pool *pool, size_t places, int err)
{
	atomic_fetch_add(&pool->gate.unused, places);
	tide_admit_give_back(pool, places);
	return err;
}

int tide_admit_request(struct tide_pool *pool, const struct tide_request *request)
{
	struct tide_item item;
	int result = tide_intake_accept(&pool->intake, request, TIDE_QUEUED, &item);

	if (result) {
		tide_parking_count_out(&pool->parking, request->counted_as_parked);
		return tide_admit_fail(pool, 1, result);
	}
	result = enqueue_item(pool, item, request->task->priority);
	if (result < 0) {
		tide_admit_withdraw(pool, item, request);
		return tide_admit_fail(pool, 1, result);
	}
	tide_workers_end_submit(&pool->workers, 1, result);
	return 0;
}
