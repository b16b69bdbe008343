/* SPDX-License-Identifier: MIT */
/* Each case holds a worker that waits, polls or stands by in one narrow window. */
#include "parallel.h"
#include "races.h"
#include "stepper.h"

static struct job child;
static struct subtask subtask;

static void hold_then_join(void *job)
{
	hold(job);
	CHECK_OK(subtask_wait(&subtask, TIDE_FOREVER));
}

/* The only worker is frozen in its wait for @task. */
static void open_with_frozen_waiter(unsigned int max, const char *point, struct tide_task task)
{
	pool_open(1, max, 10);
	CHECK_OK(tide_submit(pool, hold_then_join, &held));
	latch_wait(&held.started, 1);
	subtask = subtask_of(task);
	race_freeze(race_named(point));
	release(&held, 1);
	await_frozen();
}

static void check_child_ends_as(enum tide_outcome outcome)
{
	pool_wait_idle();
	join(&subtask);
	CHECK_EQ(runs(&child), outcome == TIDE_COMPLETED);
	CHECK(reports(&child) == 1 && child.reported[outcome] == 1);
	CHECK_EQ(stats().blocked_workers, 0);
}

static void open_with_task_found(void)
{
	open_with_frozen_waiter(1, "waiter: has found a task", task_for(&child));
}

TEST_WAITS(a_task_that_a_waiter_has_found_can_still_be_cancelled)
{
	open_with_task_found();
	CHECK_OK(subtask.group ? tide_group_cancel(subtask.group)
			       : tide_future_cancel(subtask.future));
	thaw();
	check_child_ends_as(TIDE_CANCELLED);
}

TEST_WAITS(a_task_that_a_waiter_has_found_can_still_be_abandoned)
{
	open_with_task_found();
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	thaw();
	check_child_ends_as(TIDE_ABANDONED);
}

TEST_WAITS(a_task_that_a_waiter_has_found_can_still_go_to_a_new_worker)
{
	open_with_frozen_waiter(1, "waiter: has found a task", held_task_for(&child));
	CHECK_OK(tide_pool_resize(pool, 2, 2, 10));
	latch_wait(&child.started, 1);
	thaw();
	await_blocked(1);
	release_all(&child);
	check_child_ends_as(TIDE_COMPLETED);
}

static void set_paused(bool paused)
{
	config.paused = paused;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
}

TEST_WAITS(a_task_that_a_waiter_has_found_does_not_start_after_a_pause)
{
	open_with_task_found();
	set_paused(true);
	thaw();
	await_blocked(1);
	CHECK_EQ(runs(&child), 0);
	set_paused(false);
	check_child_ends_as(TIDE_COMPLETED);
}

static struct tide_group *stage;

static void open_with_subtask_held_back(unsigned int max, const char *point)
{
	struct tide_task task = task_for(&child);

	CHECK_OK(tide_group_create(&stage));
	CHECK_OK(tide_group_enter(stage));
	task.after = stage;
	open_with_frozen_waiter(max, point, task);
}

static void release_subtask_and_thaw(void)
{
	CHECK_OK(tide_group_leave(stage));
	thaw();
	check_child_ends_as(TIDE_COMPLETED);
	tide_group_release(stage);
}

static void release_subtask_at(const char *point)
{
	open_with_subtask_held_back(1, point);
	release_subtask_and_thaw();
}

TEST_WAITS(a_waiter_that_has_just_been_counted_notices_its_subtask)
{
	release_subtask_at("blocked: counted, not replaced");
}

TEST_WAITS(a_waiter_that_is_about_to_sleep_notices_its_subtask)
{
	release_subtask_at(way == BY_FUTURES ? "future: about to sleep"
					     : "waitlist: about to be listed");
}

TEST_WAITS(a_submit_replaces_a_waiter_that_has_yet_to_replace_itself)
{
	open_with_subtask_held_back(2, "blocked: counted, not replaced");
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 1);
	release_subtask_and_thaw();
}

static _Thread_local bool is_waiting;

static void wait_for_group(void *group)
{
	is_waiting = true;
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	is_waiting = false;
}

static void run_outside_a_wait(void *job)
{
	CHECK(!is_waiting);
	run(job);
}

static void submit_member(struct tide_group *group, struct tide_group *after)
{
	struct tide_task task = task_for(&child);

	task.fn = run_outside_a_wait;
	task.group = group;
	task.after = after;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
}

static unsigned int step;
static struct latch refills;

static int stir_then_refill(void *group)
{
	freeze_at_step(step);
	submit_member(group, stage);
	latch_wait(&refills, step);
	CHECK_OK(tide_group_cancel(group));
	CHECK_OK(tide_group_leave(group));
	submit_member(group, NULL);
	return 0;
}

/* A parked member sets the waiter looking, and its group is refilled at each step of that. */
TEST(a_waiter_runs_no_member_of_the_next_batch)
{
	struct tide_group *group;
	struct call refiller;
	bool froze;

	config.spin = TIDE_NOWAIT;
	pool_open(1, 1, 10);
	CHECK_OK(tide_group_create(&group));
	CHECK_OK(tide_group_create(&stage));
	CHECK_OK(tide_group_enter(stage));
	do {
		step++;
		CHECK_OK(tide_group_enter(group));
		CHECK_OK(tide_submit(pool, wait_for_group, group));
		await_blocked(1);
		call_start(&refiller, stir_then_refill, group);
		froze = has_frozen_once_quiet();
		latch_add(&refills, 1);
		await_quiet();
		if (froze)
			thaw();
		call_join(&refiller);
		pool_wait_idle();
	} while (froze);
	CHECK_GE(step, 3);
	CHECK_EQ(runs(&child), step);
	CHECK_OK(tide_group_leave(stage));
	tide_group_release(stage);
	tide_group_release(group);
}

static void block_then_hold(void *job)
{
	tide_blocking_begin();
	hold(job);
	tide_blocking_end();
	hold(job);
}

/* One worker is busy, and the one that was added for it is about to sleep as a spare. */
static void open_with_frozen_spare(void)
{
	config.keep_alive = TIDE_FOREVER;
	pool_open(1, 2, 10);
	CHECK_OK(tide_submit(pool, block_then_hold, &child));
	occupy(1);
	release(&child, 1);
	latch_wait(&child.started, 2);
	race_freeze(race_named("waitlist: about to sleep"));
	release(&held, 1);
	await_frozen();
}

TEST(a_spare_worker_that_is_about_to_sleep_notices_its_recall)
{
	open_with_frozen_spare();
	CHECK_OK(submit_run(&quick));
	CHECK_OK(tide_pool_resize(pool, 2, 2, 10));
	thaw();
	latch_wait(&quick.finished, 1);
	release_all(&child);
}

TEST(a_spare_worker_that_is_about_to_sleep_notices_a_shutdown)
{
	open_with_frozen_spare();
	release_all(&child);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	await_quiet();
	CHECK_EQ(stats().state, TIDE_STOPPING);
	thaw();
	CHECK_OK(wait_terminated(NULL));
}

/* Both submits leave the waking to the worker that polls. */
TEST(a_polling_worker_takes_one_task_and_wakes_another_for_the_next)
{
	pool_open(2, 2, 10);
	CHECK_OK(tide_pool_prestart(pool));
	occupy(1);
	await_quiet();
	config.spin = TIDE_MS(1);
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_SPIN));
	race_freeze(race_named("poll: about to look"));
	release(&held, 1);
	await_frozen();
	submit_many(hold, &held, 2);
	thaw();
	latch_wait(&held.started, 3);
}

TEST(nobody_polls_under_nowait)
{
	config.spin = TIDE_NOWAIT;
	config.overflow = TIDE_BLOCK;
	pool_open(3, 3, 100);
	for (way = 0; way < WAYS; way++)
		check_fibonacci(&(unsigned int){ 7 });
	split(HALVES(nothing, NULL, nothing, NULL));
	submit_many(run, &quick, 1000);
	pool_close();
	CHECK_EQ(race_named("poll: about to look")->arrivals, 0);
}
