/* SPDX-License-Identifier: MIT */
/* Whole pools, through the public API. No wait has a timeout, which could hide a lost wake-up. */
#include <errno.h>
#include <tidepool.h>

#include "scenario.h"

static struct tide_pool *create_pool(unsigned int threads, size_t capacity, bool timing)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	config.core_threads = config.max_threads = threads;
	config.queue_capacity = capacity;
	config.keep_alive = TIDE_FOREVER;
	config.overflow = TIDE_BLOCK;
	config.timing = timing;
	config.spin = choose(2) ? 0 : TIDE_NOWAIT;
	CHECK(!tide_pool_create(&pool, &config));
	return pool;
}

static void count_run(void *runs)
{
	++*(int *)runs;
}

static struct tide_task task_for(tide_fn *fn, void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.arg = arg;
	return task;
}

static struct tide_future *start(struct tide_pool *pool, tide_fn *fn, void *arg)
{
	struct tide_task task = task_for(fn, arg);
	struct tide_future *future;

	CHECK(!tide_submit_task(pool, &task, &future));
	return future;
}

static void await(struct tide_future *future)
{
	CHECK(!tide_future_wait(future, TIDE_FOREVER, NULL));
	tide_future_release(future);
}

static void submit_and_wait(void *pool)
{
	int runs[2] = { 0 };

	CHECK(!tide_submit(pool, count_run, &runs[0]));
	CHECK(!tide_submit(pool, count_run, &runs[1]));
	CHECK(!tide_pool_wait_idle(pool, TIDE_FOREVER));
	CHECK(runs[0] == 1 && runs[1] == 1);
}

SCENARIO(pool_runs_every_task, .executions = 200, .uses_store = true)
{
	struct tide_pool *pool = create_pool(1 + choose(2), choose(3), choose(2));

	TOGETHER(pool, submit_and_wait, submit_and_wait);
	CHECK(!tide_pool_destroy(pool));
}

static void watch(void *pool)
{
	struct tide_worker_info worker = { .size = sizeof(worker) };
	struct tide_timing timing = { .size = sizeof(timing) };
	struct tide_stats stats = { .size = sizeof(stats) };

	CHECK(!tide_pool_workers(pool, &worker, &(size_t){ 1 }));
	CHECK(!worker.fn || (worker.fn == count_run && worker.arg));
	CHECK(!tide_pool_timing(pool, &timing));
	CHECK(timing.run.count <= 2 && timing.wait.count <= 2);
	CHECK(!tide_pool_stats(pool, &stats));
	CHECK(stats.completed <= 2);
}

SCENARIO(pool_is_watched, .executions = 200)
{
	struct tide_pool *pool = create_pool(1, 2, true);

	TOGETHER(pool, submit_and_wait, watch);
	CHECK(!tide_pool_destroy(pool));
}

static void shrink_and_grow(void *pool)
{
	CHECK(!tide_pool_resize(pool, 0, 1, 0));
	CHECK(!tide_pool_resize(pool, 2, 2, 1));
}

SCENARIO(pool_is_resized, .executions = 200, .uses_store = true)
{
	struct tide_pool *pool = create_pool(2, 2, false);

	CHECK(tide_pool_prestart(pool) >= 0);
	TOGETHER(pool, submit_and_wait, shrink_and_grow);
	CHECK(!tide_pool_destroy(pool));
}

SCENARIO(late_cancel_sees_the_result, .executions = 600)
{
	struct tide_pool *pool = create_pool(1, 1, choose(2));
	int runs = 0, err;
	struct tide_future *future = start(pool, count_run, &runs);

	for (unsigned int turns = choose(30); turns; turns--)
		sched_yield();
	while ((err = tide_future_cancel(future)) == -EBUSY)
		sched_yield();
	CHECK(runs == (err == -EALREADY));
	await(future);
	CHECK(!tide_pool_destroy(pool));
}

static void await_subtask(void *pool)
{
	int runs = 0;

	await(start(pool, count_run, &runs));
	CHECK(runs == 1);
}

SCENARIO(task_waits_for_a_task, .executions = 200, .uses_store = true)
{
	struct tide_pool *pool = create_pool(1 + choose(2), 2, choose(2));

	await(start(pool, await_subtask, pool));
	CHECK(!tide_pool_destroy(pool));
}

struct chain {
	struct tide_pool *pool;
	struct tide_group *first, *second;
	int runs;
};

/* Two tasks of one key, and one that comes after them. */
static void await_chain(void *shared)
{
	struct chain *chain = shared;
	struct tide_task task = task_for(count_run, &chain->runs), last = task;

	task.key = 1;
	task.group = last.after = chain->first;
	last.group = chain->second;
	CHECK(!tide_submit_all(chain->pool, (struct tide_task[]){ task, task, last }, 3));
	CHECK(!tide_group_wait(chain->second, TIDE_FOREVER));
	CHECK(chain->runs == 3);
}

SCENARIO(task_waits_for_what_is_held_back, .executions = 300)
{
	struct chain chain = { .pool = create_pool(1 + choose(2), 4, choose(2)) };

	CHECK(!tide_group_create(&chain.first) && !tide_group_create(&chain.second));
	await(start(chain.pool, await_chain, &chain));
	tide_group_release(chain.first);
	tide_group_release(chain.second);
	CHECK(!tide_pool_destroy(chain.pool));
}

SCENARIO(key_and_group_order_their_tasks, .executions = 200, .uses_store = true)
{
	struct tide_pool *pool = create_pool(2, 4, choose(2));
	int runs = 0;
	struct tide_task task = task_for(count_run, &runs), last = task;
	struct tide_future *future;

	CHECK(!tide_group_create(&task.group));
	task.key = 1;
	CHECK(!tide_submit_all(pool, (struct tide_task[]){ task, task }, 2));
	last.after = task.group;
	last.delay = choose(2) ? TIDE_MS(1) : 0;
	CHECK(!tide_submit_task(pool, &last, &future));
	await(future);
	CHECK(runs == 3);
	tide_group_release(task.group);
	CHECK(!tide_pool_destroy(pool));
}

SCENARIO(work_item_never_runs_beside_itself, .executions = 200)
{
	struct tide_pool *pool = create_pool(2, 1, false);
	int runs = 0, queued = 0;
	struct tide_task task = task_for(count_run, &runs);
	struct tide_work *work;

	CHECK(!tide_work_create(&work, pool, &task));
	for (int i = 0; i < 3; i++) {
		queued += !tide_work_queue(work);
		for (unsigned int turns = choose(20); turns; turns--)
			sched_yield();
	}
	CHECK(!tide_work_flush(work, TIDE_FOREVER));
	CHECK(runs == queued);
	tide_work_release(work);
	CHECK(!tide_pool_destroy(pool));
}

/* It takes a while, so that helpers have time to come. */
static void count_runs(void *runs, size_t begin, size_t end)
{
	for (unsigned int turns = choose(30); turns; turns--)
		sched_yield();
	while (begin < end)
		count_run((int *)runs + begin++);
}

static void loop(void *pool)
{
	int runs[3] = { 0 };

	CHECK(!tide_parallel_for(pool, 0, 3, choose(2), count_runs, runs));
	CHECK(runs[0] == 1 && runs[1] == 1 && runs[2] == 1);
}

SCENARIO(loops_nest_in_a_fork, .executions = 300)
{
	struct tide_pool *pool = create_pool(2 + choose(2), 1, false);

	CHECK(!tide_parallel_invoke(pool, loop, pool, loop, pool));
	CHECK(!tide_pool_destroy(pool));
}
