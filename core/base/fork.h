/* SPDX-License-Identifier: MIT */
/* Detects a fork() with one load, where getpid() would cost several submits. */
#ifndef TIDE_FORK_H
#define TIDE_FORK_H

#include <stdbool.h>

struct tide_fork_guard {
	char *page; /* starts with 1; the kernel gives a child zeroes */
};

int tide_fork_guard_init(struct tide_fork_guard *guard);
void tide_fork_guard_destroy(struct tide_fork_guard *guard);

static inline bool tide_forked(const struct tide_fork_guard *guard)
{
	return !*guard->page;
}

#endif
