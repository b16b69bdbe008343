/* SPDX-License-Identifier: MIT */
/* How many processors the process's control groups let it keep busy. */
#ifndef TIDE_QUOTA_H
#define TIDE_QUOTA_H

/* The smaller of @cpus and the quota rounded up. It reads files, so hold no lock. */
unsigned int tide_cpus_within_quota(unsigned int cpus);

#endif
