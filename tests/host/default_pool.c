/* SPDX-License-Identifier: MIT */
/* The pool that a process's libraries share. tests/plugins has its life among shared objects. */
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "fixture.h"

static struct tide_stats default_stats(void)
{
	struct tide_stats now = TIDE_STATS_INIT;

	CHECK_OK(tide_pool_stats(tide_default_pool(), &now));
	return now;
}

static void run_in_default(tide_fn *fn, void *arg)
{
	CHECK_OK(tide_submit(tide_default_pool(), fn, arg));
	CHECK_OK(tide_pool_wait_idle(tide_default_pool(), TIDE_FOREVER));
}

static struct latch at_the_line;
static struct tide_pool *_Atomic seen;

static int race_for_first_use(void *unused)
{
	struct tide_pool *got, *other;

	(void)unused;
	latch_add(&at_the_line, 1);
	latch_wait(&at_the_line, 8);
	got = tide_default_pool();
	other = atomic_exchange(&seen, got);
	return !got || (other && other != got);
}

TEST(threads_that_race_get_one_pool_with_no_thread_yet)
{
	struct call racers[8];

	calls_start(racers, 8, race_for_first_use, NULL);
	calls_join(racers, 8, 0);
	CHECK_OK(tide_pool_get_config(seen, &config));
	CHECK(!strcmp(config.name, "default"));
	CHECK_EQ(default_stats().threads, 0);
}

static void try_to_end(void *unused)
{
	(void)unused;
	CHECK_EQ(tide_pool_shutdown(tide_default_pool(), TIDE_ABANDON), -EPERM);
	CHECK_EQ(tide_pool_destroy(tide_default_pool()), -EPERM);
	CHECK(strstr(tide_last_error(), "default pool"));
}

TEST(it_cannot_be_ended)
{
	try_to_end(NULL);
	run_in_default(try_to_end, NULL);
	CHECK_EQ(default_stats().completed, 1);
}

static void hold_blocked(void *job)
{
	tide_blocking_begin();
	hold(job);
	tide_blocking_end();
}

TEST(only_blocked_workers_call_for_more_and_the_queue_has_no_limit)
{
	static struct job blocked;

	CHECK_OK(setenv("TIDEPOOL_THREADS", "2", 1));
	for (int i = 0; i < 3; i++)
		CHECK_OK(tide_submit(tide_default_pool(), hold_blocked, &blocked));
	latch_wait(&blocked.started, 3);
	for (int i = 0; i < 3000; i++)
		CHECK_OK(tide_submit(tide_default_pool(), hold, &held));
	latch_wait(&held.started, 2);
	await_quiet();
	CHECK_EQ(default_stats().threads, 3 + 2);
	release_all(&blocked);
	release_all(&held);
	CHECK_OK(tide_pool_wait_idle(tide_default_pool(), TIDE_FOREVER));
}

static cpu_set_t main_cpus;
static int main_niceness;

static void check_traits(void *unused)
{
	cpu_set_t own;
	sigset_t blocked;

	(void)unused;
	CHECK_OK(sched_getaffinity(0, sizeof(own), &own));
	CHECK(CPU_EQUAL(&own, &main_cpus));
	CHECK_EQ(getpriority(PRIO_PROCESS, 0), main_niceness);
	CHECK_EQ(fegetround(), FE_TONEAREST);
	CHECK_OK(pthread_sigmask(SIG_BLOCK, NULL, &blocked));
	CHECK(sigismember(&blocked, SIGTERM));
}

static int be_odd_and_call_first(void *unused)
{
	cpu_set_t one;

	(void)unused;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	CHECK_OK(sched_setaffinity(0, sizeof(one), &one));
	CHECK_OK(setpriority(PRIO_PROCESS, 0, 19));
	fesetround(FE_UPWARD);
	return !tide_default_pool();
}

TEST(its_workers_take_nothing_from_the_first_caller)
{
	struct call first;

	CHECK_OK(sched_getaffinity(0, sizeof(main_cpus), &main_cpus));
	main_niceness = getpriority(PRIO_PROCESS, 0);
	call_start(&first, be_odd_and_call_first, NULL);
	CHECK_OK(call_join(&first));
	run_in_default(check_traits, NULL);
}

static void check_new_pool(void)
{
	CHECK(tide_default_pool() != seen);
	CHECK_EQ(tide_submit(seen, run, &quick), -ECHILD);
	CHECK_EQ(default_stats().accepted, 0);
	/* ThreadSanitizer lets no child of a process with threads start one. */
	if (!SANITIZED)
		run_in_default(run, &quick);
}

TEST(a_forked_child_gets_a_new_one)
{
	seen = tide_default_pool();
	run_in_default(run, &quick);
	await_quiet();
	run_in_child(check_new_pool);
	CHECK(tide_default_pool() == seen);
}

TEST(with_no_memory_it_is_null_and_can_be_asked_for_again)
{
	struct holdings before = holdings();
	uint64_t successes = 0;

	for (fault_arm(&memory_fault, 0); !tide_default_pool();
	     fault_arm(&memory_fault, ++successes)) {
		CHECK(strstr(tide_last_error(), "no memory"));
		check_nothing_leaked(before);
	}
	fault_disarm(&memory_fault);
	CHECK_GE(successes, 1);
	run_in_default(run, &quick);
}
