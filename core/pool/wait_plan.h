/* SPDX-License-Identifier: MIT */
/*
 * A thread that waits for a pool's tasks may be the only one that can try again to start a worker
 * for them. So while starts keep failing, it sleeps in growing spells, and retries before each:
 *
 *	do {
 *		tide_plan_spell(&plan, retry() != 0);
 *		err = sleep(plan.until, unless_short = !plan.failing);
 *	} while (tide_plan_goes_on(&plan, err));
 */
#ifndef TIDE_WAIT_PLAN_H
#define TIDE_WAIT_PLAN_H

#include "base/retry.h"
#include "sleep.h"

struct tide_wait_plan {
	int64_t deadline; /* of the whole wait */
	int64_t until;	  /* of this spell */
	int64_t pause;
	int64_t left; /* the timeout less the pauses, for a clock that stands still */
	bool failing;
	bool is_last;
};

static inline struct tide_wait_plan tide_plan_wait(int64_t timeout)
{
	return (struct tide_wait_plan){ .deadline = tide_deadline(timeout), .left = timeout };
}

static inline void tide_plan_spell(struct tide_wait_plan *plan, bool failing)
{
	int64_t span = plan->left;

	plan->failing = failing;
	if (!failing && !plan->pause) {
		plan->until = plan->deadline;
		plan->is_last = true;
		return;
	}
	if (failing) {
		plan->pause = tide_next_pause(plan->pause);
		span = plan->pause < span ? plan->pause : span;
	}
	plan->until = tide_deadline(span);
	plan->is_last = span == plan->left || plan->until >= plan->deadline;
	if (plan->until > plan->deadline)
		plan->until = plan->deadline;
	if (!plan->is_last && plan->left != TIDE_FOREVER)
		plan->left -= span;
}

/* @err is that of the sleep: -EAGAIN if it was cut short by a start that failed. */
static inline bool tide_plan_goes_on(const struct tide_wait_plan *plan, int err)
{
	return err == -EAGAIN || (err == -ETIMEDOUT && !plan->is_last);
}

#endif
