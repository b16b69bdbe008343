/* SPDX-License-Identifier: MIT */
#include "workers/blocked.h"

#include <tidepool/parallel.h>

#include "workers/wake.h"

static void count_blocked(struct tide_worker *worker, int change)
{
	tide_workers_add_blocked(worker->workers, change);
	tide_race("blocked: counted, not replaced");
	/* With one fewer too, since the load may by now need the worker that was added for it. */
	tide_workers_wake(worker->workers, TIDE_NEW_WORK);
}

/* The worker counts once, for however many reasons. */
struct tide_worker *tide_block(struct tide_blockage why)
{
	struct tide_worker *worker = tide_live_worker();

	if (!worker)
		return NULL;
	tide_activity_block(&worker->activity, why);
	if (!worker->reasons_blocked++)
		count_blocked(worker, 1);
	return worker;
}

void tide_unblock(struct tide_worker *worker)
{
	struct tide_blockage left = { .on = TIDE_ON_NOTHING };

	if (!worker)
		return;
	/* No task runs inside a wait that is blocked, so only a region can be around another reason. */
	if (--worker->reasons_blocked)
		left.on = TIDE_ON_REGION;
	tide_activity_block(&worker->activity, left);
	if (!worker->reasons_blocked)
		count_blocked(worker, -1);
}

/* That of the task which a region would end with, or NULL off a worker. */
static struct tide_context *region_holder(void)
{
	struct tide_context *context = tide_innermost;

	if (!tide_live_worker())
		return NULL;
	while (!context->running.fn && !context->worker)
		context = context->outer;
	return context;
}

void tide_blocking_begin(void)
{
	struct tide_context *context = region_holder();
	int saved_errno = errno;

	if (!context || context->regions++)
		return;
	tide_block((struct tide_blockage){ .on = TIDE_ON_REGION });
	errno = saved_errno;
}

void tide_blocking_end_all_slow(struct tide_context *context)
{
	/* It typically stands between a system call and the look at its errno. */
	int saved_errno = errno;

	context->regions = 0;
	tide_unblock(context->host);
	errno = saved_errno;
}

void tide_blocking_end(void)
{
	struct tide_context *context = region_holder();

	if (context && context->regions > 1)
		context->regions--;
	else if (context)
		tide_blocking_end_all(context);
}
