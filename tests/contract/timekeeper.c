/* SPDX-License-Identifier: MIT */
/* The thread that a pool starts to keep time, and the one that calls back what expires on time. */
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
	CHECK(strcmp(name, "tide-expiry") == 0);
	CHECK_OK(pthread_sigmask(SIG_BLOCK, NULL, &mask));
	CHECK(sigismember(&mask, SIGTERM) && sigismember(&mask, SIGUSR1));
	CHECK(!sigismember(&mask, SIGSEGV));
	CHECK(tide_worker_data() == NULL);
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	CHECK_EQ(tide_pool_destroy(pool), -EDEADLK);
	run(job);
}

static void examine_on_drop(void *context, tide_fn *fn, void *job, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	examine_own_thread(job, why);
}

TEST(a_second_thread_calls_the_callbacks_of_what_expires_with_signals_blocked)
{
	config.expire_on_time = true;
	config.on_drop = examine_on_drop;
	open_with_busy_worker(1);
	expire_with(examine_own_thread, &quick);
	latch_wait(&quick.finished, 1);
	expire_with(NULL, &quick);
	latch_wait(&quick.finished, 2);
}

static struct census expiry_threads(void)
{
	await_quiet();
	return take_census("tide-expiry");
}

static void expire_and_wait(struct tide_task task)
{
	task.queue_timeout = 1;
	CHECK_EQ(take_outcome(future_of(task)), TIDE_EXPIRED);
}

TEST(the_first_such_callback_starts_it_and_it_ends_with_the_pool)
{
	struct holdings before = holdings();
	struct census idle;

	/* Not by the fixture, which would give it an on_drop. */
	config.expire_on_time = config.paused = true;
	CHECK_OK(tide_pool_create(&pool, &config));
	withdraw(future_of(TASK(&quick, .queue_timeout = AGES)));
	expire_and_wait(BARE(.fn = run, .arg = &quick));
	CHECK_EQ(expiry_threads().threads, 0);
	for (int i = 0; i < 3; i++)
		expire_and_wait(task_for(&quick));
	CHECK_EQ(quick.reported[TIDE_EXPIRED], 3);
	idle = expiry_threads();
	CHECK_EQ(idle.threads, 1);
	sleep_for(5 * BRIEF);
	CHECK_EQ(expiry_threads().switches, idle.switches);
	pool_destroy();
	check_nothing_leaked(before);
}

TEST(a_callback_is_called_even_if_that_thread_cannot_start)
{
	config.expire_on_time = true;
	open_with_busy_worker(2);
	CHECK_OK(use_delay());
	fault_arm(&thread_fault, 0);
	expire_and_wait(task_for(&quick));
	CHECK_EQ(reports(&quick), 1);
	fault_disarm(&thread_fault);
	expire_with(examine_own_thread, &quick);
	latch_wait(&quick.finished, 1);
}

static struct job slow;

static void check_finishes(unsigned int count)
{
	AWAIT(quick.finished.count >= count);
}

/* Each of these needs the timer thread, and the callback returns only after the last. */
static void check_time_is_kept_meanwhile(void)
{
	struct tide_work *work = new_work(run, &quick);

	SUBMIT(TASK(&quick, .delay = BRIEF));
	check_finishes(1);
	await_quiet();
	CHECK_OK(tide_work_queue(work));
	check_finishes(2);
	CHECK_OK(tide_work_schedule(work, BRIEF, BRIEF / 10));
	check_finishes(5);
	tide_work_release(work);
	CHECK_EQ(slow.finished.count, 0);
	release_all(&slow);
}

static void expire_slowly_behind_a_key(void)
{
	SUBMIT(TASK(&held, .key = 1, .delay = AGES));
	SUBMIT(BARE(.fn = run, .arg = &slow, .done = hold_as_done, .key = 1, .queue_timeout = 1));
	latch_wait(&slow.started, 1);
}

TEST(a_slow_callback_delays_no_timer_beside_sleeping_workers)
{
	config.expire_on_time = true;
	pool_open(4, 4, 4);
	CHECK_OK(tide_pool_prestart(pool));
	expire_slowly_behind_a_key();
	check_time_is_kept_meanwhile();
}

TEST(nor_in_a_pool_that_has_yet_to_start_its_one_worker)
{
	config.expire_on_time = true;
	pool_open(0, 1, 4);
	expire_slowly_behind_a_key();
	check_time_is_kept_meanwhile();
}

TEST(nor_once_a_worker_that_was_stuck_comes_free)
{
	config.expire_on_time = true;
	open_with_busy_worker(4);
	expire_with(hold_as_done, &slow);
	expire_with(hold_as_done, &slow);
	latch_wait(&slow.started, 1);
	sleep_for(BRIEF); /* the second deadline passes */
	await_quiet();
	release_all(&held);
	check_time_is_kept_meanwhile();
}

TEST(a_future_a_group_and_a_destroy_wait_for_the_callback)
{
	struct tide_group *group = new_group();
	struct tide_future *future;
	struct call destroyer;

	config.expire_on_time = true;
	open_with_busy_worker(2);
	expire_with(hold_as_done, &slow);
	latch_wait(&slow.started, 1);
	future = future_of(BARE(.fn = run, .arg = &slow, .done = hold_as_done, .group = group,
				.queue_timeout = 1));
	await_quiet();
	release_all(&held);
	test_set_fixture(NULL, NULL);
	call_start_blocked(&destroyer, destroy_pool, NULL);
	release(&slow, 1);
	latch_wait(&slow.started, 2);
	await_quiet();
	CHECK(!destroyer.returned && !has_ended(future));
	CHECK_EQ(tide_group_wait(group, TIDE_NOWAIT), -ETIMEDOUT);
	release(&slow, 1);
	CHECK_OK(call_join(&destroyer));
	CHECK_EQ(take_outcome(future), TIDE_EXPIRED);
	tide_group_release(group);
}

static void hold_and_retry(void *job, enum tide_outcome outcome)
{
	hold_as_done(job, outcome);
	SUBMIT(TASK(&quick, .delay = 1));
}

TEST(the_callback_may_retry_in_a_pool_that_quiesces)
{
	config.expire_on_time = true;
	open_with_busy_worker(1);
	expire_with(hold_and_retry, &slow);
	latch_wait(&slow.started, 1);
	shut_down(TIDE_QUIESCE);
	release_all(&held);
	await_quiet();
	release_all(&slow);
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_slow_callback_loses_no_timer_and_is_waited_for)
{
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

/* It then sleeps in spells, and the new timer is due after the longest of those. */
TEST(it_notices_a_new_timer_while_it_retries_a_failed_start)
{
	struct tide_future *distant;
	uint64_t attempts;

	pool_open(2, 2, 10);
	occupy(1);
	fault_arm(&thread_fault, 1); /* for the timer thread */
	distant = future_of(TASK(&slow, .delay = AGES));
	CHECK_OK(submit_hold(&held));
	attempts = peek(&thread_fault.strikes);
	AWAIT(peek(&thread_fault.strikes) >= attempts + 2);
	SUBMIT(TASK(&quick, .delay = TIDE_MS(300)));
	fault_disarm(&thread_fault);
	release_all(&held);
	latch_wait(&quick.finished, 1);
	withdraw(distant);
}
