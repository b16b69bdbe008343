/* SPDX-License-Identifier: MIT */
/* What running tasks have asked to have called when they are told to stop. */
#ifndef TIDE_ON_STOP_H
#define TIDE_ON_STOP_H

#include "task/context.h"

/* After making tide_should_stop() true in some of the pool's tasks: call what those have named. */
void tide_call_stop_hooks(struct tide_owner *owner);

void tide_stop_hook_clear_slow(struct tide_context *context);

/* At a task's end. It waits out a call in progress. */
static inline void tide_stop_hook_clear(struct tide_context *context)
{
	if (tide_unlikely(context->has_stop_hook))
		tide_stop_hook_clear_slow(context);
}

#endif
