/* SPDX-License-Identifier: MIT */
/*
 * The sleep of one thread that others can cut short, with no lock, and even from a signal handler.
 * The thread loops over tide_alarm_reset(), a look at what there is to do, and tide_alarm_sleep().
 */
#ifndef TIDE_ALARM_H
#define TIDE_ALARM_H

#include "base/futex.h"

enum {
	TIDE_ALARM_AWAKE,
	TIDE_ALARM_ASLEEP,
	TIDE_ALARM_RUNG
};

/* Atomic, with no lock. */
struct tide_alarm {
	_Atomic uint32_t state;	  /* a futex */
	_Atomic int64_t wakes_at; /* INT64_MAX while the thread is still looking */
};

static inline void tide_alarm_reset(struct tide_alarm *alarm)
{
	atomic_store(&alarm->wakes_at, INT64_MAX);
	/* Pairs with the exchange in tide_alarm_ring(): the look that follows finds that ringer's work. */
	atomic_exchange(&alarm->state, TIDE_ALARM_AWAKE);
}

/* It will look again by @time, whatever happens. */
static inline void tide_alarm_set(struct tide_alarm *alarm, int64_t time)
{
	atomic_store(&alarm->wakes_at, time);
}

/* True if it slept until @deadline. It may then sleep again, with no reset. */
static inline bool tide_alarm_sleep(struct tide_alarm *alarm, int64_t deadline)
{
	uint32_t awake = TIDE_ALARM_AWAKE;

	tide_race("alarm: about to sleep");
	atomic_compare_exchange_strong(&alarm->state, &awake, TIDE_ALARM_ASLEEP);
	return awake != TIDE_ALARM_RUNG &&
	       tide_futex_wait(&alarm->state, TIDE_ALARM_ASLEEP, deadline);
}

/* Have the thread look again. */
static inline void tide_alarm_ring(struct tide_alarm *alarm)
{
	if (atomic_exchange(&alarm->state, TIDE_ALARM_RUNG) == TIDE_ALARM_ASLEEP)
		tide_futex_wake(&alarm->state, 1);
}

/* The same, unless it will by @time anyway. */
static inline void tide_alarm_ring_by(struct tide_alarm *alarm, int64_t time)
{
	if (time < atomic_load(&alarm->wakes_at))
		tide_alarm_ring(alarm);
}

#endif
