/* SPDX-License-Identifier: MIT */
/* Reading a caller's struct tide_task, and saying what is wrong with it. */
#ifndef TIDE_TASK_CHECK_H
#define TIDE_TASK_CHECK_H

#include <tidepool/task.h>

#include "base/abi.h"
#include "task/inbox.h"

extern const struct tide_layout tide_task_layout;

/* Returns 0, -EINVAL in words, or -ECHILD for an inbox of the parent process. */
int tide_task_check(const struct tide_task *task);

/* Check the caller's task. If it has another release's size, *@task is pointed at @copy instead. */
int tide_task_read(const struct tide_task **task, struct tide_task *copy);

/* The same with no check, for a task of @size, which is known to be plausible. */
static inline int tide_task_widen(const struct tide_task **task, size_t size,
				  struct tide_task *copy)
{
	const struct tide_task *given = *task;

	if (tide_likely(size == sizeof(*copy)))
		return 0;
	*task = copy;
	*copy = (struct tide_task)TIDE_TASK_INIT;
	return tide_abi_read_as(&tide_task_layout, copy, given, size);
}

/* Whether it passes through the parking. A bay's lock makes one step of joining two groups' lists. */
static inline bool tide_task_has_hold(const struct tide_task *task)
{
	return task->delay > 0 || task->key || task->after || task->second_group;
}

/* Whether it needs no job: it has nothing but a function, a priority and a submit timeout. */
static inline bool tide_task_is_simple(const struct tide_task *task)
{
	return !((uintptr_t)task->done | (uintptr_t)task->group | task->arg_size |
		 (uint64_t)task->queue_timeout | (uint64_t)task->delay | task->key |
		 task->key_limit | (uintptr_t)task->after | (uintptr_t)task->inbox |
		 (uintptr_t)task->label | (uintptr_t)task->arg_move | task->tenant | task->weight |
		 task->reserved | (uintptr_t)task->second_group);
}

/* Whether it is valid, of normal priority, never held back, and has no timeout or tenant of its own. */
static inline bool tide_task_is_common(const struct tide_task *task)
{
	return task && task->size == sizeof(*task) && task->fn &&
	       !((uint64_t)task->queue_timeout | (uint64_t)task->delay | task->key |
		 task->key_limit | (uint32_t)task->priority | (uintptr_t)task->after |
		 task->tenant | task->weight | task->reserved | (uintptr_t)task->second_group) &&
	       (tide_likely(!task->inbox) || (task->done && !tide_inbox_check(task->inbox))) &&
	       (task->arg_size ? task->arg && task->arg_size <= TIDE_ARG_ROOM : !task->arg_move);
}

/* Of one that is never held back, and has no timeout. */
static inline bool tide_task_needs_job(const struct tide_task *task)
{
	return task->done || task->group || task->label || task->arg_size;
}

#endif
