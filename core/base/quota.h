/* SPDX-License-Identifier: MIT */
/* How many processors the process's control groups let it keep busy. */
#ifndef TIDE_QUOTA_H
#define TIDE_QUOTA_H

#include <stdbool.h>

struct tide_quota {
	unsigned int cpus;
	bool is_unsure; /* a file could not be read, and was taken to set no limit */
};

/* The smaller of @cpus and the quota rounded up. It reads files, so hold no lock. */
struct tide_quota tide_cpus_within_quota(unsigned int cpus);

#endif
