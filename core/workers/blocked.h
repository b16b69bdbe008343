/* SPDX-License-Identifier: MIT */
/*
 * Workers that are blocked: in a wait, or in a blocking region. Each raises the number that its
 * pool wants, so that another takes its turn. These are for the worker's own thread, with no lock held.
 */
#ifndef TIDE_BLOCKED_H
#define TIDE_BLOCKED_H

#include "workers/workers.h"

/* The worker whose thread this is, or NULL, also in the child of a fork(). */
static inline struct tide_worker *tide_live_worker(void)
{
	struct tide_worker *worker = tide_this_worker();

	return worker && !tide_forked(&worker->context.owner->guard) ? worker : NULL;
}

/* Around any wait. The first returns the worker whose thread this is, or NULL, for the second. */
struct tide_worker *tide_block(struct tide_blockage why);
void tide_unblock(struct tide_worker *worker);

void tide_blocking_end_all_slow(struct tide_context *context);

/* At the end of a task, a callback or a helper's piece, for begins that have had no end. */
static inline void tide_blocking_end_all(struct tide_context *context)
{
	if (tide_unlikely(context->regions))
		tide_blocking_end_all_slow(context);
}

#endif
