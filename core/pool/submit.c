/* SPDX-License-Identifier: MIT */
/* The ways in for a task. */
#include <inttypes.h>

#include "pool/admit.h"
#include "pool/overflow.h"

static const struct tide_layout task_layout = {
	.name = "task",
	.size = sizeof(struct tide_task),
	.least = offsetof(struct tide_task, done),
};

static int submit_request(struct tide_pool *pool, struct tide_request *request)
{
	int err;

	tide_intake_add_defaults(&pool->intake, request);
	err = tide_gate_enter(&pool->gate);
	if (!err)
		return tide_admit_request(pool, request);
	return err == -EAGAIN ? tide_overflow(pool, request) : err;
}

static TIDE_COLD int submit_slow(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	struct tide_request request = { .task = TIDE_TASK_INIT };

	request.task.fn = fn;
	request.task.arg = arg;
	return submit_request(pool, &request);
}

int tide_submit(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	int err = tide_pool_check(pool);

	if (tide_unlikely(err))
		return err;
	if (tide_unlikely(!fn))
		return tide_refuse("fn is NULL");
	if (tide_unlikely(!tide_intake_is_bare(&pool->intake) || tide_gate_enter(&pool->gate)))
		return submit_slow(pool, fn, arg);
	return tide_admit(pool, (struct tide_item){ fn, arg });
}

static int check_task(const struct tide_task *task)
{
	if (!task->fn)
		return tide_refuse("task.fn is NULL");
	if (task->reserved)
		return tide_refuse("task.reserved is not zero");
	if (task->queue_timeout < 0)
		return tide_refuse("task.queue_timeout (%" PRId64 " ns) is negative",
				   task->queue_timeout);
	return 0;
}

int tide_submit_task(struct tide_pool *pool, const struct tide_task *task,
		     struct tide_future **future)
{
	struct tide_request request = { .task = TIDE_TASK_INIT, .future = future };
	int err = tide_pool_check(pool);

	if (future)
		*future = NULL;
	if (!err)
		err = tide_abi_read(&task_layout, &request.task, task);
	if (!err)
		err = check_task(&request.task);
	return err ? err : submit_request(pool, &request);
}
