/* SPDX-License-Identifier: MIT */
#include "pool/task_check.h"

#include <inttypes.h>

#include "base/error.h"
#include "task/inbox.h"

const struct tide_layout tide_task_layout = {
	.name = "task",
	.size = sizeof(struct tide_task),
	.least = offsetof(struct tide_task, done),
};

static int check_schedule(const struct tide_task *task)
{
	if (task->queue_timeout < 0)
		return tide_refuse("task.queue_timeout (%" PRId64 " ns) is negative",
				   task->queue_timeout);
	if (task->priority < TIDE_PRIORITY_LOW || task->priority > TIDE_PRIORITY_HIGH)
		return tide_refuse("task.priority (%" PRId32 ") is no enum tide_priority",
				   task->priority);
	if (task->key_limit && !task->key)
		return tide_refuse("task.key_limit is %" PRIu32 ", but task.key is 0",
				   task->key_limit);
	if (task->after && task->after == task->group)
		return tide_refuse("task.after is task.group, so the task would wait for itself");
	if (task->second_group && task->second_group == task->after)
		return tide_refuse(
			"task.after is task.second_group, so the task would wait for itself");
	if (task->second_group && task->second_group == task->group)
		return tide_refuse("task.second_group is task.group");
	return 0;
}

int tide_task_check(const struct tide_task *task)
{
	int err;

	if (!task->fn)
		return tide_refuse("task.fn is NULL");
	if (task->arg_size && !task->arg)
		return tide_refuse("task.arg_size is %zu, but task.arg is NULL", task->arg_size);
	if (task->arg_size > PTRDIFF_MAX)
		return tide_refuse("task.arg_size (%zu) is too large", task->arg_size);
	if (task->arg_move && !task->arg_size)
		return tide_refuse("task.arg_move is set, but task.arg_size is 0");
	if (task->weight && !task->tenant)
		return tide_refuse("task.weight is %" PRIu32 ", but task.tenant is 0",
				   task->weight);
	if (task->reserved)
		return tide_refuse("task.reserved is not zero");
	if (task->inbox && !task->done)
		return tide_refuse("task.inbox is set, but task.done is NULL");
	err = check_schedule(task);
	return err || !task->inbox ? err : tide_inbox_check(task->inbox);
}

int tide_task_read(const struct tide_task **task, struct tide_task *copy)
{
	size_t size = *task ? (*task)->size : 0;
	int err = size == sizeof(*copy) ? 0 : tide_abi_check(&tide_task_layout, *task);

	if (!err)
		err = tide_task_widen(task, size, copy);
	return err ? err : tide_task_check(*task);
}
