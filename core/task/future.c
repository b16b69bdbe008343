/* SPDX-License-Identifier: MIT */
#include "task/future.h"

/* The state. Each alert changes it, so that one cannot slip in before a waiter's sleep. */
#define FUTURE_AWAITED 1U
#define FUTURE_READY 2U
#define ONE_ALERT 4U

void tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome)
{
	future->outcome = (uint8_t)outcome;
	tide_sanitizer_release(future);
	if (atomic_fetch_add(&future->state, FUTURE_READY) & FUTURE_AWAITED)
		tide_futex_wake(&future->state, INT_MAX);
}

bool tide_future_is_ready(struct tide_future *future)
{
	return atomic_load(&future->state) & FUTURE_READY;
}

void tide_future_alert(struct tide_future *future)
{
	if (atomic_fetch_add(&future->state, ONE_ALERT) & FUTURE_AWAITED)
		tide_futex_wake(&future->state, INT_MAX);
}

uint32_t tide_future_alerts(struct tide_future *future)
{
	return atomic_load(&future->state) / ONE_ALERT;
}

int tide_future_sleep(struct tide_future *future, int64_t deadline, uint32_t *alerts_seen)
{
	bool time_is_up = false;

	for (;;) {
		uint32_t state = atomic_fetch_or(&future->state, FUTURE_AWAITED) | FUTURE_AWAITED;

		if (state & FUTURE_READY)
			return 0;
		if (time_is_up)
			return -ETIMEDOUT;
		if (state / ONE_ALERT != *alerts_seen) {
			*alerts_seen = state / ONE_ALERT;
			return -EAGAIN;
		}
		tide_race("future: about to sleep");
		time_is_up = tide_futex_wait(&future->state, state, deadline);
	}
}
