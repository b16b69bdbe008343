/* SPDX-License-Identifier: MIT */
/* The admin's threads. Each is a pool of one, and so is named and takes no signals. */
#ifndef TIDE_ADMIN_LOOP_H
#define TIDE_ADMIN_LOOP_H

#include <stdatomic.h>

#include "common/text.h"

struct tide_loop {
	int64_t (*step)(void *arg); /* returns how long to sleep before the next */
	void *arg;
	int fd; /* input on it ends the sleep; or -1. A step may change it. */
	/* The rest is the loop's own. */
	struct tide_pool *thread;
	int bell;
	atomic_bool stopping;
};

/* Nanoseconds on the monotonic clock. */
int64_t tide_uptime(void);

int tide_loop_start(struct tide_loop *loop, const char *name);
void tide_loop_wake(struct tide_loop *loop);

/* Wait for the step in progress, and end the thread, if there is one. */
void tide_loop_stop(struct tide_loop *loop);

#endif
