/* SPDX-License-Identifier: MIT */
/*
 * A FIFO beside a store, for what must get in even with no memory or from a signal handler: its
 * nodes are part of what they carry, and a push takes no lock.
 */
#ifndef TIDE_SIDELINE_H
#define TIDE_SIDELINE_H

#include "task/job.h"

struct tide_sideline {
	struct tide_list *_Atomic pushed; /* no lock: a stack, linked by next */
	_Atomic bool has_sorted;	  /* written under the lock */
	struct tide_lock lock;
	struct tide_list sorted; /* under the lock: moved from that stack, oldest first */
};

void tide_sideline_init(struct tide_sideline *sideline);

/* It is one compare-and-swap, which is also a full barrier. */
void tide_sideline_push(struct tide_sideline *sideline, struct tide_side_node *node);

/* False if there is none. */
bool tide_sideline_pop(struct tide_sideline *sideline, struct tide_item *item);

/* False if it is not there: it has been popped, or its push is still in progress. */
bool tide_sideline_remove(struct tide_sideline *sideline, struct tide_side_node *node);

/* Show @visit each item, the oldest first, until it returns false. The caller holds the lock. */
void tide_sideline_peek(struct tide_sideline *sideline,
			bool (*visit)(struct tide_item item, void *context), void *context);

static inline bool tide_sideline_has_any(struct tide_sideline *sideline)
{
	/* In the order in which nodes move; pairs with sort_pushed(). */
	return atomic_load(&sideline->pushed) || atomic_load(&sideline->has_sorted);
}

#endif
