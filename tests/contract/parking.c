/* SPDX-License-Identifier: MIT */
/* What holds for a parked task, whether a delay, a group or a key holds it back. */
#include "shorthand.h"

enum obstacle {
	DELAY,
	AFTER,
	KEY
};

static enum obstacle obstacle;
static struct tide_group *gate;

/* Each case begins with one running task, which is also what holds the key. */
static void open_with_obstacle(unsigned int core, unsigned int max, size_t capacity)
{
	gate = entered_group();
	pool_open(core, max, capacity);
	SUBMIT(HELD(&held, .key = 1));
	latch_wait(&held.started, 1);
}

static struct tide_task parked(struct job *job)
{
	return TASK(job, .delay = obstacle == DELAY ? AGES : 0,
		    .after = obstacle == AFTER ? gate : NULL, .key = obstacle == KEY);
}

static void run_with(enum obstacle chosen, void (*body)(void))
{
	obstacle = chosen;
	body();
	leave_and_release(gate);
}

#define TEST_PARKED(name)              \
	static void name(void);        \
	TEST(name##_by_delay)          \
	{                              \
		run_with(DELAY, name); \
	}                              \
	TEST(name##_by_after)          \
	{                              \
		run_with(AFTER, name); \
	}                              \
	TEST(name##_by_key)            \
	{                              \
		run_with(KEY, name);   \
	}                              \
	static void name(void)

TEST_PARKED(has_a_place_but_wants_no_worker)
{
	config.growth = TIDE_THREADS_FIRST;
	open_with_obstacle(3, 3, 2);
	for (int i = 0; i < 4; i++)
		SUBMIT(parked(&quick));
	CHECK_EQ(try_submit(parked(&quick)), -EAGAIN);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	CHECK(is_held_back(&quick));
	CHECK_LOAD(1, 4, 4);
	CHECK_EQ(stats().queue_remaining, 0);
	CHECK_EQ(stats().threads_started, 1);
	CHECK_EQ(stats().accepted, 5);
}

TEST_PARKED(is_not_active_beside_idle_workers)
{
	open_with_obstacle(3, 3, 2);
	CHECK_OK(tide_pool_prestart(pool));
	SUBMIT(parked(&quick));
	CHECK_LOAD(1, 1, 1);
	CHECK_EQ(stats().queue_remaining, 1);
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
}

TEST_PARKED(fills_the_queue_so_that_ready_tasks_grow_the_pool)
{
	open_with_obstacle(1, 4, 2);
	CHECK_OK(submit_hold(&held));
	SUBMIT(parked(&quick));
	await_quiet();
	CHECK_EQ(stats().threads, 1);
	SUBMIT(parked(&quick));
	latch_wait(&held.started, 2);
	SUBMIT(parked(&quick));
	await_quiet();
	CHECK_EQ(stats().threads, 2);
	CHECK_LOAD(2, 3, 3);
}

TEST_PARKED(keeps_no_idle_worker_from_retiring)
{
	static struct job ready;

	config.keep_alive = 0;
	config.growth = TIDE_THREADS_FIRST;
	open_with_obstacle(0, 3, 0);
	SUBMIT(parked(&quick));
	CHECK_EQ(take_outcome(future_of(task_for(&ready))), TIDE_COMPLETED);
	AWAIT(stats().threads == 1);
}

TEST_PARKED(outlasts_a_shrink_and_starts_no_worker_on_growth)
{
	open_with_obstacle(1, 1, 3);
	for (int i = 0; i < 3; i++)
		SUBMIT(parked(&quick));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	CHECK_LOAD(1, 3, 3);
	CHECK_OK(tide_pool_resize(pool, 4, 4, 0));
	CHECK(is_held_back(&quick));
	CHECK_EQ(stats().threads, 1);
	CHECK_EQ(reports(&quick), 0);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
}

TEST_PARKED(frees_its_place_as_it_is_cancelled)
{
	open_with_obstacle(1, 1, 1);
	for (unsigned int i = 1; i <= 3; i++) {
		struct tide_future *future = future_of(parked(&quick));

		CHECK_OK(tide_future_cancel(future));
		CHECK_LOAD(1, 0, 0);
		CHECK_EQ(quick.reported[TIDE_CANCELLED], i);
		CHECK_EQ(quick.reported_on, gettid());
		CHECK_EQ(tide_future_cancel(future), -EALREADY);
		CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
	}
}

TEST_PARKED(yields_to_a_blocked_submitter_when_cancelled)
{
	struct tide_future *future;
	struct tide_task task;
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	open_with_obstacle(1, 1, 1);
	task = parked(&quick);
	future = future_of(task);
	call_start_blocked(&submitter, submit_task, &task);
	CHECK_LOAD(1, 1, 1);
	withdraw(future);
	CHECK_OK(call_join(&submitter));
	CHECK_LOAD(1, 1, 1);
}

TEST_PARKED(is_found_by_the_cancel_of_its_group)
{
	struct tide_task member;

	open_with_obstacle(1, 1, 3);
	member = parked(&quick);
	SUBMIT(member);
	member.group = new_group();
	SUBMIT(member);
	SUBMIT(member);
	CHECK_OK(tide_group_cancel(member.group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 2);
	CHECK_EQ(tide_group_dropped(member.group), 2);
	CHECK_LOAD(1, 1, 1);
	tide_group_release(member.group);
}

TEST_PARKED(never_runs_inside_its_submit)
{
	config.overflow = TIDE_CALLER_RUNS;
	open_with_obstacle(1, 1, 0);
	CHECK_EQ(try_submit(parked(&quick)), -EAGAIN);
	CHECK_EQ(stats().rejected, 1);
	CHECK_EQ(runs(&quick) + reports(&quick), 0);
}

TEST_PARKED(is_discarded_inside_its_submit)
{
	config.overflow = TIDE_DISCARD;
	open_with_obstacle(1, 1, 0);
	SUBMIT(parked(&quick));
	CHECK_EQ(quick.reported[TIDE_DISCARDED], 1);
	CHECK_LOAD(1, 0, 0);
}

TEST_PARKED(evicts_but_is_not_evicted)
{
	static struct job ready, newcomer;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_obstacle(1, 1, 2);
	SUBMIT(parked(&quick));
	CHECK_OK(submit_run(&ready));
	SUBMIT(parked(&quick));
	CHECK_EQ(ready.reported[TIDE_DISCARDED], 1);
	SUBMIT(TASK(&newcomer, .priority = HIGH));
	CHECK_EQ(newcomer.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(reports(&quick), 0);
	CHECK_LOAD(1, 2, 2);
}

static int compare_with_parked(void *context, const struct tide_task *task)
{
	struct tide_task expected = parked(context);

	return memcmp(task, &expected, sizeof(expected)) ? -EDOM : 0;
}

TEST_PARKED(reaches_a_custom_policy_whole)
{
	config.overflow = TIDE_CUSTOM;
	config.on_overflow = compare_with_parked;
	config.context = &quick;
	open_with_obstacle(1, 1, 0);
	SUBMIT(parked(&quick));
	CHECK_LOAD(1, 0, 0);
}

TEST_PARKED(takes_the_reserve_if_it_is_high)
{
	struct tide_task task;

	config.high_reserve = 1;
	open_with_obstacle(1, 1, 0);
	task = parked(&quick);
	CHECK_EQ(try_submit(task), -EAGAIN);
	task.priority = HIGH;
	SUBMIT(task);
	CHECK_LOAD(1, 1, 1);
}

TEST_PARKED(ages_only_behind_a_key)
{
	struct tide_timing timing = TIDE_TIMING_INIT;

	config.timing = true;
	open_with_obstacle(1, 1, 1);
	SUBMIT(parked(&quick));
	sleep_for(BRIEF);
	CHECK_OK(tide_pool_timing(pool, &timing));
	if (obstacle == KEY)
		CHECK_GE(timing.oldest_queued, BRIEF);
	else
		CHECK_EQ(timing.oldest_queued, 0);
}

TEST_PARKED(is_abandoned_inside_the_shutdown)
{
	open_with_obstacle(1, 1, 3);
	for (int i = 0; i < 3; i++)
		SUBMIT(parked(&quick));
	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 3);
	CHECK_LOAD(1, 0, 0);
	pool_close();
	CHECK_EQ(runs(&quick), 0);
}

TEST_PARKED(is_kept_by_a_quiesce_until_it_is_cancelled)
{
	struct tide_future *future;

	open_with_obstacle(1, 1, 1);
	future = future_of(parked(&quick));
	shut_down(TIDE_QUIESCE);
	CHECK(is_held_back(&quick));
	withdraw(future);
	release_all(&held);
	CHECK_OK(wait_terminated(NULL));
}

TEST_PARKED(keeps_nothing_of_a_submit_without_memory)
{
	unsigned int accepted = 0;

	open_with_obstacle(1, 1, TIDE_UNBOUNDED);
	for (uint64_t successes = 0; successes < 4; successes++) {
		int error;

		fault_arm(&memory_fault, successes);
		while (!(error = try_submit(parked(&quick))))
			accepted++;
		fault_disarm(&memory_fault);
		CHECK_EQ(error, -ENOMEM);
		CHECK_LOAD(1, accepted, accepted);
	}
	shut_down(TIDE_ABANDON);
	CHECK_EQ(reports(&quick), accepted);
}
