/* SPDX-License-Identifier: MIT */
/* Which processors a thread may use, and how many of them it can keep busy. */
#ifndef TIDE_CPUS_H
#define TIDE_CPUS_H

#include <sched.h>

/* Room for the 8192 CPUs that Linux can be built for. Empty if the kernel would not tell. */
struct tide_affinity {
	cpu_set_t sets[8192 / CPU_SETSIZE];
};

void tide_affinity_get(struct tide_affinity *affinity);
void tide_affinity_set(const struct tide_affinity *affinity);
unsigned int tide_affinity_count(const struct tide_affinity *affinity);

/* The smaller of the affinity's count and the cgroup's quota rounded up; at least 1. */
unsigned int tide_usable_cpus(const struct tide_affinity *affinity);

#endif
