/* SPDX-License-Identifier: MIT */
/*
 * A pool's timer thread, started by its first timer or work item. It runs no task.
 * It fires timers, finds what expires on time, and does for tide_work_queue() what a signal handler
 * may not: waking and starting workers.
 */
#ifndef TIDE_TIMEKEEPER_H
#define TIDE_TIMEKEEPER_H

#include "workers/expiry.h"
#include "workers/retry.h"

struct tide_timekeeper {
	TIDE_OWN_LINE struct tide_alarm alarm;
	_Atomic uint32_t state;	       /* a futex, with no lock */
	pthread_t thread;	       /* set by its creator, before the state says that it runs */
	struct tide_wait wait;	       /* its thread's */
	struct tide_listener listener; /* likewise */
	struct tide_runner *runner;    /* constant */
	struct tide_expiry expiry;
};

void tide_timekeeper_init(struct tide_timekeeper *timekeeper, struct tide_runner *runner);

/* Start the thread, unless it runs. Returns 0, or -ENOMEM in words. */
int tide_timekeeper_start(struct tide_timekeeper *timekeeper);

/* Once the pool has terminated and no call is in it. */
void tide_timekeeper_stop(struct tide_timekeeper *timekeeper);

#endif
