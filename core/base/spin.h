/* SPDX-License-Identifier: MIT */
/* Ways to let a short time pass while another thread gets on. */
#ifndef TIDE_SPIN_H
#define TIDE_SPIN_H

#include <sched.h>

#include "base/futex.h"

/* In nanoseconds: a pause and a reading of the clock take longer than this anywhere. */
#define TIDE_SHORTEST_TURN 10

/* The most that Linux can be built for. */
#define TIDE_CPUS_MAX 8192

/* Spin, touching no shared memory. */
void tide_spin(int64_t span);

/* Spin, so that a rival gets on undisturbed. False at once if it could not run meanwhile. */
bool tide_give_way(int64_t span);

/* Wait for a thread that may be preempted: spin once, then yield, then nap. Start *tries at 0. */
void tide_back_off(unsigned int *tries);

#endif
