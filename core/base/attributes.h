/* SPDX-License-Identifier: MIT */
/*
 * What a new thread inherits from the one that starts it. Any thread may start a worker, so a pool
 * notes its creator's attributes, and each worker takes those on instead.
 */
#ifndef TIDE_ATTRIBUTES_H
#define TIDE_ATTRIBUTES_H

#include <signal.h>

#include "base/affinity.h"
#include "base/float_modes.h"

struct tide_scheduling {
	int policy; /* -1 if the kernel would not tell */
	int priority;
	int niceness;
};

struct tide_attributes {
	struct tide_affinity affinity;
	struct tide_scheduling scheduling;
	struct tide_float_modes float_modes;
	int timer_slack;
	sigset_t blocked;
};

/* The calling thread's, but with asynchronous signals blocked unless @inherit_signals. */
void tide_attributes_get(struct tide_attributes *attributes, bool inherit_signals);

/* Change those to the main thread's affinity and scheduling, and the default floating-point modes. */
void tide_attributes_of_process(struct tide_attributes *attributes);

/*
 * Give the calling thread all but the signal mask. False if the kernel refuses any: it takes a
 * privilege to lower one's niceness or to leave SCHED_IDLE. Only what differs is set, as a seccomp
 * filter may kill the process for the attempt.
 */
bool tide_attributes_adopt(const struct tide_attributes *attributes);

/* Whether a thread that this one creates could take on their niceness and policy. */
bool tide_attributes_can_pass_on(const struct tide_attributes *attributes);

void tide_attributes_adopt_signals(const struct tide_attributes *attributes);

#endif
