/* SPDX-License-Identifier: MIT */
#include "pool/admit.h"

int tide_admit_fail(struct tide_pool *pool, int err)
{
	tide_count_submit(&pool->counts, TIDE_FAILED_WITH_PLACE);
	tide_runner_refund(&pool->runner);
	/* Another submit may have counted our exit but not our entry, and so one task too few. */
	tide_workers_top_up(&pool->workers);
	tide_workers_sign_off(&pool->workers);
	return err;
}

int tide_admit_request(struct tide_pool *pool, const struct tide_request *request)
{
	struct tide_item item;
	int err = tide_intake_accept(&pool->intake, request, TIDE_QUEUED, &item);

	if (err)
		return tide_admit_fail(pool, err);
	err = tide_admit_enqueue(pool, item);
	if (err) {
		tide_intake_withdraw(&pool->intake, request, item);
		return tide_admit_fail(pool, err);
	}
	tide_workers_sign_off(&pool->workers);
	return 0;
}
