/* SPDX-License-Identifier: MIT */
/* The lists behind tide_stop_listen(). */
#ifndef TIDE_STOP_LISTENERS_H
#define TIDE_STOP_LISTENERS_H

#include "task/context.h"

/* Call the listeners of the tasks for which @is_stopped is true. */
void tide_call_stop_listeners(struct tide_owner *owner, const void *stopped,
			      bool (*is_stopped)(const struct tide_context *context,
						 const void *stopped));

void tide_stop_listeners_dismiss_slow(struct tide_context *context);

/* At a task's end: those that outlive it will hear nothing. */
static inline void tide_stop_listeners_dismiss(struct tide_context *context)
{
	if (tide_unlikely(context->stop_listeners || atomic_load(&context->pieces_have_listened)))
		tide_stop_listeners_dismiss_slow(context);
}

#endif
