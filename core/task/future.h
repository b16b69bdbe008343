/* SPDX-License-Identifier: MIT */
/* The part of a job that its submitter waits on. */
#ifndef TIDE_FUTURE_H
#define TIDE_FUTURE_H

#include <tidepool/task.h>

#include "base/futex.h"
#include "base/sanitizer.h"

/* The state: these, the outcome once it is ready, and above that a count of alerts. */
#define TIDE_FUTURE_AWAITED 1U
#define TIDE_FUTURE_READY 2U
#define TIDE_FUTURE_HAS_NOTICE 4U
#define TIDE_FUTURE_OUTCOME 8U
#define TIDE_FUTURE_ALERT 64U

struct tide_future {
	_Atomic uint32_t
		state; /* a futex. Each alert changes it, so none can slip in before a sleep. */
};

static inline void tide_future_init(struct tide_future *future)
{
	atomic_init(&future->state, 0);
}

/* Publish the outcome, once, and wake whoever waits for it. True if a notice is wanted. */
static inline bool tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome)
{
	uint32_t state;

	tide_sanitizer_release(future);
	state = atomic_fetch_add(&future->state, TIDE_FUTURE_READY + outcome * TIDE_FUTURE_OUTCOME);
	if (state & TIDE_FUTURE_AWAITED)
		tide_futex_wake(&future->state, INT_MAX);
	return state & TIDE_FUTURE_HAS_NOTICE;
}

/* False if it is ready already. Pairs with tide_future_make_ready(): the second sees the first. */
static inline bool tide_future_want_notice(struct tide_future *future)
{
	return !(atomic_fetch_or(&future->state, TIDE_FUTURE_HAS_NOTICE) & TIDE_FUTURE_READY);
}

static inline bool tide_future_is_ready(struct tide_future *future)
{
	return atomic_load(&future->state) & TIDE_FUTURE_READY;
}

static inline enum tide_outcome tide_future_outcome(struct tide_future *future)
{
	return (enum tide_outcome)(atomic_load(&future->state) % TIDE_FUTURE_ALERT /
				   TIDE_FUTURE_OUTCOME);
}

/* As tide_waitlist_await(), tide_waitlist_alert() and tide_waitlist_alerts(). */
int tide_future_sleep(struct tide_future *future, int64_t deadline, uint32_t *alerts_seen);
void tide_future_alert(struct tide_future *future);
uint32_t tide_future_alerts(struct tide_future *future);

#endif
