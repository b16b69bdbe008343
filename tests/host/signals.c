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

static void check_shielded_mask(void)
{
	sigset_t mask = own_traits().blocked;

	CHECK_EQ(sigismember(&mask, SIGPROF), sigismember(&heritage.blocked, SIGPROF));
	CHECK_EQ(sigismember(&mask, SIGVTALRM), sigismember(&heritage.blocked, SIGVTALRM));
	CHECK(sigismember(&mask, SIGTERM) && sigismember(&mask, SIGALRM));
	CHECK(!sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGSYS));
}

TEST(a_starter_that_blocks_the_profiling_signals_leaves_no_mark)
{
	config.inherit_signals = false;
	check_every_start(block_none, block_all, check_shielded_mask);
}

TEST(each_profiling_signal_is_blocked_if_the_creator_blocks_it)
{
	config.inherit_signals = false;
	check_every_start(block_sigprof, block_none, check_shielded_mask);
	check_every_start(block_sigvtalrm, block_none, check_shielded_mask);
	check_every_start(block_all, block_none, check_shielded_mask);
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
	config.inherit_signals = false;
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

/* Some that workers block, some that they may not, and some that they never do of themselves. */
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
	config.inherit_signals = false;
	check_pending_signals_stay_pending();
}

TEST(a_start_unblocks_nothing_in_the_starter_for_an_inherited_mask)
{
	check_pending_signals_stay_pending();
}

static void check_inherited_mask(void)
{
	sigset_t mask = own_traits().blocked;

	check_same_mask(&mask, &heritage.blocked);
}

TEST(an_inherited_mask_is_exactly_the_creators)
{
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

TEST(inherit_signals_is_on_by_default_reported_and_fixed_for_life)
{
	check_setting_is_kept(true);
	config.inherit_signals = false;
	check_setting_is_kept(false);
}

static void check_mask_in_task(void *unused)
{
	(void)unused;
	check_inherited_mask();
}

static void check_inherits_with(const struct tide_config *given)
{
	CHECK(block_a_few());
	heritage = own_traits();
	CHECK_OK(tide_pool_create(&pool, given));
	CHECK(inherits_signals());
	run_in_pool(check_mask_in_task, NULL);
	pool_destroy();
}

TEST(a_pool_with_no_config_inherits_the_mask)
{
	check_inherits_with(NULL);
}

TEST(so_does_one_whose_config_ends_before_the_field)
{
	config.inherit_signals = false;
	config.size = offsetof(struct tide_config, spin);
	check_inherits_with(&config);
	config.size = offsetof(struct tide_config, context);
	check_inherits_with(&config);
}

/* A thread that does not block it would take it, and end the process. */
static void check_no_thread_takes_a_signal(void)
{
	sigset_t pending;

	await_quiet();
	CHECK(mask_signal(SIG_BLOCK, SIGUSR1));
	CHECK_OK(kill(getpid(), SIGUSR1));
	await_quiet();
	CHECK_OK(sigpending(&pending));
	CHECK(sigismember(&pending, SIGUSR1));
}

TEST(the_timer_and_expiry_threads_take_no_signal_by_default)
{
	struct tide_task task = task_for(&quick);

	config.expire_on_time = true;
	pool_open_after(block_none, 0, 1);
	task.key = 1;
	task.delay = TIDE_SEC(3600);
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	task.delay = 0;
	task.queue_timeout = 1;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	AWAIT(quick.reported[TIDE_EXPIRED] == 1);
	CHECK_EQ(stats().threads, 0);
	check_no_thread_takes_a_signal();
}

TEST(without_inherit_signals_a_program_may_block_them_late)
{
	config.inherit_signals = false;
	pool_open_after(block_none, 2, 2);
	occupy(2);
	check_no_thread_takes_a_signal();
}

TEST(by_default_a_program_blocks_them_before_it_makes_the_pool)
{
	pool_open_after(block_a_few, 2, 2);
	occupy(2);
	check_no_thread_takes_a_signal();
}

static int signal_for_child;

/* The child is sent the signal, and only then the end of its input. */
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

	CHECK_OK(kill(child, signal_for_child));
	close(input[0]);
	close(input[1]);
	CHECK_EQ(waitpid(child, status, 0), child);
}

static int fate_of_a_tasks_child(int signal)
{
	int status = -1;

	signal_for_child = signal;
	handle(signal, SIG_DFL);
	pool_open_after(block_none, 1, 1);
	run_in_pool(spawn_and_terminate, &status);
	pool_close();
	return status;
}

TEST(a_tasks_child_dies_of_sigterm_or_sigint_by_default)
{
	static const int signals[] = { SIGTERM, SIGINT };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		int status = fate_of_a_tasks_child(signals[i]);

		CHECK(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
	}
}

TEST(a_tasks_child_has_sigterm_blocked_without_inherit_signals)
{
	config.inherit_signals = false;
	CHECK_EQ(fate_of_a_tasks_child(SIGTERM), 0);
}
