/* SPDX-License-Identifier: MIT */
/* A made-up machine, whose cgroup files, CPUs and coarse clock the linker's --wrap supplies. */
#ifndef TEST_FAKES_H
#define TEST_FAKES_H

#include "fixture.h"

#define GROUPS "/proc/self/cgroup"
#define V2(file) ("/sys/fs/cgroup" file)
#define V1(file) ("/sys/fs/cgroup/cpu" file)

extern atomic_int cpus;			 /* 8 at first. 0: the kernel will not say */
extern const char *const *_Atomic files; /* a path and its text, and so on up to NULL */
extern const char *_Atomic unreadable;	 /* a path that fails with EMFILE */
extern atomic_bool is_setuid;
extern atomic_uint readings; /* of GROUPS */

/* Give the process a quota of 1 to 8 CPUs, in cgroups of @version 1 or 2. */
void set_cpu_quota(int version, unsigned int quota);

/* The coarse clock stands still but for this. */
void let_pass(int64_t span);

#endif
