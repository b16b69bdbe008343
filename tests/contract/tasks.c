/* SPDX-License-Identifier: MIT */
/* tide_submit_task(): done callbacks, and a task's own wait for room. */
#include <unistd.h>

#include "futures.h"

static void forbid_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	(void)why;
	CHECK(arg != &quick);
}

TEST(done_hears_every_outcome_in_place_of_on_drop)
{
	struct tide_task expiring = task_for(&quick);
	struct tide_future *futures[OUTCOMES];

	config.on_drop = forbid_drop;
	config.overflow = TIDE_DISCARD;
	expiring.queue_timeout = 1;
	pool_open(1, 1, 3);
	occupy(1);
	futures[TIDE_EXPIRED] = future_of(expiring);
	futures[TIDE_COMPLETED] = future_of(task_for(&quick));
	futures[TIDE_CANCELLED] = future_of(task_for(&quick));
	futures[TIDE_DISCARDED] = future_of(task_for(&quick));
	CHECK_OK(tide_future_cancel(futures[TIDE_CANCELLED]));
	sleep_for(BRIEF);
	release(&held, 1);
	pool_wait_idle();
	occupy(1);
	futures[TIDE_ABANDONED] = future_of(task_for(&quick));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	for (int outcome = 0; outcome < OUTCOMES; outcome++) {
		CHECK_EQ(take_outcome(futures[outcome]), outcome);
		CHECK_EQ(quick.reported[outcome], 1);
	}
	CHECK_EQ(runs(&quick), 1);
}

TEST(the_task_is_copied)
{
	struct tide_task task = task_for(&quick);

	pool_open(1, 1, 1);
	occupy(1);
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	task = held_task_for(&held);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

static void count_hook(void *hooks, tide_fn *fn, void *arg)
{
	CHECK(fn == run && arg == &quick);
	run(hooks);
}

static void hold_in_done(void *arg, enum tide_outcome outcome)
{
	report(arg, outcome);
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	hold(&held);
}

TEST(done_follows_the_hooks_and_the_place_and_precedes_every_wait)
{
	static struct job hooks;
	struct tide_task task = task_for(&quick);
	struct tide_future *future;

	config.context = &hooks;
	config.before_task = config.after_task = count_hook;
	task.done = hold_in_done;
	CHECK_OK(tide_group_create(&task.group));
	pool_open(1, 1, 0);
	future = future_of(task);
	latch_wait(&held.started, 1);
	CHECK_EQ(runs(&hooks), 2);
	CHECK_EQ(stats().active, 1);
	CHECK_EQ(stats().queued, 0);
	CHECK_EQ(tide_future_wait(future, TIDE_NOWAIT, NULL), -ETIMEDOUT);
	CHECK_EQ(tide_group_wait(task.group, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	release_all(&held);
	pool_wait_idle();
	CHECK_OK(tide_future_wait(future, TIDE_NOWAIT, NULL));
	CHECK_OK(tide_group_wait(task.group, TIDE_NOWAIT));
	tide_future_release(future);
	tide_group_release(task.group);
}

static void submit_next(void *job, enum tide_outcome outcome)
{
	struct tide_task task = task_for(job);

	report(job, outcome);
	task.done = submit_next;
	if (reports(job) < 1000)
		CHECK_OK(tide_submit_task(pool, &task, NULL));
}

TEST(done_may_reuse_the_only_place)
{
	pool_open(1, 1, 0);
	submit_next(&quick, TIDE_COMPLETED);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 999);
}

static int submit_waiting(void *timeout)
{
	struct tide_task task = task_for(&quick);

	task.submit_timeout = *(int64_t *)timeout;
	return tide_submit_task(pool, &task, NULL);
}

static int take_over(void *context, const struct tide_task *task)
{
	CHECK(task->arg == context && task->done == report && task->queue_timeout == BRIEF);
	return 0;
}

TEST(a_submit_timeout_overrides_every_policy)
{
	config.on_overflow = take_over;
	pool_open_full(1, 1);
	for (config.overflow = 0; config.overflow <= TIDE_CUSTOM; config.overflow++) {
		CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW));
		CHECK_EQ(submit_waiting(&(int64_t){ TIDE_NOWAIT }), -EAGAIN);
		CHECK_TIMES_OUT(submit_waiting(&(int64_t){ BRIEF }), BRIEF);
	}
	CHECK_EQ(stats().rejected, 12);
	CHECK_EQ(runs(&quick) + reports(&quick) + reports(&held), 0);
}

TEST(a_submit_timeout_waits_for_room)
{
	struct call submitter;

	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_waiting, &(int64_t){ TIDE_FOREVER });
	release_all(&held);
	CHECK_OK(call_join(&submitter));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

static void wait_for_room_in_own_pool(void *unused)
{
	(void)unused;
	CHECK_EQ(submit_waiting(&(int64_t){ TIDE_FOREVER }), -EDEADLK);
	CHECK_EQ(submit_waiting(&(int64_t){ TIDE_NOWAIT }), -EAGAIN);
}

TEST(a_task_may_not_wait_for_room_in_its_own_pool)
{
	pool_open(1, 1, 0);
	run_in_pool(wait_for_room_in_own_pool, NULL);
}

TEST(a_task_that_the_caller_runs_has_ended_when_submit_returns)
{
	struct tide_future *future;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	future = future_of(task_for(&quick));
	CHECK_EQ(quick.reported_on, gettid());
	CHECK_OK(tide_future_wait(future, TIDE_NOWAIT, NULL));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

TEST(a_custom_policy_gets_the_whole_task_and_the_caller_no_future)
{
	struct tide_future *future = (struct tide_future *)&config;
	struct tide_task task = task_for(&quick);

	config.overflow = TIDE_CUSTOM;
	config.on_overflow = take_over;
	config.context = &quick;
	task.queue_timeout = BRIEF;
	pool_open_full(1, 0);
	CHECK_OK(tide_submit_task(pool, &task, &future));
	CHECK(future == NULL);
	pool_close();
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

static void exit_thread(void *unused)
{
	pthread_exit(unused);
}

TEST(a_task_that_exits_still_ends_in_full)
{
	struct tide_task task = task_for(&quick);

	task.fn = exit_thread;
	pool_open(1, 1, 0);
	CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

#define CHECK_REFUSED(field, value)                   \
	(bad = task_for(&quick), bad.field = (value), \
	 CHECK_EQ(tide_submit_task(pool, &bad, NULL), -EINVAL))

TEST(bad_tasks_are_refused)
{
	struct tide_task bad = task_for(&quick);

	pool_open(1, 1, 0);
	CHECK_EQ(tide_submit_task(NULL, &bad, NULL), -EINVAL);
	CHECK_EQ(tide_submit_task(pool, NULL, NULL), -EINVAL);
	CHECK_REFUSED(fn, NULL);
	CHECK_REFUSED(size, 0);
	CHECK_REFUSED(size, SIZE_MAX);
	CHECK_REFUSED(queue_timeout, -1);
	CHECK_EQ(stats().accepted, 0);
}

TEST(a_newer_task_is_taken_if_its_tail_is_zero)
{
	struct {
		struct tide_task known;
		uint64_t tail;
	} newer = { task_for(&quick), 1 };

	pool_open(1, 1, 0);
	newer.known.size = sizeof(newer);
	CHECK_EQ(tide_submit_task(pool, &newer.known, NULL), -EINVAL);
	newer.tail = 0;
	CHECK_OK(tide_submit_task(pool, &newer.known, NULL));
}

TEST(a_task_without_memory_keeps_nothing)
{
	struct tide_task task = task_for(&quick);
	unsigned int accepted = 0;
	int error;

	CHECK_OK(tide_group_create(&task.group));
	pool_open(1, 1, 10000000);
	occupy(1);
	fault_arm(&memory_fault, 20);
	while (!(error = tide_submit_task(pool, &task, NULL)))
		accepted++;
	fault_disarm(&memory_fault);
	CHECK_EQ(error, -ENOMEM);
	CHECK_EQ(stats().queued, accepted);
	pool_close();
	CHECK_EQ(reports(&quick), accepted);
	CHECK_OK(tide_group_wait(task.group, TIDE_NOWAIT));
	tide_group_release(task.group);
}
