/* SPDX-License-Identifier: MIT */
/* How a job that comes after a group is linked there. */
#ifndef TIDE_FOLLOWER_H
#define TIDE_FOLLOWER_H

#include <stdint.h>

#include "base/list.h"

struct tide_follower;

/* How a follower is told that the group has been empty. */
struct tide_follower_ops {
	void (*hold)(
		struct tide_follower *follower); /* under the group's lock, as it is unlinked */
	void (*release)(struct tide_follower *follower); /* then, with no lock held */
};

/* A task that comes after a group. Its fields are under the group's lock. */
struct tide_follower {
	struct tide_list link; /* next is NULL once it is unlinked */
	uint64_t round;
	const struct tide_follower_ops *ops;
};

#endif
