/* SPDX-License-Identifier: MIT */
/* The one thread that a pool starts to keep time. */
#include <signal.h>

#include "shorthand.h"

static struct census timekeepers(void)
{
	await_quiet();
	return take_census("tide-timer");
}

TEST(a_pool_that_needs_no_clock_has_none)
{
	unsigned int before = take_census("").threads;
	struct tide_group *group = entered_group();
	struct tide_inbox *inbox = new_inbox();
	struct tide_task batch[] = {
		TASK(&quick, .priority = HIGH, .label = "label"),
		TASK(&quick, .key = 1, .queue_timeout = AGES),
		TASK(&quick, .key = 1, .after = group, .inbox = inbox),
	};

	config.paused = true;
	pool_open(1, 1, 3);
	CHECK_OK(tide_submit_all(pool, batch, 3));
	SET(EXPIRE_ON_TIME, expire_on_time, true);
	CHECK_OK(submit_run(&quick));
	SET(PAUSED, paused, false);
	leave_and_release(group);
	pool_wait_idle();
	CHECK_EQ(take_census("").threads, before + 1);
	CHECK_EQ(tide_inbox_dispatch(inbox, 1), 1);
	CHECK_OK(tide_inbox_destroy(inbox));
}

static int use_delay(void)
{
	return try_submit(TASK(&quick, .delay = AGES));
}

static int use_deadline(void)
{
	return try_submit(TASK(&quick, .queue_timeout = AGES));
}

static int use_batch(void)
{
	struct tide_task batch[] = { task_for(&quick), TASK(&quick, .delay = AGES) };

	return tide_submit_all(pool, batch, 2);
}

static int use_work(void)
{
	struct tide_work *work = (struct tide_work *)&config;
	int error = tide_work_create(&work, pool, &BARE(.fn = run, .arg = &quick));

	CHECK_EQ(work == NULL, error != 0);
	tide_work_release(work);
	return error;
}

static void check_first_use_starts_it(int (*use)(void))
{
	struct holdings before = holdings();

	config.expire_on_time = true;
	open_with_busy_worker(8);
	fault_arm(&thread_fault, 0);
	CHECK_EQ(use(), -ENOMEM);
	CHECK_LOAD(1, 0, 0);
	CHECK_EQ(stats().accepted, 1);
	CHECK_EQ(reports(&quick), 0);
	fault_disarm(&thread_fault);
	CHECK_OK(use());
	CHECK_OK(use_delay() || use_deadline() || use_work());
	CHECK_EQ(timekeepers().threads, 1);
	CHECK_EQ(stats().threads_started, 1);
	pool_close();
	check_nothing_leaked(before);
}

TEST(the_first_delay_starts_it_or_fails)
{
	check_first_use_starts_it(use_delay);
}

TEST(the_first_deadline_starts_it_or_fails)
{
	check_first_use_starts_it(use_deadline);
}

TEST(a_batch_with_a_delay_starts_it_or_fails_whole)
{
	check_first_use_starts_it(use_batch);
}

TEST(the_first_work_item_starts_it_or_fails)
{
	check_first_use_starts_it(use_work);
}

static int delay_a_task(void *unused)
{
	(void)unused;
	return use_delay();
}

TEST(racing_first_uses_start_just_one)
{
	struct call first, second;

	pool_open(1, 1, 1);
	call_start_creating(&first, delay_a_task, NULL);
	call_start(&second, delay_a_task, NULL);
	await_quiet();
	creation_resume();
	CHECK_OK(call_join(&first));
	CHECK_OK(call_join(&second));
	CHECK_EQ(timekeepers().threads, 1);
}

static int count_start(void *job, void **worker_data)
{
	(void)worker_data;
	run(job);
	return 0;
}

TEST(it_bears_the_pools_name_and_is_no_worker)
{
	size_t workers = 0;

	config.name = "dock";
	config.context = &held;
	config.on_thread_start = count_start;
	pool_open(1, 1, 1);
	CHECK_OK(use_delay());
	CHECK(is_held_back(&held));
	CHECK_EQ(take_census("dock-timer").threads, 1);
	CHECK_OK(tide_pool_workers(pool, NULL, &workers));
	CHECK_EQ(workers, 0);
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .delay = 1))), TIDE_COMPLETED);
	CHECK_EQ(quick.ran_on, held.ran_on);
}

static void expire_with(void (*done)(void *arg, enum tide_outcome outcome), struct job *job)
{
	SUBMIT(BARE(.fn = run, .arg = job, .done = done, .queue_timeout = BRIEF));
}

static void examine_own_thread(void *job, enum tide_outcome outcome)
{
	char name[16];
	sigset_t mask;

	CHECK_EQ(outcome, TIDE_EXPIRED);
	CHECK_OK(pthread_getname_np(pthread_self(), name, sizeof(name)));
	CHECK(strcmp(name, "tide-timer") == 0);
	CHECK_OK(pthread_sigmask(SIG_BLOCK, NULL, &mask));
	CHECK(sigismember(&mask, SIGTERM) && sigismember(&mask, SIGUSR1));
	CHECK(!sigismember(&mask, SIGSEGV));
	CHECK(tide_worker_data() == NULL);
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	CHECK_EQ(tide_pool_destroy(pool), -EDEADLK);
	run(job);
}

TEST(it_calls_the_callbacks_of_what_it_drops_with_signals_blocked)
{
	config.expire_on_time = config.inherit_signals = true;
	open_with_busy_worker(1);
	expire_with(examine_own_thread, &quick);
	latch_wait(&quick.finished, 1);
}

TEST(a_slow_callback_loses_no_timer_and_is_waited_for)
{
	static struct job slow;

	config.expire_on_time = true;
	open_with_busy_worker(1);
	expire_with(hold_as_done, &slow);
	latch_wait(&slow.started, 1);
	release_all(&held);
	await_quiet();
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	SUBMIT(TASK(&quick, .delay = 1));
	release_all(&slow);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

static void check_wakes_at_most(unsigned int times)
{
	struct census before = timekeepers();

	CHECK_EQ(before.threads, 1);
	sleep_for(20 * BRIEF);
	CHECK_LE(timekeepers().switches - before.switches, times);
}

TEST(it_sleeps_when_nothing_is_armed)
{
	struct tide_work *work;

	pool_open(1, 1, 1);
	work = new_work(run, &quick);
	CHECK_OK(tide_work_schedule(work, 0, BRIEF / 10));
	SUBMIT(TASK(&quick, .delay = BRIEF));
	latch_wait(&quick.finished, 3);
	CHECK_OK(tide_work_cancel(work, TIDE_FOREVER));
	pool_wait_idle();
	check_wakes_at_most(1);
	tide_work_release(work);
}

TEST(it_does_not_wake_for_each_cancelled_timer)
{
	struct tide_group *group = new_group();

	open_with_busy_worker(10);
	for (int i = 1; i <= 10; i++)
		SUBMIT(TASK(&quick, .delay = i * BRIEF, .group = group));
	CHECK_OK(tide_group_cancel(group));
	check_wakes_at_most(1);
	tide_group_release(group);
}

TEST(it_does_not_tick_towards_a_distant_timer)
{
	pool_open(1, 1, 0);
	CHECK_OK(use_delay());
	check_wakes_at_most(0);
}

TEST(a_due_task_runs_once_a_worker_can_start_again)
{
	struct tide_future *future;

	pool_open(1, 1, 1);
	CHECK_OK(use_delay());
	fault_arm(&thread_fault, 0);
	future = future_of(TASK(&held, .delay = BRIEF));
	AWAIT(stats().thread_failures > 0);
	fault_disarm(&thread_fault);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}
