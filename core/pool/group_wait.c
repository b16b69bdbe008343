/* SPDX-License-Identifier: MIT */
/* Waiting for a group. */
#include "pool/pool.h"
#include "pool/wait_plan.h"
#include "task/group.h"
#include "workers/start.h"

static int top_up(struct tide_pool *pool)
{
	return tide_workers_top_up(&pool->workers);
}

int tide_group_wait(struct tide_group *group, int64_t timeout)
{
	struct tide_wait_plan plan;
	uint64_t round;
	int err;

	if (!group)
		return tide_refuse("group is NULL");
	if (!tide_group_is_busy(group, &round))
		return 0;
	if (timeout > 0 && tide_inside_group(group))
		return -EDEADLK;

	plan = tide_plan_wait(timeout);
	do {
		tide_plan_spell(&plan, tide_group_retry_starts(group, top_up));
		err = tide_group_sleep(group, round, plan.until, !plan.failing);
	} while (tide_plan_goes_on(&plan, err));
	return err;
}
