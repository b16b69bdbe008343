/* SPDX-License-Identifier: MIT */
/* Spurious wake-ups and a storm of signals end no wait early, prolong none, and lose no wake-up. */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "futures.h"
#include "line.h"
#include "races.h"

#define INTERRUPTIONS 200

/* Something to wait for. It is out of reach once set up, until it is brought about. */
struct wait {
	void (*set_up)(void);
	int (*call)(int64_t timeout);
	void (*bring_about)(void);
	void (*tear_down)(void);
};

static struct tide_future *future;
static struct tide_group *group;
static struct tide_work *work;

static void fill_pool(void)
{
	struct tide_task task = held_task_for(&held);

	pool_open(1, 1, 0);
	CHECK_OK(tide_group_create(&group));
	task.group = group;
	future = future_of(task);
}

static void end_task(void)
{
	release(&held, 1);
}

static void end_task_and_pool(void)
{
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	end_task();
}

static void forget_pool(void)
{
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	tide_group_release(group);
	pool_destroy();
}

static int for_room(int64_t timeout)
{
	struct tide_task task = task_for(&quick);

	task.submit_timeout = timeout;
	return tide_submit_task(pool, &task, NULL);
}

static int for_future(int64_t timeout)
{
	return tide_future_wait(future, timeout, NULL);
}

static int for_group(int64_t timeout)
{
	return tide_group_wait(group, timeout);
}

static int for_idleness(int64_t timeout)
{
	return tide_pool_wait_idle(pool, timeout);
}

static int for_termination(int64_t timeout)
{
	return tide_pool_wait_terminated(pool, timeout);
}

static int for_room_for_all(int64_t timeout)
{
	struct tide_task tasks[] = { task_for(&quick), task_for(&quick) };

	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	tasks[0].submit_timeout = timeout;
	return tide_submit_all(pool, tasks, ARRAY_SIZE(tasks));
}

static void fill_and_pause_pool(void)
{
	struct tide_config paused = TIDE_CONFIG_INIT;
	unsigned int started = runs(&held);

	fill_pool();
	latch_wait(&held.started, started + 1);
	paused.paused = true;
	CHECK_OK(tide_pool_configure(pool, &paused, TIDE_SET_PAUSED));
}

static int for_standstill(int64_t timeout)
{
	return tide_pool_wait_paused(pool, timeout);
}

static void start_work(void)
{
	struct tide_task task = held_task_for(&held);
	unsigned int started = runs(&held);

	pool_open(1, 1, 0);
	task.done = NULL;
	CHECK_OK(tide_work_create(&work, pool, &task));
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, started + 1);
}

static void forget_work(void)
{
	tide_work_release(work);
	pool_destroy();
}

static int for_flush(int64_t timeout)
{
	return tide_work_flush(work, timeout);
}

static int for_cancel(int64_t timeout)
{
	return tide_work_cancel(work, timeout);
}

static void open_empty_line(void)
{
	CHECK_OK(line_open(1));
}

static void open_full_line(void)
{
	open_empty_line();
	put_many(1);
}

static void give_item(void)
{
	put_many(1);
}

static void give_room(void)
{
	take_many(1);
}

static const struct wait waits[] = {
	{ fill_pool, for_room, end_task, forget_pool },
	{ fill_pool, for_future, end_task, forget_pool },
	{ fill_pool, for_group, end_task, forget_pool },
	{ fill_pool, for_idleness, end_task, forget_pool },
	{ fill_pool, for_termination, end_task_and_pool, forget_pool },
	{ fill_pool, for_room_for_all, end_task, forget_pool },
	{ fill_and_pause_pool, for_standstill, end_task, forget_pool },
	{ start_work, for_flush, end_task, forget_work },
	{ start_work, for_cancel, end_task, forget_work },
	{ open_empty_line, line_take, give_item, line_close },
	{ open_full_line, line_put, give_room, line_close },
};

static struct latch timed_out;

static int wait_briefly_then_for_ever(void *arg)
{
	const struct wait *wait = arg;

	CHECK_TIMES_OUT(wait->call(BRIEF), BRIEF);
	latch_add(&timed_out, 1);
	return wait->call(TIDE_FOREVER);
}

/* @disturb is called again and again while the waiter waits, and raises *@count in the end. */
static void disturb_each_wait(void (*disturb)(struct call *waiter), _Atomic uint64_t *count)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(waits); i++) {
		struct call waiter;
		uint64_t enough;

		waits[i].set_up();
		call_start(&waiter, wait_briefly_then_for_ever, (void *)&waits[i]);
		AWAIT((disturb(&waiter), timed_out.count > i));
		enough = *count + INTERRUPTIONS;
		AWAIT((disturb(&waiter), waiter.returned || *count >= enough));
		early_wake_one_in = 0;
		await_quiet();
		CHECK(!waiter.returned);
		waits[i].bring_about();
		CHECK_OK(call_join(&waiter));
		waits[i].tear_down();
	}
}

static _Atomic uint64_t signals;

static void count_signal(int number)
{
	(void)number;
	tally(&signals, 1);
}

static void send_signal(struct call *waiter)
{
	pthread_kill(waiter->thread, SIGUSR1);
}

/* With no SA_RESTART, so that each signal ends a sleep. */
static void handle(void (*handler)(int number))
{
	CHECK_OK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL));
}

TEST(every_wait_rides_out_signals)
{
	handle(count_signal);
	disturb_each_wait(send_signal, &signals);
}

/* The signal is for a waiter that went to sleep before this was first called. */
static void forbid_sleep(struct call *waiter)
{
	early_wake_one_in = 1;
	send_signal(waiter);
}

TEST(every_wait_rides_out_spurious_wake_ups)
{
	handle(count_signal);
	disturb_each_wait(forbid_sleep, &early_wakes);
}

TEST(spurious_wake_ups_neither_shorten_nor_renew_keep_alive)
{
	int64_t start = now();

	early_wake_one_in = 1;
	config.keep_alive = 2 * BRIEF;
	pool_open(0, 1, 0);
	CHECK_OK(submit_run(&quick));
	AWAIT(stats().threads == 0);
	CHECK_GE(now() - start, config.keep_alive);
	CHECK_EQ(runs(&quick), 1);
}

TEST(spurious_wake_ups_make_no_timer_early)
{
	struct tide_task task = task_for(&quick);
	int64_t start = now();

	early_wake_one_in = 1;
	pool_open(1, 1, 1);
	task.done = NULL;
	CHECK_OK(tide_work_create(&work, pool, &task));
	CHECK_OK(tide_work_schedule(work, 2 * BRIEF, 0));
	task.delay = BRIEF;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	for (unsigned int due = 1; due <= 2; due++) {
		latch_wait(&quick.started, due);
		CHECK_GE(now() - start, due * BRIEF);
	}
	tide_work_release(work);
}

/* Traffic through a queue and a pool, both so small that their users block all the time. */
static atomic_bool calm;

static int produce(void *unused)
{
	(void)unused;
	while (!calm)
		put_many(1);
	tide_queue_close(line);
	return 0;
}

static int forward(void *unused)
{
	int count = 0;

	(void)unused;
	for (; !take_one(NULL); count++)
		CHECK_OK(submit_run(&quick));
	return count;
}

static struct call callers[2];

static void start_traffic(size_t capacity)
{
	config.overflow = TIDE_BLOCK;
	config.keep_alive = 0;
	pool_open(1, 3, capacity);
	CHECK_OK(line_open(capacity));
	call_start(&callers[0], produce, NULL);
	call_start(&callers[1], forward, NULL);
	latch_wait(&quick.finished, 1);
}

static void stop_traffic(void)
{
	int forwarded;

	calm = true;
	CHECK_OK(call_join(&callers[0]));
	forwarded = call_join(&callers[1]);
	CHECK_EQ(tide_queue_length(line), 0);
	line_close();
	latch_wait(&quick.finished, (unsigned int)forwarded);
	pool_close();
	CHECK_EQ(runs(&quick), forwarded);
}

static void count_signal_off_workers(int number)
{
	char name[16];

	prctl(PR_GET_NAME, name);
	CHECK(strncmp(name, "tide-", strlen("tide-")) != 0);
	count_signal(number);
}

static void storm(void)
{
	for (int burst = 0; burst < 10; burst++) {
		kill(getpid(), SIGUSR1);
		send_signal(&callers[0]);
		send_signal(&callers[1]);
	}
}

TEST(a_storm_of_signals_loses_nothing_and_spares_the_workers)
{
	sigset_t ours;

	handle(count_signal_off_workers);
	config.inherit_signals = false;
	start_traffic(2);
	/* The kernel would give this thread all that are sent to the process. */
	sigemptyset(&ours);
	sigaddset(&ours, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &ours, NULL);
	AWAIT((storm(), signals >= 10 * INTERRUPTIONS && runs(&quick) >= INTERRUPTIONS));
	stop_traffic();
}

static void freeze_here(int number)
{
	(void)number;
	freeze();
}

/* This reaches what no named point can, such as the middle of a backend's library. */
TEST(a_caller_may_be_frozen_at_any_instruction)
{
	handle(freeze_here);
	start_traffic(64);
	for (int round = 0; round < 100; round++) {
		latch_wait(&quick.finished, quick.finished.count + 1);
		send_signal(&callers[round % 2]);
		await_frozen();
		AWAIT(take_census("").awake == 0);
		thaw();
	}
	stop_traffic();
}
