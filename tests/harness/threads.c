/* SPDX-License-Identifier: MIT */
#include <limits.h>
#include <unistd.h>

#include "faults.h"
#include "harness.h"
#include "process.h"
#include "threads.h"

unsigned int latch_add(struct latch *latch, unsigned int amount)
{
	unsigned int count = atomic_fetch_add(&latch->count, amount) + amount;

	if (latch->waiters)
		syscall(SYS_futex, &latch->count, WAKE_PRIVATE, INT_MAX);
	return count;
}

static bool latch_sleep(struct latch *latch, unsigned int count, const struct timespec *timeout)
{
	unsigned int seen;

	latch->waiters++; /* before the look, so that latch_add() sees us or we see it */
	seen = latch->count;
	if (seen < count)
		syscall(SYS_futex, &latch->count, WAIT_PRIVATE, seen, timeout);
	latch->waiters--;
	return latch->count >= count;
}

void latch_wait(struct latch *latch, unsigned int count)
{
	while (!latch_sleep(latch, count, NULL))
		;
}

bool latch_wait_a_second(struct latch *latch, unsigned int count)
{
	return latch_sleep(latch, count, &(struct timespec){ .tv_sec = 1 });
}

static void *call_main(void *arg)
{
	struct call *call = arg;

	call->result = call->fn(call->arg);
	call->returned = true;
	return NULL;
}

void call_start(struct call *call, int (*fn)(void *arg), void *arg)
{
	*call = (struct call){ .fn = fn, .arg = arg };
	CHECK_OK(real_pthread_create(&call->thread, NULL, call_main, call));
}

void call_start_blocked(struct call *call, int (*fn)(void *arg), void *arg)
{
	call_start(call, fn, arg);
	await_quiet();
	CHECK(!call->returned);
}

int call_join(struct call *call)
{
	CHECK_OK(real_pthread_join(call->thread, NULL));
	return call->result;
}

void calls_start(struct call *calls, unsigned int count, int (*fn)(void *arg), void *arg)
{
	for (unsigned int i = 0; i < count; i++)
		call_start(&calls[i], fn, arg);
}

void calls_join(struct call *calls, unsigned int count, int result)
{
	for (unsigned int i = 0; i < count; i++)
		CHECK_EQ(call_join(&calls[i]), result);
}

unsigned int calls_returned(struct call *calls, unsigned int count)
{
	unsigned int returned = 0;

	for (unsigned int i = 0; i < count; i++)
		returned += calls[i].returned;
	return returned;
}
