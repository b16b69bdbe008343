// SPDX-License-Identifier: MIT
/*
 * libuv has one pool for the process. Work may be queued only from a loop's own thread, and comes
 * back to that loop, so each submitting thread has a loop and turns it now and then.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "harness/shim.h"
#include "subjects/subject.h"

#define SUBMITS_PER_TURN 1024

const struct subject subject = { "peer",
				 VERSION_OF(UV_VERSION_MAJOR, UV_VERSION_MINOR, UV_VERSION_PATCH),
				 "uv_queue_work(), from a loop for each producer" };

const struct pool_abilities pool_can = { .deep_backlog = true, .sized_once = true };

static pthread_key_t loop_key;
static _Thread_local uv_loop_t *own_loop;
static _Thread_local unsigned int submits;

static void close_loop(void *loop)
{
	uv_run(loop, UV_RUN_DEFAULT);
	bench_check(uv_loop_close(loop), "uv_loop_close");
	free(loop);
	own_loop = NULL;
}

static void open_loop(void)
{
	own_loop = bench_alloc(1, sizeof(*own_loop));
	bench_check(uv_loop_init(own_loop), "uv_loop_init");
	bench_check(pthread_setspecific(loop_key, own_loop), "pthread_setspecific");
}

static void run(uv_work_t *work)
{
	task_run(work->data);
}

static void reap(uv_work_t *work, int status)
{
	bench_check(status, "uv_queue_work");
	free(work);
}

void *pool_create(const struct pool_settings *settings)
{
	char workers[16];

	snprintf(workers, sizeof(workers), "%u", settings->workers);
	setenv("UV_THREADPOOL_SIZE", workers, 1);
	bench_check(pthread_key_create(&loop_key, close_loop), "pthread_key_create");
	return &loop_key;
}

void pool_submit(void *pool, void *token)
{
	uv_work_t *work = malloc(sizeof(*work));

	(void)pool;
	if (!work)
		bench_fail("out of memory");
	if (!own_loop)
		open_loop();
	work->data = token;
	bench_check(uv_queue_work(own_loop, work, run, reap), "uv_queue_work");
	if (++submits % SUBMITS_PER_TURN == 0)
		uv_run(own_loop, UV_RUN_NOWAIT);
}

void pool_destroy(void *pool)
{
	(void)pool;
	if (own_loop)
		close_loop(own_loop);
	pthread_key_delete(loop_key);
}

/* The requests are made beforehand and used again. An unused one's data is the next such. */
struct loop {
	uv_loop_t uv;
	uv_work_t *unused;
	uv_work_t requests[];
};

static void put_back(struct loop *self, uv_work_t *work)
{
	work->data = self->unused;
	self->unused = work;
}

void *loop_create(void *pool, size_t in_flight)
{
	struct loop *self = bench_alloc(1, sizeof(*self) + in_flight * sizeof(uv_work_t));

	(void)pool;
	bench_check(uv_loop_init(&self->uv), "uv_loop_init");
	self->uv.data = self;
	for (size_t i = 0; i < in_flight; i++)
		put_back(self, &self->requests[i]);
	return self;
}

static void complete(uv_work_t *work, int status)
{
	void *token = work->data;

	if (status)
		bench_check(status, "uv_queue_work");
	put_back(work->loop->data, work);
	task_done(token);
}

void loop_submit(void *loop, void *token)
{
	struct loop *self = loop;
	uv_work_t *work = self->unused;
	int error;

	self->unused = work->data;
	work->data = token;
	error = uv_queue_work(&self->uv, work, run, complete);
	if (error)
		bench_check(error, "uv_queue_work");
}

void loop_turn(void *loop)
{
	uv_run(&((struct loop *)loop)->uv, UV_RUN_ONCE);
}

void loop_destroy(void *loop)
{
	bench_check(uv_loop_close(&((struct loop *)loop)->uv), "uv_loop_close");
	free(loop);
}
