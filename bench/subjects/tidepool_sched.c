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

static void submit(struct tide_pool *pool, struct tide_task *task, void *token)
{
	int error;

	task->fn = task_run;
	task->arg = token;
	error = tide_submit_task(pool, task, NULL);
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
	submit(keys, &task, token);
}

void keys_destroy(void *keys)
{
	(void)keys;
}

/* Nor does a delay. */
void *timers_create(void *pool)
{
	return pool;
}

void timers_arm(void *timers, int64_t delay, void *token)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.delay = delay;
	submit(timers, &task, token);
}

void timers_destroy(void *timers)
{
	(void)timers;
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
	submit(self->pool, &task, token);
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
