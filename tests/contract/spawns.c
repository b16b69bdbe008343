/* SPDX-License-Identifier: MIT */
/* A spawn is never refused and holds no place, but wants a worker and is counted as any task. */
#include "spawner.h"

TEST_BOTH_SIDES(a_full_pool_takes_it_under_every_policy)
{
	config.on_overflow = forbid_overflow;
	open_with_spawner(0);
	for (uint32_t policy = TIDE_REJECT; policy <= TIDE_CUSTOM; policy++) {
		SET(OVERFLOW, overflow, policy);
		order_spawn(task_for(&quick));
	}
	order_spawn(TASK(&quick, .submit_timeout = TIDE_NOWAIT));
	order_spawn(TASK(&quick, .submit_timeout = AGES));
	CHECK(is_held_back(&quick));
	finish_spawns();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 8);
	CHECK_EQ(stats().overflowed + stats().rejected + stats().caller_ran, 0);
}

TEST_BOTH_SIDES(it_is_queued_but_holds_no_place)
{
	struct tide_group *gate = entered_group();

	open_with_spawner(2);
	for (int i = 0; i < 5; i++)
		order_spawn(task_for(&quick));
	order_spawn(TASK(&quick, .after = gate));
	CHECK_LOAD(1, 6, 1);
	CHECK_EQ(stats().queue_remaining, 2);
	CHECK_EQ(stats().accepted, 7);
	submit_many(run, &quick, 2);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	leave_and_release(gate);
	finish_spawns();
	CHECK_LOAD(0, 0, 0);
	CHECK_EQ(stats().completed, 9);
}

TEST(a_running_one_holds_no_place_and_frees_none)
{
	static struct job first;

	pool_open(1, 1, 1);
	SPAWN(held_task_for(&first));
	latch_wait(&first.started, 1);
	CHECK_LOAD(1, 0, 0);
	submit_many(hold, &held, 2);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	release(&first, 1);
	latch_wait(&held.started, 1);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
}

static void check_spawns_get(unsigned int workers)
{
	spawner_start();
	for (int i = 0; i < 8; i++)
		order_spawn(held_task_for(&held));
	latch_wait(&held.started, workers - 1);
	await_quiet();
	CHECK_EQ(runs(&held), workers - 1);
	CHECK_EQ(stats().threads, workers);
	finish_spawns();
	CHECK_EQ(runs(&held), 8);
}

TEST_BOTH_SIDES(it_starts_workers_up_to_core)
{
	pool_open(3, 5, 1);
	check_spawns_get(3);
}

TEST_BOTH_SIDES(it_starts_workers_up_to_max_if_threads_come_first)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(1, 4, 100);
	check_spawns_get(4);
}

TEST(it_starts_one_worker_in_a_pool_with_no_core)
{
	pool_open(0, 4, 100);
	CHECK_EQ(take_outcome(spawned(task_for(&quick))), TIDE_COMPLETED);
	CHECK_EQ(stats().threads_started, 1);
}

TEST(one_that_runs_counts_as_load_when_a_submit_cannot_queue)
{
	pool_open(1, 2, 0);
	SPAWN(held_task_for(&held));
	latch_wait(&held.started, 1);
	CHECK_OK(try_submit(task_for(&quick)));
	latch_wait(&quick.finished, 1);
	CHECK_EQ(stats().peak_threads, 2);
}

static void spawn_and_block(void *job)
{
	SPAWN(task_for(job));
	tide_blocking_begin();
	latch_wait(&((struct job *)job)->finished, 1);
	tide_blocking_end();
}

TEST(it_gets_the_turn_of_a_blocked_worker)
{
	pool_open(1, 2, 100);
	run_in_pool(spawn_and_block, &quick);
	CHECK_EQ(stats().peak_threads, 2);
}

TEST_BOTH_SIDES(the_pools_timeout_leaves_it_alone_but_its_own_does_not)
{
	static struct job hasty;

	open_with_spawner(1);
	SET(QUEUE_TIMEOUT, queue_timeout, 1);
	order_spawn(task_for(&quick));
	order_spawn(TASK(&hasty, .queue_timeout = 1));
	await_quiet();
	finish_spawns();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(hasty.reported[TIDE_EXPIRED], 1);
}

TEST_BOTH_SIDES(it_expires_on_time)
{
	config.expire_on_time = true;
	open_with_spawner(0);
	CHECK_EQ(take_outcome(order_future(TASK(&quick, .queue_timeout = BRIEF))), TIDE_EXPIRED);
	CHECK_LOAD(1, 0, 0);
	finish_spawns();
}

TEST_BOTH_SIDES(it_is_never_evicted)
{
	static struct job oldest, newest;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_spawner(1);
	order_spawn(TASK(&quick, .priority = LOW));
	order_spawn(TASK(&quick, .key = 1));
	order_spawn(task_for(&quick));
	SUBMIT(task_for(&oldest));
	SUBMIT(task_for(&newest));
	finish_spawns();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 3);
	CHECK_EQ(oldest.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(runs(&newest), 1);
}

TEST_BOTH_SIDES(a_wait_for_idleness_waits_for_it)
{
	struct call waiter;

	open_with_spawner(0);
	order_spawn(held_task_for(&held));
	spawner_stop();
	latch_wait(&held.started, 1);
	call_start_blocked(&waiter, wait_idle, NULL);
	release(&held, 1);
	CHECK_OK(call_join(&waiter));
	CHECK_EQ(held.reported[TIDE_COMPLETED], 1);
}

TEST(a_bad_one_is_refused_and_leaves_nothing)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future = (void *)&task;
	struct tide_group *group = new_group();

	pool_open(1, 1, 1);
	CHECK_EQ(tide_spawn(NULL, &task, &future), -EINVAL);
	CHECK(!future);
	CHECK_EQ(tide_spawn(pool, NULL, NULL), -EINVAL);
	CHECK_INVALID(try_spawn(BARE(.arg = &quick)), "fn");
	CHECK_INVALID(try_spawn(TASK(&quick, .priority = HIGH + 1)), "priority");
	CHECK_INVALID(try_spawn(TASK(&quick, .group = group, .after = group)), "after");
	CHECK_OK(tide_group_wait(group, TIDE_NOWAIT));
	CHECK_EQ(stats().accepted + reports(&quick), 0);
	tide_group_release(group);
}

static void check_child_is_refused(void)
{
	CHECK_EQ(try_spawn(task_for(&quick)), -ECHILD);
}

static void spawn_and_fork(void *unused)
{
	(void)unused;
	SPAWN(task_for(&quick));
	run_in_child(check_child_is_refused);
}

TEST(the_child_of_a_fork_is_refused)
{
	pool_open(1, 1, 1);
	run_in_pool(spawn_and_fork, NULL);
	run_in_child(check_child_is_refused);
	CHECK_EQ(runs(&quick), 1);
}

static void spawn_into(void *other)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *future;

	CHECK_OK(tide_spawn(other, &task, &future));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	CHECK(quick.ran_on != gettid());
	CHECK_OK(tide_pool_shutdown(other, TIDE_QUIESCE));
	CHECK_EQ(tide_spawn(other, &task, NULL), -ESHUTDOWN);
}

TEST(a_worker_of_another_pool_is_an_outsider)
{
	struct tide_pool *other;

	CHECK_OK(tide_pool_create(&other, NULL));
	pool_open(1, 1, 1);
	run_in_pool(spawn_into, other);
	CHECK_EQ(stats().accepted, 1);
	CHECK_OK(tide_pool_destroy(other));
}

static void spawn_and_wait(void *job)
{
	CHECK_EQ(take_outcome(spawned(task_for(job))), TIDE_COMPLETED);
}

static void spawn_as_done(void *job, enum tide_outcome outcome)
{
	(void)outcome;
	SPAWN(task_for(job));
}

TEST(pieces_callbacks_and_work_items_may_spawn)
{
	struct tide_work *work;

	pool_open(2, 2, 0);
	split(HALVES(spawn_and_wait, &quick, spawn_and_wait, &quick));
	SPAWN(BARE(.fn = nothing, .arg = &quick, .done = spawn_as_done));
	work = new_work(spawn_and_wait, &quick);
	CHECK_OK(tide_work_queue(work));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 4);
	tide_work_release(work);
}
