/* SPDX-License-Identifier: MIT */
#include "task/future.h"

void tide_future_alert(struct tide_future *future)
{
	if (atomic_fetch_add(&future->state, TIDE_FUTURE_ALERT) & TIDE_FUTURE_AWAITED)
		tide_futex_wake(&future->state, INT_MAX);
}

uint32_t tide_future_alerts(struct tide_future *future)
{
	return atomic_load(&future->state) / TIDE_FUTURE_ALERT;
}

int tide_future_sleep(struct tide_future *future, int64_t deadline, uint32_t *alerts_seen)
{
	bool time_is_up = false;

	for (;;) {
		uint32_t state =
			atomic_fetch_or(&future->state, TIDE_FUTURE_AWAITED) | TIDE_FUTURE_AWAITED;

		if (state & TIDE_FUTURE_READY)
			return 0;
		if (time_is_up)
			return -ETIMEDOUT;
		if (state / TIDE_FUTURE_ALERT != *alerts_seen) {
			*alerts_seen = state / TIDE_FUTURE_ALERT;
			return -EAGAIN;
		}
		tide_race("future: about to sleep");
		time_is_up = tide_futex_wait(&future->state, state, deadline);
	}
}
