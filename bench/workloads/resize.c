// SPDX-License-Identifier: MIT
/* Changing a pool's capacity and threads: the call, the time until it acts, and what it costs. */
#include "harness/clock.h"
#include "harness/resizing.h"
#include "harness/samples.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

#define WORKERS 2
/* More than the load ever queues. */
#define ROOM 1024

static bool resizes_threads(void)
{
	return bench_choice("of", (const char *const[]){ "capacity", "threads", NULL });
}

static bool is_loaded(void)
{
	return bench_choice("pool", (const char *const[]){ "idle", "loaded", NULL });
}

static void resize_call(void)
{
	bool threads = resizes_threads(), loaded = is_loaded();
	resize_fn *resize = threads ? pool_can.set_threads : pool_can.set_capacity;
	size_t backlog = loaded ? 0 : bench_arg("backlog", 0);
	size_t low = threads ? WORKERS : backlog + ROOM;
	size_t high = threads ? WORKERS + 1 : 4 * low;
	struct load load;
	void *pool;

	if (fixture_cannot_resize(resize) || fixture_cannot_hold(backlog))
		return;
	pool = fixture_open(WORKERS, threads ? UNBOUNDED : low);
	if (loaded) {
		load_start(&load, pool);
	} else if (backlog) {
		/* One more hold than workers, for the one that each change adds. */
		fixture_hold(pool, WORKERS);
		fixture_send(pool, TASK_HOLD, WORKERS, 1);
		fixture_send(pool, TASK_EMPTY, 0, backlog - 1);
	}
	nap(DOZE);

	/* Threads need a moment to come and go, or one change would merely cancel the last. */
	resizing_time_calls(resize, pool, low, high, threads || loaded ? US(100) : 0);

	if (loaded) {
		load_stop(&load);
	} else if (backlog) {
		fixture_release(WORKERS + 1);
		event_wait(&task_held, "the last hold");
	}
	fixture_close(pool);
}

static void spin_until_stopped(void *stop, uint64_t index)
{
	(void)index;
	event_post(&task_held);
	while (!atomic_load_explicit((atomic_bool *)stop, memory_order_relaxed))
		;
}

/* No task may end, since that would let the submitter through. So the load is one long task. */
static void unblock(void)
{
	bool loaded = is_loaded();
	atomic_bool stop = false;
	void *pool;

	if (fixture_cannot_resize(pool_can.set_capacity))
		return;
	pool = fixture_open(1, ROOM);
	task_setup.custom = spin_until_stopped;
	task_setup.context = &stop;
	fixture_send(pool, loaded ? TASK_CUSTOM : TASK_HOLD, 0, 1);
	event_wait(&task_held, "a worker to take a task");
	fixture_send(pool, TASK_EMPTY, 0, ROOM);

	resizing_time_unblock(pool_can.set_capacity, fixture_send, pool, ROOM);

	atomic_store(&stop, true);
	fixture_release(!loaded);
	fixture_close(pool);
}

/* Some pools start a thread only at a submit, so one follows the change. */
static int64_t time_new_worker(void *pool, bool loaded)
{
	int64_t start, took;

	if (!loaded)
		fixture_hold(pool, 1);
	nap(DOZE);
	event_clear(&thread_arrived);
	start = now();
	pool_can.set_threads(pool, 2);
	fixture_send(pool, TASK_EMPTY, 0, 1);
	took = event_wait(&thread_arrived, "a new worker") - start;
	if (!loaded) {
		fixture_release(1);
		ledger_settle();
	}
	return took;
}

static int64_t time_surplus_worker(void *pool)
{
	int64_t start;

	nap(DOZE);
	event_clear(&thread_left);
	start = now();
	pool_can.set_threads(pool, 1);
	if (pool_can.retires_after_task)
		fixture_send(pool, TASK_EMPTY, 1, 1);
	return event_wait(&thread_left, "a surplus worker to exit") - start;
}

static void resize_threads(void)
{
	bool loaded = is_loaded();
	struct samples started, gone;
	struct load load;
	void *pool;

	if (fixture_cannot_resize(pool_can.set_threads) ||
	    bench_cannot(loaded && pool_can.keeps_busy_workers, "a busy worker may never retire"))
		return;
	started = samples_create(bench_scaled(50));
	gone = samples_create(started.room);
	pool = fixture_open(1, UNBOUNDED);
	if (loaded)
		load_start(&load, pool);
	while (samples_wanted(&started)) {
		samples_add(&started, time_new_worker(pool, loaded));
		samples_add(&gone, time_surplus_worker(pool));
	}
	if (loaded)
		load_stop(&load);
	fixture_close(pool);
	samples_report(&started, "started_ns");
	samples_report(&gone, "gone_ns");
}

static void churn(void)
{
	bool threads = resizes_threads();
	resize_fn *resize = threads ? pool_can.set_threads : pool_can.set_capacity;
	struct producers producers = { .count = bench_arg("producers", 1),
				       .send = fixture_send,
				       .kind = task_lasting(bench_arg_or("task_ns", 0)) };
	size_t workers = bench_arg("workers", 1);
	size_t capacity = bench_arg_or("capacity", threads ? UNBOUNDED : 65536);

	if (fixture_cannot_resize(resize))
		return;
	producers.target = fixture_open(workers, capacity);
	if (!producers.target)
		return;
	if (threads)
		resizing_time_churn(resize, &producers, workers, workers, workers + 1);
	else
		resizing_time_churn(resize, &producers, capacity, capacity / 2, capacity * 3 / 2);
	fixture_close(producers.target);
}

BENCH_CASES static void cases(void)
{
	static const int backlogs[] = { 0, 1000, 1000000 };

	for (size_t i = 0; i < ARRAY_SIZE(backlogs); i++)
		bench_case(resize_call, "resize_call/of:capacity/backlog:%d", backlogs[i]);
	bench_case(resize_call, "resize_call/of:capacity/pool:loaded");
	for (size_t i = 0; i < ARRAY_SIZE(backlogs); i++)
		bench_case(resize_call, "resize_call/of:threads/backlog:%d", backlogs[i]);
	bench_case(resize_call, "resize_call/of:threads/pool:loaded");
	bench_case(unblock, "unblock/pool:idle");
	bench_case(unblock, "unblock/pool:loaded");
	bench_case(resize_threads, "resize_threads/pool:idle");
	bench_case(resize_threads, "resize_threads/pool:loaded");
	bench_case(churn, "churn/of:capacity/producers:4/workers:4");
	bench_case(churn, "churn/of:threads/producers:4/workers:4");
}
