/* SPDX-License-Identifier: MIT */
/* A timeout is a span, also where clock_gettime() lies, as under libfaketime. Here --wrap does. */
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "futures.h"
#include "gettime.h"

#define SPAN TIDE_MS(40)
#define MOST_CPU_TIME (SANITIZED ? INT64_MAX : SPAN / 2)
#define SECOND TIDE_SEC(1)
#define YEAR TIDE_SEC(365 * 24 * 3600)

/*
 * Only threads whose names start so are lied to: the case's own, which takes the name, and all that
 * are started after that. The watchdog is older, and so keeps the true time.
 */
#define DECEIVED "tide"

/* Set before any thread is lied to. */
static int64_t false_origin, true_origin;
static bool is_frozen;

static int64_t true_time(clockid_t clock)
{
	struct timespec time;

	CHECK_OK(real_gettime(clock, &time));
	return time.tv_sec * SECOND + time.tv_nsec;
}

static bool is_deceived(void)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	return strncmp(name, DECEIVED, strlen(DECEIVED)) == 0;
}

int fake_gettime(clockid_t clock, struct timespec *time)
{
	int64_t lie, fraction;

	if (clock != CLOCK_MONOTONIC || !is_deceived())
		return real_gettime(clock, time);
	lie = false_origin + (is_frozen ? 0 : true_time(clock) - true_origin);
	fraction = (lie % SECOND + SECOND) % SECOND;
	time->tv_sec = (time_t)((lie - fraction) / SECOND);
	time->tv_nsec = (long)fraction;
	return 0;
}

static void run_clock_from(int64_t origin)
{
	int64_t lie;

	false_origin = origin;
	true_origin = true_time(CLOCK_MONOTONIC);
	CHECK_OK(prctl(PR_SET_NAME, DECEIVED));
	lie = now();
	CHECK_GE(lie, origin);
	CHECK_LE(lie, origin + (true_time(CLOCK_MONOTONIC) - true_origin));
}

static void freeze_clock(void)
{
	is_frozen = true;
	run_clock_from(true_time(CLOCK_MONOTONIC));
	CHECK_EQ(now(), false_origin);
}

/* By the kernel's clock it lasts the span, and it is spent asleep. */
#define CHECK_SLEEPS_OUT(call)                                                      \
	do {                                                                        \
		int64_t began = true_time(CLOCK_MONOTONIC);                         \
		int64_t used = true_time(CLOCK_THREAD_CPUTIME_ID);                  \
		CHECK_EQ(call, -ETIMEDOUT);                                         \
		CHECK_GE(true_time(CLOCK_MONOTONIC) - began, SPAN);                 \
		CHECK_LE(true_time(CLOCK_THREAD_CPUTIME_ID) - used, MOST_CPU_TIME); \
	} while (0)

static void check_waits_in_a_pool(void)
{
	struct tide_task task = held_task_for(&held), impatient = task_for(&quick);
	struct tide_future *future;

	config.overflow = TIDE_BLOCK;
	config.block_timeout = SPAN;
	pool_open(1, 1, 0);
	CHECK_OK(tide_group_create(&task.group));
	future = future_of(task);
	latch_wait(&held.started, 1);

	CHECK_SLEEPS_OUT(tide_pool_wait_idle(pool, SPAN));
	CHECK_SLEEPS_OUT(tide_future_wait(future, SPAN, NULL));
	CHECK_SLEEPS_OUT(tide_group_wait(task.group, SPAN));
	CHECK_SLEEPS_OUT(submit_run(&quick));

	config.overflow = TIDE_REJECT;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW));
	impatient.submit_timeout = SPAN;
	CHECK_SLEEPS_OUT(tide_submit_task(pool, &impatient, NULL));

	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_SLEEPS_OUT(tide_pool_wait_terminated(pool, SPAN));

	release_all(&held);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	tide_group_release(task.group);
	pool_close();
}

static int take_patiently(void *queue)
{
	void *item;

	return tide_queue_take(queue, &item, YEAR);
}

static void check_waits_in_a_queue(void)
{
	struct tide_queue *queue;
	struct call taker;
	void *item;

	CHECK_OK(tide_queue_create(&queue, 1));
	CHECK_SLEEPS_OUT(tide_queue_take(queue, &item, SPAN));

	call_start_blocked(&taker, take_patiently, queue);
	CHECK_OK(tide_queue_put(queue, NULL, TIDE_NOWAIT));
	CHECK_OK(call_join(&taker));

	CHECK_OK(tide_queue_put(queue, NULL, TIDE_NOWAIT));
	CHECK_SLEEPS_OUT(tide_queue_put(queue, NULL, SPAN));
	tide_queue_destroy(queue);
}

static void check_every_wait(void)
{
	check_waits_in_a_pool();
	check_waits_in_a_queue();
}

static void count_stop(void *stops, void *worker_data)
{
	(void)worker_data;
	latch_add(stops, 1);
}

static void check_keep_alive(void)
{
	static struct latch stops;
	int64_t released;

	config.keep_alive = SPAN;
	config.context = &stops;
	config.on_thread_stop = count_stop;
	pool_open(1, 2, 0);
	occupy(2);
	released = true_time(CLOCK_MONOTONIC);
	release_all(&held);
	latch_wait(&stops, 1);
	CHECK_GE(true_time(CLOCK_MONOTONIC) - released, SPAN);
	await_quiet();
	CHECK_EQ(stats().threads, 1);
}

TEST(waits_end_with_the_clock_ahead)
{
	run_clock_from(true_time(CLOCK_MONOTONIC) + YEAR);
	check_every_wait();
}

TEST(waits_end_with_the_clock_behind)
{
	run_clock_from(0);
	check_every_wait();
}

TEST(waits_end_with_the_clock_negative)
{
	run_clock_from(-YEAR);
	check_every_wait();
}

TEST(waits_end_with_the_clock_frozen)
{
	freeze_clock();
	check_every_wait();
}

TEST(keep_alive_ends_with_the_clock_ahead)
{
	run_clock_from(true_time(CLOCK_MONOTONIC) + YEAR);
	check_keep_alive();
}

TEST(keep_alive_ends_with_the_clock_behind)
{
	run_clock_from(0);
	check_keep_alive();
}

TEST(keep_alive_ends_with_the_clock_negative)
{
	run_clock_from(-YEAR);
	check_keep_alive();
}

TEST(keep_alive_ends_with_the_clock_frozen)
{
	freeze_clock();
	check_keep_alive();
}
