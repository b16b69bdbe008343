/* SPDX-License-Identifier: MIT */
#include "workers/blocked.h"

#include <tidepool/parallel.h>

#include "workers/start.h"

/* The worker counts once, for however many reasons. */
struct tide_worker *tide_block(void)
{
	struct tide_worker *worker = tide_live_worker();
	struct tide_workers *workers;

	if (!worker || worker->reasons_blocked++)
		return worker;
	workers = worker->workers;
	tide_lock(&workers->lock);
	workers->blocked++;
	tide_workers_publish_duty(workers);
	tide_unlock(&workers->lock);
	tide_race("blocked: counted, not replaced");
	tide_workers_keep_up(workers);
	return worker;
}

void tide_unblock(struct tide_worker *worker)
{
	if (!worker || --worker->reasons_blocked)
		return;
	tide_lock(&worker->workers->lock);
	worker->workers->blocked--;
	tide_workers_publish_duty(worker->workers);
	tide_unlock(&worker->workers->lock);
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
	tide_block();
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
