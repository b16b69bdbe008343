/* SPDX-License-Identifier: MIT */
/* Hooks: what they are given, and what they and tasks may call. */
#include <unistd.h>

#include "fixture.h"

static _Thread_local int own_data;
static atomic_uint starts, stops;

static int store_own_data(void *context, void **worker_data)
{
	CHECK(context == &config);
	*worker_data = &own_data;
	starts++;
	return 0;
}

static void check_own_data_at_stop(void *context, void *worker_data)
{
	CHECK(context == &config && worker_data == &own_data);
	stops++;
}

static void hold_with_own_data(void *job)
{
	CHECK(tide_worker_data() == &own_data);
	hold(job);
}

static void open_with_thread_hooks(void)
{
	config.context = &config;
	config.on_thread_start = store_own_data;
	config.on_thread_stop = check_own_data_at_stop;
	pool_open(3, 3, 10);
}

TEST(each_worker_has_its_own_data_from_start_to_stop)
{
	open_with_thread_hooks();
	submit_many(hold_with_own_data, &held, 10);
	latch_wait(&held.started, 3);
	CHECK(tide_worker_data() == NULL);
	CHECK_EQ(stops, 0);
	pool_close();
	CHECK_EQ(starts, 3);
	CHECK_EQ(stops, 3);
}

static void hold_without_data(void *job)
{
	CHECK(tide_worker_data() == NULL);
	hold(job);
}

TEST(a_worker_keeps_the_hooks_that_it_started_with)
{
	open_with_thread_hooks();
	occupy(1);
	config.on_thread_start = NULL;
	config.on_thread_stop = NULL;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_THREAD_HOOKS));
	submit_many(hold_without_data, &held, 2);
	latch_wait(&held.started, 3);
	pool_close();
	CHECK_EQ(starts, 1);
	CHECK_EQ(stops, 1);
}

static void expect_no_data(void *job)
{
	CHECK(tide_worker_data() == NULL);
	run(job);
}

static void submit_to_full_pool(void *other)
{
	CHECK_OK(tide_submit(other, expect_no_data, &quick));
	CHECK_EQ(quick.ran_on, gettid());
	CHECK(tide_worker_data() == &own_data);
}

TEST(a_task_that_runs_on_another_pools_worker_does_not_get_its_data)
{
	struct tide_config full = TIDE_CONFIG_INIT;
	struct tide_pool *other;

	full.core_threads = 1;
	full.max_threads = 1;
	full.queue_capacity = 0;
	full.overflow = TIDE_CALLER_RUNS;
	CHECK_OK(tide_pool_create(&other, &full));
	CHECK_OK(tide_submit(other, hold, &held));
	open_with_thread_hooks();
	run_in_pool(submit_to_full_pool, other);
	release_all(&held);
	CHECK_OK(tide_pool_destroy(other));
}

static int hold_at_start(void *job, void **worker_data)
{
	(void)worker_data;
	hold(job);
	return 0;
}

static int prestart(void *unused)
{
	(void)unused;
	return tide_pool_prestart(pool);
}

TEST(prestart_waits_for_every_start_hook)
{
	struct call starter;

	config.context = &held;
	config.on_thread_start = hold_at_start;
	pool_open(3, 3, 0);
	release(&held, 2);
	call_start_blocked(&starter, prestart, NULL);
	CHECK_EQ(stats().threads, 3);
	release(&held, 1);
	CHECK_OK(call_join(&starter));
}

static void hold_at_stop(void *job, void *worker_data)
{
	(void)worker_data;
	hold(job);
}

TEST(termination_waits_for_stop_hooks)
{
	config.context = &held;
	config.on_thread_stop = hold_at_stop;
	pool_open(1, 1, 0);
	run_in_pool(run, &quick);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	latch_wait(&held.started, 1);
	CHECK_EQ(tide_pool_wait_terminated(pool, BRIEF), -ETIMEDOUT);
	CHECK_EQ(stats().state, TIDE_STOPPING);
}

/* These calls take the pool's locks, and those that would wait for the pool are refused. */
static void call_the_pool(void *job)
{
	struct tide_config current = TIDE_CONFIG_INIT;

	CHECK_OK(tide_pool_get_config(pool, &current));
	CHECK_OK(tide_pool_resize(pool, 1, 1, stats().queue_capacity));
	CHECK_OK(tide_pool_trim(pool));
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	CHECK_EQ(wait_terminated(NULL), -EDEADLK);
	CHECK_EQ(tide_pool_prestart(pool), -EDEADLK);
	CHECK_EQ(tide_pool_destroy(pool), -EDEADLK);
	run(job);
}

TEST(a_task_may_call_its_pool_but_not_wait_for_it)
{
	pool_open(1, 1, 0);
	run_in_pool(call_the_pool, &quick);
	CHECK_EQ(stats().state, TIDE_RUNNING);
}

TEST(so_may_a_task_that_the_caller_runs)
{
	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	CHECK_OK(tide_submit(pool, call_the_pool, &quick));
	CHECK_EQ(quick.ran_on, gettid());
}

static int call_at_start(void *job, void **worker_data)
{
	(void)worker_data;
	call_the_pool(job);
	return 0;
}

static void call_at_stop(void *job, void *worker_data)
{
	(void)worker_data;
	call_the_pool(job);
}

static void call_around_task(void *job, tide_fn *fn, void *arg)
{
	CHECK(fn == hold && arg == &held);
	call_the_pool(job);
}

static void call_at_drop(void *job, tide_fn *fn, void *arg, enum tide_outcome why)
{
	CHECK_EQ(why, TIDE_ABANDONED);
	call_around_task(job, fn, arg);
}

static int call_at_overflow(void *job, const struct tide_task *task)
{
	call_around_task(job, task->fn, task->arg);
	return 0;
}

TEST(so_may_every_hook)
{
	config.context = &quick;
	config.on_thread_start = call_at_start;
	config.on_thread_stop = call_at_stop;
	config.before_task = call_around_task;
	config.after_task = call_around_task;
	config.on_drop = call_at_drop;
	config.on_overflow = call_at_overflow;
	config.overflow = TIDE_CUSTOM;
	pool_open_full(1, 1);
	CHECK_OK(submit_hold(&held));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	pool_close();
	CHECK_EQ(runs(&quick), 6);
}

static void submit_to_own_pool(void *job)
{
	CHECK_OK(submit_run(job));
	CHECK_EQ(submit_run(job), -EDEADLK);
}

TEST(a_task_may_not_sleep_for_room_in_its_own_pool)
{
	config.overflow = TIDE_BLOCK;
	pool_open(1, 1, 1);
	run_in_pool(submit_to_own_pool, &quick);
	CHECK_EQ(runs(&quick), 1);
}
