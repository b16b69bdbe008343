/* SPDX-License-Identifier: MIT */
/*
 * On wfcq, a plain submit that fits and needs no new worker waits for no thread: wherever a
 * submitter or a worker is frozen, other submits return. On every backend, each task runs after the
 * thaw with no further call, so a wake-up that was left to the frozen thread is not lost.
 */
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fixture.h"
#include "races.h"
#include "stepper.h"

/* More than a block of wfcq's nodes. */
#define FLOOD 2800

#define WORKERS 2

static _Atomic uint64_t submitted, ran;

static void count(void *unused)
{
	(void)unused;
	tally(&ran, 1);
}

static int submit_counted(void *tasks)
{
	tally(&submitted, (int64_t)(uintptr_t)tasks);
	submit_many(count, NULL, (uintptr_t)tasks);
	return 0;
}

#define TASKS(n) ((void *)(uintptr_t)(n))

static void open_with_sleepers(void)
{
	config.spin = 1; /* one look, so that a search is among the steps */
	pool_open(WORKERS, WORKERS, TIDE_UNBOUNDED);
	CHECK_OK(tide_pool_prestart(pool));
	await_quiet();
}

static void await_every_task(void)
{
	AWAIT(peek(&ran) == peek(&submitted));
}

static bool is_lock_free(void)
{
	return strcmp(tide_backend(), "wfcq") == 0;
}

static void submit_past_frozen_thread(size_t tasks)
{
	struct call rival;

	call_start(&rival, submit_counted, TASKS(tasks));
	AWAIT(rival.returned || (!is_lock_free() && take_census("").awake == 0));
	thaw();
	call_join(&rival);
	test_progress();
}

/* A lone task shows a lost wake-up, which a flood would mend. A flood needs a new block. */
static void at_each_step_of(int (*fn)(void *arg), void *arg)
{
	for (size_t tasks = 1; tasks <= (is_lock_free() ? FLOOD : 1); tasks += FLOOD - 1) {
		unsigned int step = 0;
		struct call victim;
		bool froze;

		do {
			freeze_at_step(++step);
			call_start(&victim, fn, arg);
			froze = has_frozen_once_quiet();
			if (froze)
				submit_past_frozen_thread(tasks);
			call_join(&victim);
			await_every_task();
			await_quiet();
		} while (froze);
		test_note("%u steps", step - 1);
		CHECK_GE(step, 5);
	}
}

/* The steps are the submitter's, and those of the worker that wakes, runs the task and sleeps. */
TEST(a_submit_and_the_worker_that_it_wakes)
{
	open_with_sleepers();
	at_each_step_of(submit_counted, TASKS(1));
}

static int change_keep_alive(void *unused)
{
	(void)unused;
	config.core_timeout = true;
	config.keep_alive += TIDE_SEC(3600);
	return tide_pool_configure(pool, &config, TIDE_SET_KEEP_ALIVE | TIDE_SET_CORE_TIMEOUT);
}

TEST(a_change_that_rouses_the_sleepers)
{
	open_with_sleepers();
	at_each_step_of(change_keep_alive, NULL);
}

TEST(a_submitter_that_brings_a_block_or_a_ring)
{
	for_each_race(race)
	{
		struct call victim;

		if (!strstr(race->name, "refill:") && !strstr(race->name, "has a larger one") &&
		    !strstr(race->name, "store: has a place"))
			continue;
		pool_open(WORKERS, WORKERS, TIDE_UNBOUNDED);
		occupy(WORKERS);
		call_start_frozen(race, &victim, submit_counted, TASKS(FLOOD));
		release(&held, WORKERS);
		submit_past_frozen_thread(2 * FLOOD);
		call_join(&victim);
		await_every_task();
		pool_destroy();
	}
	CHECK_GE(ran, FLOOD);
}

/* These two hold on every backend, since the frozen thread is not in the store. */
static void submit_while_list_is_locked(const char *point)
{
	struct call victim;

	open_with_sleepers();
	call_start_frozen(race_named(point), &victim, submit_counted, TASKS(1));
	submit_counted(TASKS(1));
	CHECK_GE(race_named("waitlist: wake-up owed, lock not tried again")->arrivals, 1);
	thaw();
	call_join(&victim);
	await_every_task();
}

TEST(a_submit_does_not_wait_for_a_worker_that_is_joining_the_sleepers)
{
	submit_while_list_is_locked("waitlist: holds the lock to be listed");
}

TEST(a_submit_does_not_wait_for_another_that_is_waking_a_worker)
{
	submit_while_list_is_locked("waitlist: holds the lock to wake");
}

/* The holder has come and gone before the debt is noted, and will not see it. */
TEST(a_submit_that_leaves_a_wake_up_to_nobody_does_it_itself)
{
	struct call victim;

	pool_open(1, 1, 10);
	race_freeze(race_named("waitlist: holds the lock to be listed"));
	CHECK_OK(tide_pool_prestart(pool));
	await_frozen();
	race_freeze(race_named("waitlist: wake-up owed, lock not tried again"));
	call_start_blocked(&victim, submit_counted, TASKS(1));
	thaw();
	await_every_task();
	thaw();
	call_join(&victim);
}

static atomic_bool enough;

static int submit_in_spurts(void *unused)
{
	uint64_t sequence = test_options.seed;

	(void)unused;
	while (!enough) {
		submit_counted(TASKS(1 + random_below(&sequence, 200)));
		if (!random_below(&sequence, 4))
			sleep_for(1); /* so that the workers go to sleep */
	}
	return 0;
}

static void freeze_in_handler(int number)
{
	(void)number;
	freeze();
}

TEST(a_submitter_or_a_worker_at_any_instruction)
{
	struct sigaction action = { .sa_handler = freeze_in_handler };
	struct tide_worker_info workers[WORKERS] = { TIDE_WORKER_INFO_INIT };
	uint64_t sequence = test_options.seed;
	struct call victim;

	CHECK_OK(sigaction(SIGUSR1, &action, NULL));
	open_with_sleepers();
	CHECK_OK(tide_pool_workers(pool, workers, &(size_t){ WORKERS }));
	call_start(&victim, submit_in_spurts, NULL);
	for (int round = 0; round < (is_lock_free() ? ROUNDS(200) : 3); round++) {
		uint64_t who = random_below(&sequence, 2 * WORKERS);

		sleep_for((int64_t)random_below(&sequence, TIDE_MS(0.1)));
		if (who < WORKERS)
			CHECK_OK(syscall(SYS_tgkill, getpid(), workers[who].tid, SIGUSR1));
		else
			CHECK_OK(pthread_kill(victim.thread, SIGUSR1));
		await_frozen();
		submit_past_frozen_thread(round % 8 ? 1 : FLOOD);
	}
	enough = true;
	call_join(&victim);
	await_every_task();
}
