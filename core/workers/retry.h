/* SPDX-License-Identifier: MIT */
/*
 * Trying again after a worker's thread could not be created.
 *
 * No thread can be set aside for that, since it could not be created either. It falls to those that
 * are waiting anyway: for the pool's tasks, for room among them, or for its timers. They all sleep
 * through tide_wait(). A failure alerts them, and for as long as the pool is short of workers they
 * sleep in growing spells, and try before each.
 */
#ifndef TIDE_RETRY_H
#define TIDE_RETRY_H

#include "workers/runner.h"

/* Its thread's. It is part of what the caller knows of the wait. */
struct tide_wait {
	/* One spell. Returns -EAGAIN after an alert, -ETIMEDOUT, or the result of the whole wait. */
	int (*sleep)(struct tide_wait *wait, int64_t deadline);
	struct tide_owner *owner;    /* the pool that it is for, which may be gone, */
	struct tide_group *group;    /* or else the group whose pools it is for */
	struct tide_worker *blocked; /* this thread's, while it counts as that */
	struct tide_blockage why;
};

/* Returns what the sleep function does, but never -EAGAIN. */
int tide_wait_until(struct tide_wait *wait, int64_t deadline);

static inline int tide_wait(struct tide_wait *wait, int64_t timeout)
{
	return tide_wait_until(wait, tide_deadline(timeout));
}

/* For the sleep function: before it sleeps or polls, and before it runs a task instead. */
void tide_wait_block(struct tide_wait *wait);
void tide_wait_unblock(struct tide_wait *wait);

/* The pause before the next attempt at a start. @last is 0 before the first. */
int64_t tide_next_pause(int64_t last);

#endif
