/* SPDX-License-Identifier: MIT */
/* Which processors a thread may use. */
#ifndef TIDE_AFFINITY_H
#define TIDE_AFFINITY_H

#include <sched.h>
#include <sys/types.h>

#include "base/spin.h"

/* Empty if the kernel would not tell. */
struct tide_affinity {
	cpu_set_t sets[TIDE_CPUS_MAX / CPU_SETSIZE];
};

/* The calling thread's. */
void tide_affinity_get(struct tide_affinity *affinity);

/* Another thread's. */
void tide_affinity_of(struct tide_affinity *affinity, pid_t thread);

/* At least 1. */
unsigned int tide_affinity_count(const struct tide_affinity *affinity);

/* Give the calling thread @affinity, unless it has it. False if the kernel refuses. */
bool tide_affinity_adopt(const struct tide_affinity *affinity);

#endif
