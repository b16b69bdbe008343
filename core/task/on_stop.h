/* SPDX-License-Identifier: MIT */
/* What running tasks have asked to have called when they are told to stop. */
#ifndef TIDE_ON_STOP_H
#define TIDE_ON_STOP_H

#include "task/context.h"

/*
 * After making tide_should_stop() true: call what the stopped tasks have named. @stopped is a job, a
 * group or a work item, or NULL for every task of the pool. Others are left to their own stoppers.
 */
void tide_call_stop_hooks(struct tide_owner *owner, const void *stopped);

void tide_stop_hook_clear_slow(struct tide_context *context);

/* At a task's end. It waits out a call in progress. */
static inline void tide_stop_hook_clear(struct tide_context *context)
{
	if (tide_unlikely(context->has_stop_hook))
		tide_stop_hook_clear_slow(context);
}

#endif
