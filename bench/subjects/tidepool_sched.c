// SPDX-License-Identifier: MIT
/* Keys, timers and an event loop, on tidepool. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <tidepool.h>
#include <unistd.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "subjects/subject.h"

static void submit(struct tide_pool *pool, struct tide_task *task, void *token,
		   struct tide_future **future)
{
	int error;

	task->fn = task_run;
	task->arg = token;
	error = tide_submit_task(pool, task, future);
	if (error)
		bench_check(error, "tide_submit_task");
}

/* A key needs no set-up. */
void *keys_create(void *pool, size_t count)
{
	(void)count;
	return pool;
}

void keys_submit(void *keys, size_t key, void *token)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.key = key + 1;
	submit(keys, &task, token, NULL);
}

void keys_destroy(void *keys)
{
	(void)keys;
}

struct timer {
	struct tide_future *future;
};

struct timers {
	struct tide_pool *pool;
	size_t count;
	struct timer slots[];
};

void *timers_create(void *pool, size_t count)
{
	struct timers *self = bench_alloc(1, sizeof(*self) + count * sizeof(struct timer));

	self->pool = pool;
	self->count = count;
	return self;
}

void timers_arm(void *timers, size_t slot, int64_t delay, void *token)
{
	struct timers *self = timers;
	struct tide_task task = TIDE_TASK_INIT;

	task.delay = delay;
	if (self->slots[slot].future)
		tide_future_release(self->slots[slot].future);
	submit(self->pool, &task, token, &self->slots[slot].future);
}

bool timers_cancel(void *timers, size_t slot)
{
	struct timer *timer = &((struct timers *)timers)->slots[slot];
	int error = tide_future_cancel(timer->future);

	tide_future_release(timer->future);
	timer->future = NULL;
	return !error;
}

void timers_destroy(void *timers)
{
	struct timers *self = timers;

	for (size_t slot = 0; slot < self->count; slot++)
		tide_future_release(self->slots[slot].future);
	free(self);
}

struct loop {
	struct tide_pool *pool;
	struct tide_inbox *inbox;
	size_t in_flight;
	int epoll;
};

void *loop_create(void *pool, size_t in_flight)
{
	struct loop *self = bench_alloc(1, sizeof(*self));
	struct epoll_event readable = { .events = EPOLLIN };

	self->pool = pool;
	self->in_flight = in_flight;
	bench_check(tide_inbox_create(&self->inbox), "tide_inbox_create");
	self->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (self->epoll < 0 ||
	    epoll_ctl(self->epoll, EPOLL_CTL_ADD, tide_inbox_fd(self->inbox), &readable))
		bench_check(errno, "epoll");
	return self;
}

static void complete(void *token, enum tide_outcome outcome)
{
	if (outcome != TIDE_COMPLETED)
		bench_fail("a task ended without running");
	task_done(token);
}

void loop_submit(void *loop, void *token)
{
	struct loop *self = loop;
	struct tide_task task = TIDE_TASK_INIT;

	task.done = complete;
	task.inbox = self->inbox;
	submit(self->pool, &task, token, NULL);
}

/* It polls before every dispatch, as a loop with other descriptors to serve must. */
void loop_turn(void *loop)
{
	struct loop *self = loop;
	struct epoll_event event;
	int ready = epoll_wait(self->epoll, &event, 1, (int)(WATCHDOG / MS(1))), called;

	if (!ready)
		bench_fail("gave up waiting for a completion");
	if (ready < 0 && errno != EINTR)
		bench_check(errno, "epoll_wait");
	called = tide_inbox_dispatch(self->inbox, self->in_flight);
	if (called < 0)
		bench_check(called, "tide_inbox_dispatch");
}

void loop_destroy(void *loop)
{
	struct loop *self = loop;

	close(self->epoll);
	bench_check(tide_inbox_destroy(self->inbox), "tide_inbox_destroy");
	free(self);
}
