/* SPDX-License-Identifier: MIT */
/* Having workers come for work. idle.h has the whole story. */
#ifndef TIDE_WAKE_H
#define TIDE_WAKE_H

#include "workers/start.h"

enum tide_wake {
	TIDE_NEW_WORK, /* one worker is to be on its way */
	TIDE_PASS_ON   /* by a worker that was woken: up to two more, if there is work for them */
};

/*
 * If there is work, wake a worker for it, or start those that it calls for. Hold no lock.
 *
 * A submit does the same in two halves, since it must not fail after its push, and must not touch the
 * pool after its signal: tide_workers_provide() before, and tide_workers_end_submit() after.
 */
void tide_workers_wake(struct tide_workers *workers, enum tide_wake why);

/*
 * The same for a worker that is no longer on its way. It starts only the workers that are left to it:
 * those of spawns and offers, and those that could not be created. If it started that of a submit or a
 * resize, the call could return before its thread exists.
 */
void tide_workers_relay(struct tide_workers *workers, enum tide_wake why);

#endif
