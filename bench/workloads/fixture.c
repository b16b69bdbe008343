// SPDX-License-Identifier: MIT
#include "workloads/fixture.h"

#include "harness/clock.h"
#include "harness/shim.h"

#define LOAD_BURST 256

void fixture_send(void *pool, enum task_kind kind, uint64_t first, uint64_t count)
{
	for (uint64_t i = first; i < first + count; i++)
		pool_submit(pool, task_token(kind, i));
}

void fixture_time_submit(void *pool, struct samples *samples)
{
	int64_t start = now();

	fixture_send(pool, TASK_EMPTY, samples->count, 1);
	samples_add(samples, now() - start);
}

void fixture_hold(void *pool, unsigned int workers)
{
	fixture_send(pool, TASK_HOLD, 0, workers);
	while (workers--)
		event_wait(&task_held, "a worker to take a task");
}

void fixture_release(unsigned int workers)
{
	while (workers--)
		event_post(&task_release);
}

static bool cannot_have(unsigned int workers)
{
	static unsigned int first;

	if (!first)
		first = workers;
	return bench_cannot(pool_can.sized_once && workers != first, "one pool size per process");
}

void *fixture_open(unsigned int workers, size_t capacity)
{
	struct pool_settings settings = { .workers = workers, .capacity = capacity };
	void *pool;

	if (bench_cannot(capacity != UNBOUNDED && !pool_can.bounded, "no bounded queue") ||
	    cannot_have(workers))
		return NULL;
	pool = pool_create(&settings);

	/* Holding all at once proves that they exist, in a pool that starts them lazily too. */
	fixture_hold(pool, workers);
	fixture_release(workers);
	ledger_settle();
	return pool;
}

void fixture_close(void *pool)
{
	ledger_settle();
	pool_destroy(pool);
	/* A repeat may have been queued behind the last task. */
	ledger_settle();
}

bool fixture_cannot_hold(size_t backlog)
{
	return bench_cannot(backlog > 10000 && !pool_can.deep_backlog,
			    "each submit walks the backlog");
}

bool fixture_cannot_resize(resize_fn *resize)
{
	return bench_cannot(!resize, "no such resize");
}

static void *keep_busy(void *arg)
{
	struct load *load = arg;

	for (uint64_t sent = 0; !atomic_load(&load->stop); nap(US(500)))
		for (; ledger_pending() < LOAD_BURST && !atomic_load(&load->stop);
		     sent += LOAD_BURST)
			fixture_send(load->pool, TASK_SPIN, sent, LOAD_BURST);
	return NULL;
}

void load_start(struct load *load, void *pool)
{
	*load = (struct load){ .pool = pool };
	task_lasting(US(10));
	event_clear(&thread_arrived);
	load->thread = thread_start(keep_busy, load);
	event_wait(&thread_arrived, "the load to start");
}

void load_stop(struct load *load)
{
	atomic_store(&load->stop, true);
	thread_join(load->thread);
}
