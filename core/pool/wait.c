/* SPDX-License-Identifier: MIT */
#include "pool/wait.h"

#include "base/retry.h"

static bool retry_in_pool(struct tide_pool *pool, struct tide_group *group)
{
	(void)group;
	return tide_runner_retry_starts(&pool->runner);
}

/* True if some pool is still short of workers. */
static bool retry_starts(struct tide_wait *wait)
{
	struct tide_owner *owner = wait->owner;
	bool is_short;

	if (!owner)
		return tide_group_visit_pools(wait->group, true, retry_in_pool);
	if (!tide_owner_is_short_of_workers(owner) || !tide_ref_try_get(&owner->calls))
		return false;
	is_short = retry_in_pool(owner->pool, NULL);
	tide_ref_put(&owner->calls);
	return is_short;
}

int tide_wait(struct tide_wait *wait, int64_t timeout)
{
	int64_t deadline = tide_deadline(timeout), pause = 0;
	int err;

	do {
		int64_t until;

		pause = retry_starts(wait) ? tide_next_pause(pause) : 0;
		until = pause ? tide_earlier(tide_deadline(pause), deadline) : deadline;
		err = wait->sleep(wait, until);
		if (err == -ETIMEDOUT && until != deadline) {
			/* The spells add up, even if the clock stands still. */
			timeout -= timeout == TIDE_FOREVER ? 0 : pause;
			deadline = tide_earlier(tide_deadline(timeout), deadline);
			err = -EAGAIN;
		}
	} while (err == -EAGAIN && !tide_has_passed(deadline));
	tide_wait_unblock(wait);
	return err == -EAGAIN ? -ETIMEDOUT : err;
}

void tide_wait_block(struct tide_wait *wait)
{
	if (!wait->blocked)
		wait->blocked = tide_block();
}

void tide_wait_unblock(struct tide_wait *wait)
{
	tide_unblock(wait->blocked);
	wait->blocked = NULL;
}
