/* SPDX-License-Identifier: MIT */
/* The ways in for a task. */
#include "admit.h"
#include "overflow.h"

static TIDE_COLD int overflow_plain(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.arg = arg;
	return tide_overflow(pool, &task);
}

int tide_submit(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	int err = tide_pool_check(pool);

	if (tide_unlikely(err))
		return err;
	if (tide_unlikely(!fn))
		return tide_refuse("fn is NULL");

	err = tide_gate_enter(&pool->channel.gate);
	if (tide_likely(!err))
		return tide_admit(pool, (struct tide_item){ fn, arg });
	return err == -EAGAIN ? overflow_plain(pool, fn, arg) : err;
}
