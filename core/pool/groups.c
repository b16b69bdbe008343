/* SPDX-License-Identifier: MIT */
/* The public calls on a group that reach into its pools. */
#include "pool/groups.h"

#include "pool/task_wait.h"
#include "workers/drops.h"

int tide_group_wait(struct tide_group *group, int64_t timeout)
{
	uint64_t round;

	if (!group)
		return tide_refuse("group is NULL");
	return tide_group_is_busy(group, &round) ? tide_await_group(group, round, timeout) : 0;
}

/* A member that is on neither list, since it is still in its submit, is caught by its worker. */
static bool drop_cancelled(struct tide_owner *owner, struct tide_group *group)
{
	struct tide_pool *pool = owner->pool;
	struct tide_members *members = tide_group_members(group, pool->owner);
	struct tide_drops claimed;

	tide_drops_init(&claimed, &pool->runner, TIDE_CANCELLED);
	tide_runner_hold_for_spawns(&pool->runner);
	tide_parking_extract(&pool->parking, group, members, &claimed.jobs);
	tide_scheduler_extract(&pool->scheduler, group, members, &claimed.jobs);
	tide_drops_set_aside(&claimed);
	tide_drops_begin(&claimed);
	tide_call_stop_hooks(pool->owner, group);
	tide_drops_finish(&claimed);
	tide_runner_let_go_of_spawns(&pool->runner);
	return false;
}

int tide_group_cancel(struct tide_group *group)
{
	uint64_t round;

	if (!group)
		return tide_refuse("group is NULL");
	if (!tide_group_is_busy(group, &round))
		return 0;
	/* A callback may release it. */
	tide_group_hold(group);
	tide_group_begin_epoch(group);
	tide_race("group: cancelled, nothing dropped");
	tide_group_visit_pools(group, NULL, drop_cancelled);
	tide_group_put(group);
	return 0;
}

static struct tide_large_job *job_of_follower(struct tide_follower *follower)
{
	return tide_container_of(follower, struct tide_large_job, follower);
}

/* A job that still follows has yet to end, so both it and its pool are alive. */
static void hold_follower(struct tide_follower *follower)
{
	struct tide_job *job = &job_of_follower(follower)->job;

	tide_job_hold(job);
	tide_pool_get(tide_job_owner(job)->pool);
}

static void release_follower(struct tide_follower *follower)
{
	struct tide_large_job *large = job_of_follower(follower);
	struct tide_pool *pool = tide_job_owner(&large->job)->pool;

	tide_race("group: follower taken, not told");
	if (tide_parking_group_emptied(&pool->parking, large))
		tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	tide_job_put(&large->job);
	tide_pool_put(pool);
}

const struct tide_follower_ops tide_parked_follower = { hold_follower, release_follower };
