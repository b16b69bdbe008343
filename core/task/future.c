/* SPDX-License-Identifier: MIT */
#include "task/future.h"

/* The state. Each alert changes it, so that one cannot slip in before a waiter's sleep. */
#define FUTURE_AWAITED 1U
#define FUTURE_READY 2U
#define ONE_ALERT 4U

struct future_waiter {
	struct tide_listener listener;
	struct tide_future *future;
};

void tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome)
{
	future->outcome = (uint8_t)outcome;
	if (atomic_fetch_add(&future->state, FUTURE_READY) & FUTURE_AWAITED)
		tide_futex_wake(&future->state, INT_MAX);
}

bool tide_future_is_ready(struct tide_future *future)
{
	return atomic_load(&future->state) & FUTURE_READY;
}

static void alert_future_waiter(struct tide_listener *listener)
{
	struct future_waiter *waiter = tide_container_of(listener, struct future_waiter, listener);

	atomic_fetch_add(&waiter->future->state, ONE_ALERT);
	tide_futex_wake(&waiter->future->state, INT_MAX);
}

static int sleep_on_future(struct tide_future *future, int64_t deadline,
			   struct tide_owner *unless_short)
{
	bool time_is_up = false;

	for (;;) {
		uint32_t state = atomic_fetch_or(&future->state, FUTURE_AWAITED) | FUTURE_AWAITED;

		if (state & FUTURE_READY)
			return 0;
		if (time_is_up)
			return -ETIMEDOUT;
		if (unless_short && tide_owner_is_short_of_workers(unless_short))
			return -EAGAIN;
		tide_race("future: about to sleep");
		time_is_up = tide_futex_wait(&future->state, state, deadline);
	}
}

int tide_future_sleep(struct tide_future *future, int64_t deadline, struct tide_owner *unless_short)
{
	struct future_waiter waiter = { .listener.alert = alert_future_waiter, .future = future };
	int err;

	if (!unless_short)
		return sleep_on_future(future, deadline, NULL);
	tide_owner_listen(unless_short, &waiter.listener);
	err = sleep_on_future(future, deadline, unless_short);
	tide_owner_stop_listening(unless_short, &waiter.listener);
	return err;
}
