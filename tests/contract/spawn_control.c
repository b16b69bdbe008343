/* SPDX-License-Identifier: MIT */
/* Spawns in a pool that is paused, resized or shut down, or whose worker leaves. */
#include "spawner.h"

TEST_BOTH_SIDES(a_pause_holds_it_back)
{
	pool_open(2, 2, 0);
	spawner_start();
	SET(PAUSED, paused, true);
	order_spawn(task_for(&quick));
	spawner_stop();
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	CHECK(is_held_back(&quick));
	CHECK_LOAD(0, 1, 0);
	SET(PAUSED, paused, false);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

static void pause_and_wait(void *job)
{
	struct tide_config paused = TIDE_CONFIG_INIT;

	paused.paused = true;
	CHECK_OK(tide_pool_configure(pool, &paused, TIDE_SET_PAUSED));
	CHECK_EQ(take_outcome(spawned(task_for(job))), TIDE_COMPLETED);
}

TEST(a_waiter_does_not_run_it_in_a_pause)
{
	pool_open(1, 1, 0);
	SUBMIT(BARE(.fn = pause_and_wait, .arg = &quick));
	await_blocked(1);
	CHECK_EQ(runs(&quick), 0);
	SET(PAUSED, paused, false);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

static void hold_and_spawn_ten(void *job)
{
	hold(job);
	for (int i = 0; i < 10; i++)
		SPAWN(task_for(&quick));
}

TEST(workers_that_a_shrink_retires_hand_theirs_on)
{
	static struct job parents;

	pool_open(4, 4, 0);
	for (unsigned int round = 1; round <= 10; round++) {
		CHECK_OK(tide_pool_resize(pool, 4, 4, 0));
		submit_many(hold_and_spawn_ten, &parents, 4);
		latch_wait(&parents.started, 4 * round);
		CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
		release(&parents, 4);
		pool_wait_idle();
		CHECK_EQ(runs(&quick), 40 * round);
		AWAIT(stats().threads == 1);
	}
}

static int run_trees(void *unused)
{
	(void)unused;
	while (!runs(&quick))
		run_tree(8);
	return 0;
}

TEST(trees_outlast_resizes_to_one_thread_and_back)
{
	struct call planter;

	pool_open(4, 4, 0);
	call_start(&planter, run_trees, NULL);
	for (unsigned int round = 0; round < 20; round++) {
		uint64_t completed = stats().completed;
		unsigned int threads = round % 2 ? 4 : 1;

		CHECK_OK(tide_pool_resize(pool, threads, threads, 0));
		AWAIT(stats().completed > completed + 255);
	}
	run(&quick);
	CHECK_OK(call_join(&planter));
}

static void spawn_ten_and_exit(void *job)
{
	hold_and_spawn_ten(job);
	pthread_exit(NULL);
}

TEST(a_task_that_ends_its_thread_hands_its_spawns_on)
{
	pool_open(1, 1, 0);
	release_all(&held);
	SPAWN(BARE(.fn = spawn_ten_and_exit, .arg = &held, .done = report));
	pool_wait_idle();
	CHECK_EQ(held.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(runs(&quick), 10);
	CHECK(quick.ran_on != held.ran_on);
}

static void wait_for_exit(void *job)
{
	tide_future_release(spawned(BARE(.fn = nothing)));
	SPAWN(BARE(.fn = spawn_ten_and_exit, .arg = &held, .group = config.context));
	tide_group_wait(config.context, TIDE_FOREVER);
	run(job);
}

TEST(one_that_ends_its_waiters_thread_completes_both)
{
	static struct job waiter;

	config.context = new_group();
	pool_open(1, 1, 0);
	release_all(&held);
	SPAWN(BARE(.fn = wait_for_exit, .arg = &waiter, .done = report));
	pool_wait_idle();
	CHECK_EQ(runs(&waiter), 0);
	CHECK_EQ(waiter.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(stats().completed, 13);
	CHECK_OK(tide_group_wait(config.context, TIDE_NOWAIT));
	tide_group_release(config.context);
}

static void spawn_on_stop(void *context, void *worker_data)
{
	(void)context;
	(void)worker_data;
	if (!runs(&quick))
		SPAWN(task_for(&quick));
}

TEST(a_stop_hooks_spawn_is_not_stranded)
{
	config.keep_alive = 0;
	config.on_thread_stop = spawn_on_stop;
	pool_open(0, 1, 0);
	SPAWN(BARE(.fn = nothing));
	latch_wait(&quick.finished, 1);
	pool_wait_idle();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

TEST(the_cancel_of_the_last_one_leaves_the_pool_idle)
{
	struct tide_future *future;
	struct call waiter;

	config.paused = true;
	pool_open(1, 1, 0);
	future = spawned(task_for(&quick));
	call_start_blocked(&waiter, wait_idle, NULL);
	withdraw(future);
	CHECK_OK(call_join(&waiter));
}

static struct job early, late, delayed;

/* Spawns of each kind, from before the shutdown and after it. */
static void spawn_around(enum tide_shutdown how, int64_t delay)
{
	open_with_spawner(0);
	order_spawn(task_for(&early));
	SPAWN(task_for(&early));
	order_spawn(TASK(&delayed, .delay = delay));
	shut_down(how);
	CHECK_EQ(try_spawn(task_for(&quick)), -ESHUTDOWN);
	order_spawn(task_for(&late));
	order_spawn(TASK(&late, .key = 1, .priority = HIGH));
	order_spawn(TASK(&delayed, .delay = delay));
	spawner_stop();
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(reports(&quick), 0);
}

TEST(a_quiesce_runs_all_of_the_pools_own)
{
	spawn_around(TIDE_QUIESCE, BRIEF);
	CHECK_EQ(runs(&early) + runs(&late) + runs(&delayed), 6);
}

TEST(a_drain_abandons_only_the_delayed)
{
	spawn_around(TIDE_DRAIN, AGES);
	CHECK_EQ(runs(&early) + runs(&late), 4);
	CHECK_EQ(delayed.reported[TIDE_ABANDONED], 2);
}

TEST(an_abandon_accepts_and_abandons_all)
{
	spawn_around(TIDE_ABANDON, AGES);
	CHECK_EQ(early.reported[TIDE_ABANDONED], 2);
	CHECK_EQ(late.reported[TIDE_ABANDONED], 2);
	CHECK_EQ(delayed.reported[TIDE_ABANDONED], 2);
}

TEST(a_drain_still_gives_a_stuck_workers_spawn_a_worker)
{
	pool_open(2, 2, 0);
	spawner_start();
	shut_down(TIDE_DRAIN);
	await_quiet();
	order_spawn(task_for(&quick));
	latch_wait(&quick.finished, 1);
	spawner_stop();
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

static void spawn_tree_late(void *job)
{
	hold(job);
	run_tree(6);
	SPAWN(task_for(&quick));
}

TEST(a_destroy_runs_the_pools_own)
{
	struct call destroyer;

	pool_open(2, 2, 0);
	SPAWN(BARE(.fn = spawn_tree_late, .arg = &held));
	latch_wait(&held.started, 1);
	test_set_fixture(NULL, NULL);
	call_start_blocked(&destroyer, destroy_pool, NULL);
	release(&held, 1);
	CHECK_OK(call_join(&destroyer));
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

static void abandon_and_wait(void *unused)
{
	struct tide_future *future = spawned(task_for(&quick));

	(void)unused;
	shut_down(TIDE_ABANDON);
	CHECK_EQ(take_outcome(future), TIDE_ABANDONED);
	CHECK_EQ(take_outcome(spawned(task_for(&quick))), TIDE_ABANDONED);
}

TEST(a_waiter_does_not_run_it_in_an_abandon)
{
	pool_open(1, 1, 0);
	run_in_pool(abandon_and_wait, NULL);
	CHECK_EQ(runs(&quick), 0);
}
