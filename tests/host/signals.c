/* SPDX-License-Identifier: MIT */
/* The signals that workers block, and what that means for profilers and child processes. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "traits.h"

#define SAMPLES 50

static bool mask_signal(int how, int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	return pthread_sigmask(how, &set, NULL) == 0;
}

static bool block_none(void)
{
	sigset_t set;

	sigemptyset(&set);
	return pthread_sigmask(SIG_SETMASK, &set, NULL) == 0;
}

static bool block_all(void)
{
	sigset_t set;

	sigfillset(&set);
	return pthread_sigmask(SIG_SETMASK, &set, NULL) == 0;
}

static bool block_sigprof(void)
{
	return block_none() && mask_signal(SIG_BLOCK, SIGPROF);
}

static bool block_sigvtalrm(void)
{
	return block_none() && mask_signal(SIG_BLOCK, SIGVTALRM);
}

static bool block_a_few(void)
{
	return block_sigvtalrm() && mask_signal(SIG_BLOCK, SIGUSR1) &&
	       mask_signal(SIG_BLOCK, SIGTRAP) && mask_signal(SIG_BLOCK, SIGRTMIN + 1);
}

static void handle(int signal, void (*handler)(int signal))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	CHECK_OK(sigaction(signal, &action, NULL));
}

static void check_default_mask(void)
{
	sigset_t mask = own_traits().blocked;

	CHECK_EQ(sigismember(&mask, SIGPROF), sigismember(&heritage.blocked, SIGPROF));
	CHECK_EQ(sigismember(&mask, SIGVTALRM), sigismember(&heritage.blocked, SIGVTALRM));
	CHECK(sigismember(&mask, SIGTERM) && sigismember(&mask, SIGALRM));
	CHECK(!sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGSYS));
}

TEST(a_starter_that_blocks_the_profiling_signals_leaves_no_mark)
{
	check_every_start(block_none, block_all, check_default_mask);
}

TEST(each_profiling_signal_is_blocked_if_the_creator_blocks_it)
{
	check_every_start(block_sigprof, block_none, check_default_mask);
	check_every_start(block_sigvtalrm, block_none, check_default_mask);
	check_every_start(block_all, block_none, check_default_mask);
}

static _Thread_local volatile sig_atomic_t is_in_task;
static _Atomic uint64_t samples, samples_in_task;

static void take_sample(int signal)
{
	(void)signal;
	tally(&samples_in_task, is_in_task);
	tally(&samples, 1);
}

static void work_under_timer(void *timer)
{
	static const struct itimerval on = { { 0, 1000 }, { 0, 1000 } }, off;

	is_in_task = true;
	CHECK_OK(setitimer(*(int *)timer, &on, NULL));
	/* ThreadSanitizer holds a signal back until the thread calls the C library. */
	while (peek(&samples) < SAMPLES)
		now();
	CHECK_OK(setitimer(*(int *)timer, &off, NULL));
	is_in_task = false;
}

static void check_samples_land_in_the_task(int timer, int signal)
{
	handle(signal, take_sample);
	pool_open_after(block_none, 1, 1);
	CHECK_OK(tide_submit(pool, work_under_timer, &timer));
	pool_wait_idle();
	CHECK_GE(peek(&samples_in_task), SAMPLES * 9 / 10);
}

TEST(a_profiler_of_all_cpu_time_sees_the_task)
{
	check_samples_land_in_the_task(ITIMER_PROF, SIGPROF);
}

TEST(a_profiler_of_user_time_sees_the_task)
{
	check_samples_land_in_the_task(ITIMER_VIRTUAL, SIGVTALRM);
}

/* Some that workers block, some that they may not, and some that they never do by default. */
static const int awaited[] = { SIGUSR1, SIGTERM, SIGPROF, SIGVTALRM, SIGTRAP, SIGFPE };

static void check_same_mask(const sigset_t *mask, const sigset_t *expected)
{
	for (int signal = 1; signal <= SIGRTMAX; signal++)
		if (sigismember(mask, signal) != sigismember(expected, signal))
			test_fail(__FILE__, __LINE__, "signal %d is wrongly %s", signal,
				  sigismember(mask, signal) ? "blocked" : "unblocked");
}

static void start_workers_with_signals_pending(void)
{
	sigset_t before, after, pending;

	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++) {
		handle(awaited[i], take_sample);
		CHECK(mask_signal(SIG_BLOCK, awaited[i]));
		CHECK_OK(pthread_kill(pthread_self(), awaited[i]));
	}
	before = own_traits().blocked;

	occupy(2);
	CHECK_OK(tide_pool_resize(pool, 3, 3, 0));
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_EQ(stats().threads, 3);

	CHECK_OK(sigpending(&pending));
	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		if (!sigismember(&pending, awaited[i]))
			test_fail(__FILE__, __LINE__, "signal %d got through", awaited[i]);
	after = own_traits().blocked;
	check_same_mask(&after, &before);
}

static void check_pending_signals_stay_pending(void)
{
	pool_open_after(block_none, 1, 1);
	CHECK_OK(tide_pool_resize(pool, 2, 2, 0));
	after_change(block_none, start_workers_with_signals_pending);
	CHECK_EQ(peek(&samples), 0);
}

TEST(a_start_unblocks_nothing_in_the_starter)
{
	check_pending_signals_stay_pending();
}

TEST(a_start_unblocks_nothing_in_the_starter_for_an_inherited_mask)
{
	config.inherit_signals = true;
	check_pending_signals_stay_pending();
}

static void check_inherited_mask(void)
{
	sigset_t mask = own_traits().blocked;

	check_same_mask(&mask, &heritage.blocked);
}

TEST(an_inherited_mask_is_exactly_the_creators)
{
	config.inherit_signals = true;
	check_every_start(block_none, block_all, check_inherited_mask);
	check_every_start(block_a_few, block_sigprof, check_inherited_mask);
	check_every_start(block_all, block_none, check_inherited_mask);
}

static bool inherits_signals(void)
{
	struct tide_config current = TIDE_CONFIG_INIT;

	CHECK_OK(tide_pool_get_config(pool, &current));
	return current.inherit_signals;
}

static void check_setting_is_kept(bool inherit)
{
	pool_open(1, 1, 0);
	CHECK_EQ(inherits_signals(), inherit);
	config.inherit_signals = !inherit;
	for (int bit = 0; bit < 64; bit++) {
		int err = tide_pool_configure(pool, &config, UINT64_C(1) << bit);

		CHECK(err == 0 || err == -EINVAL);
		CHECK_EQ(inherits_signals(), inherit);
	}
	pool_close();
}

TEST(inherit_signals_is_off_by_default_reported_and_fixed_for_life)
{
	check_setting_is_kept(false);
	config.inherit_signals = true;
	check_setting_is_kept(true);
}

/* The child is sent SIGTERM, and only then the end of its input. */
static void spawn_and_terminate(void *status)
{
	char *arguments[] = { "cat", NULL };
	posix_spawn_file_actions_t actions;
	int input[2];
	pid_t child;

	CHECK_OK(pipe2(input, O_CLOEXEC));
	CHECK_OK(posix_spawn_file_actions_init(&actions));
	CHECK_OK(posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO));
	CHECK_OK(posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ));
	posix_spawn_file_actions_destroy(&actions);

	CHECK_OK(kill(child, SIGTERM));
	close(input[0]);
	close(input[1]);
	CHECK_EQ(waitpid(child, status, 0), child);
}

static int fate_of_a_tasks_child(void)
{
	int status = -1;

	handle(SIGTERM, SIG_DFL);
	pool_open_after(block_none, 1, 1);
	run_in_pool(spawn_and_terminate, &status);
	return status;
}

TEST(a_tasks_child_has_sigterm_blocked_by_default)
{
	CHECK_EQ(fate_of_a_tasks_child(), 0);
}

TEST(a_tasks_child_dies_of_sigterm_with_an_inherited_mask)
{
	int status;

	config.inherit_signals = true;
	status = fate_of_a_tasks_child();
	CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}
