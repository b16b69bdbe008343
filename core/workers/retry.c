/* SPDX-License-Identifier: MIT */
#include "workers/retry.h"

#include "workers/drops.h"
#include "workers/start.h"

int64_t tide_next_pause(int64_t last)
{
	if (!last)
		return TIDE_MS(1);
	return last < TIDE_MS(256) ? 2 * last : last;
}

static bool retry_in_pool(struct tide_owner *owner, struct tide_group *group)
{
	struct tide_workers *workers = owner->runner->parts.workers;

	(void)group;
	/* A stopping pool that can get no worker at all gives up on its tasks. */
	if (tide_workers_top_up(workers) && tide_workers_are_stopping(workers) &&
	    !tide_workers_exist(workers) && tide_workers_are_all_failing(workers))
		tide_runner_abandon_queued(owner->runner);
	return tide_owner_is_short_of_workers(owner);
}

/* True if some pool is still short of workers. */
static bool retry_starts(struct tide_wait *wait)
{
	struct tide_owner *owner = wait->owner;
	bool is_short;

	if (!owner)
		return tide_group_visit_pools(wait->group, tide_owner_is_short_of_workers,
					      retry_in_pool);
	if (!tide_owner_is_short_of_workers(owner) || !tide_ref_try_get(&owner->calls))
		return false;
	is_short = retry_in_pool(owner, NULL);
	tide_ref_put(&owner->calls);
	return is_short;
}

int tide_wait_until(struct tide_wait *wait, int64_t deadline)
{
	int64_t pause = 0, slept_until = INT64_MIN;
	int err;

	/* What it waits for may be waiting for a task that this thread has yet to drop. */
	if (deadline == TIDE_FOREVER)
		tide_drops_offer();
	do {
		int64_t until = deadline;

		pause = retry_starts(wait) ? tide_next_pause(pause) : 0;
		if (pause) {
			int64_t now = tide_now();

			/* A clock that stands still is behind by the spells so far. */
			if (now < slept_until && deadline != TIDE_FOREVER)
				deadline -= slept_until - now;
			until = tide_earlier(tide_time_add(now, pause), deadline);
		}
		err = wait->sleep(wait, until);
		slept_until = err == -ETIMEDOUT ? until : INT64_MIN;
		if (err == -ETIMEDOUT && until != deadline)
			err = -EAGAIN;
	} while (err == -EAGAIN && !tide_has_passed(deadline));
	tide_wait_unblock(wait);
	return err == -EAGAIN ? -ETIMEDOUT : err;
}

void tide_wait_block(struct tide_wait *wait)
{
	if (!wait->blocked)
		wait->blocked = tide_block(wait->why);
}

void tide_wait_unblock(struct tide_wait *wait)
{
	tide_unblock(wait->blocked);
	wait->blocked = NULL;
}
