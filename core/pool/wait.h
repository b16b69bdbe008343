/* SPDX-License-Identifier: MIT */
/*
 * The frame of every wait for a pool's tasks, or for room among them.
 *
 * When a worker's thread cannot be created, a thread that waits may be the only one left to try
 * again, since the timer thread could not be created either. So the failure alerts the waiters, and
 * for as long as the pool is short of workers they sleep in growing spells, and retry before each.
 */
#ifndef TIDE_WAIT_H
#define TIDE_WAIT_H

#include "pool/pool.h"

/* Its thread's. It is part of what the caller knows of the wait. */
struct tide_wait {
	/* One spell. Returns -EAGAIN after an alert, -ETIMEDOUT, or the result of the whole wait. */
	int (*sleep)(struct tide_wait *wait, int64_t deadline);
	struct tide_owner *owner;    /* the pool that it is for, which may be gone, */
	struct tide_group *group;    /* or else the group whose pools it is for */
	struct tide_worker *blocked; /* this thread's, while it counts as that */
};

int tide_wait(struct tide_wait *wait, int64_t timeout);

/* For the sleep function: before it sleeps or polls, and before it runs a task instead. */
void tide_wait_block(struct tide_wait *wait);
void tide_wait_unblock(struct tide_wait *wait);

#endif
