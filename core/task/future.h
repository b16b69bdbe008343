/* SPDX-License-Identifier: MIT */
/* The part of a job that its submitter waits on. */
#ifndef TIDE_FUTURE_H
#define TIDE_FUTURE_H

#include <tidepool/task.h>

#include "task/owner.h"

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

/*
 * Sleep until it is ready. Returns 0, -ETIMEDOUT, or -EAGAIN as soon as @unless_short, which may be
 * NULL, is short of workers.
 */
int tide_future_sleep(struct tide_future *future, int64_t deadline,
		      struct tide_owner *unless_short);

#endif
