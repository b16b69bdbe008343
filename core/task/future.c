/* SPDX-License-Identifier: MIT */
#include "task/future.h"

#include <errno.h>

#include "base/error.h"
#include "task/context.h"

void tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome)
{
	/* A reference that is not ours is the only way to look. */
	if (atomic_load(&future->refs) == 1)
		return;
	future->outcome = (uint8_t)outcome;
	if (atomic_exchange(&future->readiness, TIDE_READY) == TIDE_AWAITED)
		tide_futex_wake(&future->readiness, INT_MAX);
}

int tide_future_check(struct tide_future *future)
{
	if (!future)
		return tide_refuse("future is NULL");
	return tide_forked(&future->cache->guard) ? -ECHILD : 0;
}

static int sleep_until_ready(struct tide_future *future, int64_t deadline)
{
	for (;;) {
		uint32_t readiness = TIDE_PENDING;

		atomic_compare_exchange_strong(&future->readiness, &readiness, TIDE_AWAITED);
		if (readiness == TIDE_READY)
			return 0;
		if (tide_has_passed(deadline))
			return -ETIMEDOUT;
		tide_race("future: about to sleep");
		tide_futex_wait(&future->readiness, TIDE_AWAITED, deadline);
	}
}

int tide_future_wait(struct tide_future *future, int64_t timeout, enum tide_outcome *outcome)
{
	int err = tide_future_check(future);

	if (err)
		return err;
	if (atomic_load(&future->readiness) != TIDE_READY) {
		if (timeout <= 0)
			return -ETIMEDOUT;
		if (tide_inside_record(future))
			return -EDEADLK;
		err = sleep_until_ready(future, tide_deadline(timeout));
	}
	if (!err && outcome)
		*outcome = (enum tide_outcome)future->outcome;
	return err;
}

void tide_future_release(struct tide_future *future)
{
	/* In a child, the cache's lock may be held by a thread that was not copied. */
	if (future && !tide_forked(&future->cache->guard))
		tide_record_put(future);
}
