/* SPDX-License-Identifier: MIT */
/*
 * The end of tasks that expire on time. No worker may be free for their callbacks, and a slow one
 * on the timer thread would make every timer late. So the first callback starts a thread for them.
 */
#ifndef TIDE_EXPIRY_H
#define TIDE_EXPIRY_H

#include "workers/drops.h"

struct tide_expiry {
	struct tide_drops drops;
	_Atomic bool is_to_stop; /* no lock */
	struct tide_alarm alarm;
	bool has_thread;	    /* the timer thread's, until that is joined */
	pthread_t thread;	    /* likewise */
	struct tide_runner *runner; /* constant */
};

void tide_expiry_init(struct tide_expiry *expiry, struct tide_runner *runner);

/* For the timer thread: have a job dropped that tide_parking_fire() has given. */
void tide_expire(struct tide_expiry *expiry, struct tide_job *job);

/* Once the pool has terminated, and the timer thread has been joined. */
void tide_expiry_stop(struct tide_expiry *expiry);

#endif
