/* SPDX-License-Identifier: MIT */
/* The six overflow policies. */
#include <unistd.h>

#include "fixture.h"

#define CHECK_COUNTS(accepted_, rejected_, overflowed_)                                \
	(CHECK_EQ(stats().accepted, accepted_), CHECK_EQ(stats().rejected, rejected_), \
	 CHECK_EQ(stats().overflowed, overflowed_))

TEST(reject_fails_at_once)
{
	pool_open_full(1, 1);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK_COUNTS(2, 1, 1);
}

TEST(block_admits_one_submitter_for_each_freed_place)
{
	struct call submitters[3];

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 1);
	block_submitters(submitters, 3, &held);
	for (unsigned int freed = 1; freed <= 3; freed++) {
		release(&held, 1);
		await_quiet();
		CHECK_EQ(calls_returned(submitters, 3), freed);
		CHECK_EQ(stats().blocked_submitters, 3 - freed);
	}
	calls_join(submitters, 3, 0);
	CHECK_COUNTS(5, 0, 3);
}

TEST(block_times_out_and_never_early)
{
	config.overflow = TIDE_BLOCK;
	config.block_timeout = BRIEF;
	pool_open_full(1, 1);
	CHECK_TIMES_OUT(submit_run(&quick), BRIEF);
	CHECK_COUNTS(2, 1, 1);
	CHECK_EQ(stats().blocked_submitters, 0);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

TEST(block_with_no_time_does_not_wait)
{
	config.overflow = TIDE_BLOCK;
	config.block_timeout = 0;
	pool_open_full(1, 0);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	config.block_timeout = TIDE_NOWAIT;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_BLOCK_TIMEOUT));
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK_COUNTS(1, 2, 2);
}

TEST(block_with_a_vast_timeout_does_not_wrap)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	config.block_timeout = TIDE_FOREVER - 1;
	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_run, &quick);
	release_all(&held);
	CHECK_OK(call_join(&submitter));
}

static int submit_a_stream(void *unused)
{
	(void)unused;
	submit_many(run, &quick, ROUNDS(4000));
	return 0;
}

TEST(block_hands_off_through_a_capacity_of_zero)
{
	struct call submitters[4];

	config.overflow = TIDE_BLOCK;
	pool_open(2, 2, 0);
	calls_start(submitters, 4, submit_a_stream, NULL);
	calls_join(submitters, 4, 0);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 4 * ROUNDS(4000));
}

static void run_without_a_place(void *job)
{
	CHECK_EQ(stats().active + stats().queued, 2);
	CHECK(tide_worker_data() == NULL);
	run(job);
}

TEST(caller_runs_inside_submit_with_no_place)
{
	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 1);
	CHECK_OK(tide_submit(pool, run_without_a_place, &quick));
	CHECK_EQ(quick.ran_on, gettid());
	CHECK_COUNTS(3, 0, 1);
	CHECK_EQ(stats().caller_ran, 1);
	CHECK_EQ(stats().completed, 1);
}

static void check_newcomer_is_discarded(void)
{
	struct tide_stats before = stats();

	CHECK_OK(submit_run(&quick));
	CHECK_EQ(quick.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(quick.reported_on, gettid());
	CHECK_COUNTS(before.accepted + 1, 0, 1);
	CHECK_EQ(stats().discarded, 1);
	CHECK_EQ(stats().queued, before.queued);
	pool_close();
	CHECK_EQ(runs(&quick), 0);
	CHECK_EQ(runs(&held), before.accepted);
}

TEST(discard_drops_the_newcomer_inside_submit)
{
	config.overflow = TIDE_DISCARD;
	pool_open_full(1, 1);
	check_newcomer_is_discarded();
}

TEST(discard_oldest_keeps_the_newest_in_order)
{
	static struct job jobs[10];

	config.overflow = TIDE_DISCARD_OLDEST;
	pool_open(1, 1, 3);
	occupy(1);
	for (int i = 0; i < 10; i++) {
		CHECK_OK(submit_run(&jobs[i]));
		if (i >= 3)
			CHECK_EQ(jobs[i - 3].reported_on, gettid());
	}
	CHECK_COUNTS(11, 0, 7);
	CHECK_EQ(stats().queued, 3);
	pool_close();
	for (int i = 0; i < 10; i++) {
		CHECK_EQ(jobs[i].reported[TIDE_DISCARDED], i < 7);
		CHECK_EQ(jobs[i].turn, i < 7 ? 0 : i - 5);
	}
}

TEST(discard_oldest_drops_the_newcomer_if_none_is_queued)
{
	config.overflow = TIDE_DISCARD_OLDEST;
	pool_open_full(3, 0);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 2));
	check_newcomer_is_discarded();
}

TEST(discard_oldest_drops_the_newcomer_if_the_capacity_is_zero)
{
	config.overflow = TIDE_DISCARD_OLDEST;
	pool_open_full(1, 2);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	check_newcomer_is_discarded();
}

static void submit_from_drop(void *second, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)fn;
	report(arg, why);
	if (arg != second)
		CHECK_OK(submit_run(second));
}

TEST(discard_oldest_drops_what_a_drop_callback_submits)
{
	static struct job second;

	config.overflow = TIDE_DISCARD_OLDEST;
	config.context = &second;
	config.on_drop = submit_from_drop;
	pool_open_full(1, 2);
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(held.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(second.reported[TIDE_DISCARDED], 1);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(runs(&second), 0);
}

static int give_verdict(void *verdict, const struct tide_task *task)
{
	CHECK(task->size == sizeof(*task) && task->fn == run && task->arg == &quick);
	return *(int *)verdict;
}

TEST(custom_accepts_nothing_and_returns_what_the_hook_does)
{
	static int verdict = -EDOM;

	config.overflow = TIDE_CUSTOM;
	config.on_overflow = give_verdict;
	config.context = &verdict;
	pool_open_full(1, 1);
	CHECK_EQ(submit_run(&quick), -EDOM);
	verdict = 0;
	CHECK_OK(submit_run(&quick));
	CHECK_EQ(stats().accepted, 2);
	CHECK_EQ(stats().overflowed, 2);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

static int grow_and_retry(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK_OK(tide_pool_resize(pool, 1, 1, stats().queue_capacity + 1));
	return tide_submit(pool, task->fn, task->arg);
}

TEST(custom_may_make_room_and_submit_again)
{
	pool_open_full(1, 0);
	config.overflow = TIDE_CUSTOM;
	config.on_overflow = grow_and_retry;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW | TIDE_SET_ON_OVERFLOW));
	submit_many(run, &quick, 5);
	CHECK_EQ(stats().queue_capacity, 5);
	pool_close();
	CHECK_EQ(runs(&quick), 5);
}

static void submit_under_every_policy(void *unused)
{
	(void)unused;
	for (config.overflow = 0; config.overflow <= TIDE_CUSTOM; config.overflow++) {
		CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW));
		CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	}
}

TEST(no_policy_applies_after_shutdown_on_any_thread)
{
	config.on_overflow = grow_and_retry;
	pool_open(1, 1, 2);
	occupy(1);
	CHECK_OK(tide_submit(pool, submit_under_every_policy, NULL));
	CHECK_OK(submit_hold(&held));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	submit_under_every_policy(NULL);
	CHECK_COUNTS(3, 0, 0);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

static int exit_thread(void *context, const struct tide_task *task)
{
	(void)context;
	(void)task;
	pthread_exit(NULL);
}

static void *submit_from_thread(void *job)
{
	submit_run(job);
	return job;
}

TEST(an_overflow_hook_that_exits_has_refused_its_task)
{
	pthread_t thread;
	void *returned;

	config.overflow = TIDE_CUSTOM;
	config.on_overflow = exit_thread;
	pool_open_full(1, 0);
	CHECK_OK(pthread_create(&thread, NULL, submit_from_thread, &quick));
	CHECK_OK(pthread_join(thread, &returned));
	CHECK(returned == NULL);
	CHECK_EQ(stats().rejected, 1);
}

static void run_and_exit(void *job)
{
	run(job);
	pthread_exit(NULL);
}

static void *submit_exit_from_thread(void *job)
{
	struct tide_task task = task_for(job);

	task.fn = run_and_exit;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	return job;
}

TEST(a_task_that_exits_the_caller_that_runs_it_has_completed)
{
	pthread_t thread;
	void *returned;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	CHECK_OK(pthread_create(&thread, NULL, submit_exit_from_thread, &quick));
	CHECK_OK(pthread_join(thread, &returned));
	CHECK(returned == NULL);
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(stats().caller_ran, 1);
}
