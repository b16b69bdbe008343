/* SPDX-License-Identifier: MIT */
/* The part of a job that its submitter waits on. */
#ifndef TIDE_FUTURE_H
#define TIDE_FUTURE_H

#include <tidepool/task.h>

#include "base/futex.h"
#include "base/sanitizer.h"

struct tide_future {
	_Atomic uint32_t state; /* a futex */
	uint8_t outcome;	/* written before it is ready, and read after */
};

static inline void tide_future_init(struct tide_future *future)
{
	atomic_init(&future->state, 0);
}

/* Publish the outcome, once, and wake whoever waits for it. */
void tide_future_make_ready(struct tide_future *future, enum tide_outcome outcome);

bool tide_future_is_ready(struct tide_future *future);

/* As tide_waitlist_await(), tide_waitlist_alert() and tide_waitlist_alerts(). */
int tide_future_sleep(struct tide_future *future, int64_t deadline, uint32_t *alerts_seen);
void tide_future_alert(struct tide_future *future);
uint32_t tide_future_alerts(struct tide_future *future);

#endif
