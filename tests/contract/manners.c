/* SPDX-License-Identifier: MIT */
/* The pool disturbs neither its process nor other pools. */
#include <sched.h>
#include <signal.h>

#include "fixture.h"

static void use_as_a_stranger(void *unused)
{
	(void)unused;
	CHECK_OK(submit_run(&quick));
	pool_wait_idle();
	pool_close();
}

TEST(a_task_of_one_pool_may_wait_for_and_destroy_another)
{
	struct tide_pool *other;

	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit(other, use_as_a_stranger, NULL));
	CHECK_OK(tide_pool_destroy(other));
	CHECK_EQ(runs(&quick), 1);
}

TEST(pools_share_no_state)
{
	struct tide_pool *other;

	pool_open_full(1, 1);
	CHECK_OK(tide_pool_create(&other, &config));
	CHECK_OK(tide_submit(other, run, &quick));
	CHECK_OK(tide_pool_wait_idle(other, TIDE_FOREVER));
	CHECK_OK(tide_pool_shutdown(other, TIDE_ABANDON));
	CHECK_EQ(stats().accepted, 2);
	pool_close();
	CHECK(!held.told_to_stop);
	CHECK_OK(tide_pool_destroy(other));
}

static bool is_blocked(int signal)
{
	sigset_t mask;

	CHECK_OK(pthread_sigmask(SIG_BLOCK, NULL, &mask));
	return sigismember(&mask, signal);
}

static void check_worker_signals(void *unused)
{
	(void)unused;
	CHECK(is_blocked(SIGINT) && is_blocked(SIGTERM) && is_blocked(SIGHUP));
	CHECK(is_blocked(SIGUSR1) && is_blocked(SIGCHLD) && is_blocked(SIGRTMIN));
	CHECK(!is_blocked(SIGSEGV) && !is_blocked(SIGBUS));
	CHECK(!is_blocked(SIGFPE) && !is_blocked(SIGILL));
}

TEST(without_inherit_signals_workers_block_asynchronous_ones_only)
{
	bool was_blocked = is_blocked(SIGTERM);

	config.inherit_signals = false;
	pool_open(1, 1, 0);
	run_in_pool(check_worker_signals, NULL);
	CHECK_EQ(is_blocked(SIGTERM), was_blocked);
}

static void read_affinity(void *cpus)
{
	CHECK_OK(sched_getaffinity(0, sizeof(cpu_set_t), cpus));
}

static void check_affinity_is_the_creators(const cpu_set_t *creator, const cpu_set_t *submitter)
{
	cpu_set_t worker;

	CHECK_OK(sched_setaffinity(0, sizeof(*creator), creator));
	pool_open(TIDE_AUTO, TIDE_AUTO, 0);
	CHECK_LE(stats().core_threads, CPU_COUNT(creator));
	CHECK_OK(sched_setaffinity(0, sizeof(*submitter), submitter));
	run_in_pool(read_affinity, &worker);
	CHECK(CPU_EQUAL(&worker, creator));
	pool_close();
}

TEST(workers_take_the_affinity_of_the_creator)
{
	cpu_set_t all, one;

	read_affinity(&all);
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	check_affinity_is_the_creators(&all, &one);
	check_affinity_is_the_creators(&one, &all);
}

TEST(an_idle_pool_at_its_core_size_never_wakes)
{
	struct census before;

	config.keep_alive = TIDE_MS(1);
	pool_open_full(3, 0);
	release_all(&held);
	await_quiet();
	before = take_census("tide");
	CHECK_EQ(before.threads, 3);
	sleep_for(TIDE_MS(200));
	CHECK_EQ(take_census("tide").switches, before.switches);
}

TEST(the_library_starts_no_thread_but_its_workers)
{
	unsigned int before = take_census("").threads;

	pool_open_full(3, 3);
	CHECK_EQ(take_census("").threads, before + 3);
}

static void check_every_call_is_refused(void)
{
	struct tide_stats figures = TIDE_STATS_INIT;
	struct tide_task task = task_for(&quick);

	CHECK_EQ(submit_run(&quick), -ECHILD);
	CHECK_EQ(tide_submit_all(pool, &task, 1), -ECHILD);
	CHECK_EQ(tide_pool_configure(pool, &config, TIDE_SET_GROWTH), -ECHILD);
	CHECK_EQ(tide_pool_resize(pool, 1, 1, 1), -ECHILD);
	CHECK_EQ(tide_pool_get_config(pool, &config), -ECHILD);
	CHECK_EQ(tide_pool_stats(pool, &figures), -ECHILD);
	CHECK_EQ(tide_pool_prestart(pool), -ECHILD);
	CHECK_EQ(tide_pool_trim(pool), -ECHILD);
	CHECK_EQ(wait_idle(NULL), -ECHILD);
	CHECK_EQ(tide_pool_wait_paused(pool, TIDE_FOREVER), -ECHILD);
	CHECK_EQ(tide_pool_shutdown(pool, TIDE_ABANDON), -ECHILD);
	CHECK_EQ(wait_terminated(NULL), -ECHILD);
	CHECK_EQ(tide_pool_destroy(pool), -ECHILD);
}

static void check_only_the_old_pool_is_refused(void)
{
	struct tide_pool *fresh;

	check_every_call_is_refused();
	CHECK_OK(tide_pool_create(&fresh, NULL));
	CHECK_OK(tide_pool_wait_idle(fresh, TIDE_NOWAIT));
	check_every_call_is_refused();
	CHECK_OK(tide_pool_destroy(fresh));
}

TEST(a_forked_child_is_refused_and_the_parent_carries_on)
{
	pool_open(1, 1, 1);
	occupy(1);
	await_quiet();
	run_in_child(check_only_the_old_pool_is_refused);
	CHECK_OK(submit_run(&quick));
	pool_close();
	CHECK_EQ(runs(&quick), 1);
}
