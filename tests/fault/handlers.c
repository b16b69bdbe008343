/* SPDX-License-Identifier: MIT */
/*
 * tide_work_queue() needs nothing of any other thread, nor of the one that it interrupts. A caller
 * goes through the rest of the API, and it and the workers are stopped at the racy points, under each
 * lock, and wherever else a signal finds them.
 */
#include <signal.h>
#include <time.h>

#include "futures.h"
#include "line.h"
#include "races.h"

#define LAPS (SANITIZED ? 30 : 100)

/* Each run of the item passes more points, so they have to be rationed for the pool to be idle. */
#define INTERRUPTIONS_PER_CALL 12

static struct tide_work *bell, *other;
static struct tide_group *group;
static struct tide_inbox *inbox;

/* The calls to queue the bell, and how many of them the latest run has seen. Relaxed. */
static _Atomic uint64_t rings, heard;

static _Atomic uint64_t cancels_begun, cancels_over; /* of the bell */

static void hear(void *unused)
{
	(void)unused;
	atomic_store_explicit(&heard, peek(&rings), memory_order_relaxed);
}

static void ring(void)
{
	uint64_t locks = locks_taken(), allocations = fallible_calls();
	uint64_t over = atomic_load(&cancels_over);
	int saved = errno, error;

	tally(&rings, 1);
	errno = EDOM;
	error = tide_work_queue(bell);
	CHECK_EQ(errno, EDOM);
	CHECK(!error || error == -EALREADY ||
	      (error == -ECANCELED && atomic_load(&cancels_begun) > over));
	CHECK_EQ(locks_taken(), locks);
	CHECK_EQ(fallible_calls(), allocations);
	errno = saved;
}

/* It makes no call on the pool, as that could mend a lost wake-up. */
static void await_the_run(void)
{
	uint64_t rung = peek(&rings);

	AWAIT(peek(&heard) >= rung);
}

static void submit_plainly(void)
{
	submit_many(run, &quick, 6);
}

static void submit_and_wait(void)
{
	struct tide_task task = task_for(&quick);

	task.delay = 1;
	task.key = 1;
	task.priority = TIDE_PRIORITY_HIGH;
	task.queue_timeout = TIDE_SEC(3600);
	CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
}

static void submit_and_cancel(void)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future;

	task.delay = TIDE_SEC(3600);
	future = future_of(task);
	CHECK_OK(tide_future_cancel(future));
	tide_future_release(future);
}

static void use_the_group(void)
{
	struct tide_task tasks[] = { task_for(&quick), task_for(&quick) };

	tasks[0].group = tasks[1].after = group;
	CHECK_OK(tide_group_enter(group));
	CHECK_OK(tide_submit_all(pool, tasks, ARRAY_SIZE(tasks)));
	CHECK_OK(tide_group_cancel(group));
	CHECK_OK(tide_group_leave(group));
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

static void watch_for_a_stop(void *job)
{
	CHECK_OK(tide_on_stop(run, job));
}

static void use_the_inbox(void)
{
	struct tide_task task = task_for(&quick);

	task.fn = watch_for_a_stop;
	task.inbox = inbox;
	CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
	CHECK_EQ(tide_inbox_dispatch(inbox, 2), 1);
}

static struct tide_work *work_of(tide_fn *fn, void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_work *work;

	task.fn = fn;
	task.arg = arg;
	CHECK_OK(tide_work_create(&work, pool, &task));
	return work;
}

static void use_another_item(void)
{
	CHECK_OK(tide_work_queue(other));
	CHECK_OK(tide_work_schedule(other, TIDE_SEC(3600), TIDE_SEC(3600)));
	CHECK_OK(tide_work_flush(other, TIDE_FOREVER));
	CHECK_OK(tide_work_cancel(other, TIDE_FOREVER));
	tide_work_release(other);
	other = work_of(run, &quick);
}

static void use_the_same_item(void)
{
	int error = tide_work_queue(bell);

	CHECK(!error || error == -EALREADY);
	CHECK_OK(tide_work_schedule(bell, TIDE_SEC(3600), 0));
	CHECK_OK(tide_work_flush(bell, TIDE_FOREVER));
}

/* The last ring makes up for those that were taken back. */
static void cancel_the_same_item(void)
{
	atomic_fetch_add(&cancels_begun, 1);
	CHECK_OK(tide_work_cancel(bell, TIDE_FOREVER));
	atomic_fetch_add(&cancels_over, 1);
	ring();
}

static void resize(void)
{
	CHECK_OK(tide_pool_resize(pool, 3, 3, 1));
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_OK(tide_pool_resize(pool, 0, 2, 1));
	CHECK_OK(tide_pool_trim(pool));
}

static void pause_and_resume(void)
{
	struct tide_config settings = TIDE_CONFIG_INIT;

	CHECK_OK(tide_pool_get_config(pool, &settings));
	settings.paused = true;
	CHECK_OK(tide_pool_check_config(pool, &settings, TIDE_SET_PAUSED));
	CHECK_OK(tide_pool_configure(pool, &settings, TIDE_SET_PAUSED));
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	settings.paused = false;
	CHECK_OK(tide_pool_configure(pool, &settings, TIDE_SET_PAUSED));
}

static void read_the_pool(void)
{
	struct tide_worker_info worker = TIDE_WORKER_INFO_INIT;
	struct tide_timing timing = TIDE_TIMING_INIT;
	size_t count = 1;

	CHECK_EQ(stats().state, TIDE_RUNNING);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_OK(tide_pool_workers(pool, &worker, &count));
}

static void use_a_queue(void)
{
	CHECK_OK(line_open(1));
	put_many(1);
	take_many(1);
	line_close();
}

static void use_another_pool(void)
{
	struct tide_pool *brief;

	CHECK_OK(tide_pool_create(&brief, NULL));
	CHECK_OK(tide_submit(brief, run, &quick));
	CHECK_OK(tide_pool_shutdown(brief, TIDE_QUIESCE));
	CHECK_OK(tide_pool_wait_terminated(brief, TIDE_FOREVER));
	CHECK_OK(tide_pool_destroy(brief));
}

static void (*const calls[])(void) = {
	submit_plainly,	  submit_and_wait,   submit_and_cancel,	   use_the_group,  use_the_inbox,
	use_another_item, use_the_same_item, cancel_the_same_item, resize,	   pause_and_resume,
	read_the_pool,	  use_a_queue,	     use_another_pool,	   pool_wait_idle,
};

static void set_up(void (*handler)(int number))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_NODEFER };

	CHECK_OK(sigaction(SIGUSR1, &action, NULL));
	config.expire_on_time = config.timing = true;
	config.overflow = TIDE_BLOCK;
	pool_open(0, 2, 1);
	bell = work_of(hear, NULL);
	other = work_of(run, &quick);
	CHECK_OK(tide_group_create(&group));
	CHECK_OK(tide_inbox_create(&inbox));
}

static void tear_down(void)
{
	pool_close();
	tide_work_release(bell);
	tide_work_release(other);
	tide_group_release(group);
	CHECK_OK(tide_inbox_destroy(inbox));
}

/* So many more points go by, and then so many are interrupted. Relaxed. */
static _Atomic uint64_t points_passed, first_interrupted, last_interrupted;

static void interrupt_points(uint64_t spared, uint64_t count)
{
	uint64_t passed = peek(&points_passed);

	atomic_store_explicit(&last_interrupted, 0, memory_order_relaxed);
	atomic_store_explicit(&first_interrupted, passed + spared + 1, memory_order_relaxed);
	atomic_store_explicit(&last_interrupted, passed + spared + count, memory_order_relaxed);
}

static bool is_interrupted(void)
{
	uint64_t point = tally(&points_passed, 1);

	return point >= peek(&first_interrupted) && point <= peek(&last_interrupted);
}

static void perhaps_raise(void)
{
	if (is_interrupted())
		raise(SIGUSR1);
}

static atomic_bool silenced;

static void ring_in_handler(int number)
{
	(void)number;
	if (!atomic_load_explicit(&silenced, memory_order_relaxed))
		ring();
}

TEST(an_item_is_queued_from_a_handler_that_interrupts_any_call)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	uint64_t random = test_options.seed;
	timer_t timer;

	set_up(ring_in_handler);
	CHECK_OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
	race_visitor = perhaps_raise;
	for (size_t i = 0; i < LAPS * ARRAY_SIZE(calls); i++) {
		struct itimerspec soon = { .it_value.tv_nsec =
						   1 + (long)random_below(&random, 50000) };

		interrupt_points(random_below(&random, 1 << random_below(&random, 7)),
				 1 + random_below(&random, INTERRUPTIONS_PER_CALL));
		CHECK_OK(timer_settime(timer, 0, &soon, NULL));
		calls[i % ARRAY_SIZE(calls)]();
		await_the_run();
		test_progress();
	}
	race_visitor = (void (*)(void))NULL;
	CHECK_OK(timer_delete(timer));
	silenced = true;
	await_quiet();
	CHECK_GE(rings, 2 * LAPS);
	tear_down();
}

static atomic_bool calm;

static int call_until_calm(void *unused)
{
	(void)unused;
	for (size_t i = 0; !calm; i++)
		calls[i % ARRAY_SIZE(calls)]();
	return 0;
}

static void freeze_in_handler(int number)
{
	(void)number;
	freeze();
}

/* The case's own thread has to go on. */
static _Thread_local bool exempt;
static _Atomic uint64_t points_to_freeze;

static void perhaps_freeze(void)
{
	uint64_t left = peek(&points_to_freeze);

	while (!exempt && left && !atomic_compare_exchange_weak(&points_to_freeze, &left, left - 1))
		;
	if (!exempt && left == 1)
		freeze();
}

TEST(a_thread_frozen_at_any_instruction_holds_up_no_queueing)
{
	uint64_t random = test_options.seed;
	struct call caller;

	exempt = true;
	set_up(freeze_in_handler);
	race_visitor = perhaps_freeze;
	call_start(&caller, call_until_calm, NULL);
	for (int round = 0; round < 4 * LAPS; round++) {
		if (round % 4)
			points_to_freeze = 1 + random_below(&random, 100);
		else
			CHECK_OK(pthread_kill(caller.thread, SIGUSR1));
		await_frozen();
		ring();
		thaw();
		await_the_run();
		test_progress();
	}
	calm = true;
	CHECK_OK(call_join(&caller));
	tear_down();
}
