/* SPDX-License-Identifier: MIT */
/*
 * A thread that calls one function again and again, and sleeps in between. It is a pool of one
 * worker, which gives it a name and keeps signals away from it.
 */
#ifndef TIDE_ADMIN_LOOP_H
#define TIDE_ADMIN_LOOP_H

#include <stdatomic.h>

#include "common/text.h"

/* The user fills in the first three fields. The tags are explained in lock.h. */
struct tide_loop {
	int64_t (*step)(void *arg); /* I: returns how long to sleep before the next call */
	void *arg;		    /* I */
	int fd; /* input on it ends the sleep; or -1. After the start, only a step may change it. */
	struct tide_pool *thread; /* I: NULL if it was never started */
	int bell;		  /* I: an eventfd that ends the sleep */
	atomic_bool stopping;	  /* A */
};

/* Nanoseconds on the monotonic clock. */
int64_t tide_uptime(void);

int tide_loop_start(struct tide_loop *loop, const char *name);

/* End the present sleep, or else the next one. */
void tide_loop_wake(struct tide_loop *loop);

/* Wait for the step in progress, and end the thread, if there is one. */
void tide_loop_stop(struct tide_loop *loop);

#endif
