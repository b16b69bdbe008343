/* SPDX-License-Identifier: MIT */
/* Every field of a task works in a spawn, and so do futures, hooks and timing. */
#include "spawner.h"

TEST_BOTH_SIDES(a_cancel_drops_it_at_once)
{
	static struct job dropped;
	struct tide_future *future;

	open_with_spawner(0);
	order_spawn(task_for(&quick));
	future = order_future(task_for(&dropped));
	order_spawn(task_for(&quick));
	withdraw(future);
	withdraw(order_future(BARE(.fn = run, .arg = &dropped, .delay = AGES)));
	CHECK_EQ(dropped.reported[TIDE_CANCELLED], 2);
	CHECK_EQ(dropped.reported_on, gettid());
	CHECK_LOAD(1, 2, 0);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	finish_spawns();
	CHECK_EQ(runs(&quick), 2);
	CHECK_EQ(runs(&dropped), 0);
}

TEST_BOTH_SIDES(a_cancel_stops_a_running_one)
{
	struct tide_future *future;

	open_with_spawner(0);
	future = order_future(held_task_for(&held));
	spawner_stop();
	latch_wait(&held.started, 1);
	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	release(&held, 1);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	CHECK(held.told_to_stop);
}

TEST_BOTH_SIDES(a_groups_cancel_reaches_it)
{
	struct tide_group *group = new_group();

	pool_open(2, 2, 0);
	spawner_start();
	order_spawn(HELD(&held, .group = group));
	latch_wait(&held.started, 1);
	for (int i = 0; i < 10; i++)
		order_spawn(TASK(&quick, .group = group));
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(quick.reported[TIDE_CANCELLED], 10);
	CHECK_EQ(tide_group_wait(group, TIDE_NOWAIT), -ETIMEDOUT);
	release(&held, 1);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK(held.told_to_stop);
	CHECK_EQ(tide_group_dropped(group), 10);
	tide_group_release(group);
	finish_spawns();
}

TEST_BOTH_SIDES(a_key_orders_it_with_submits)
{
	static struct job jobs[9];

	open_with_spawner(3);
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		if (i % 3 == 1)
			SUBMIT(TASK(&jobs[i], .key = 7));
		else
			order_spawn(TASK(&jobs[i], .key = 7));
	}
	CHECK_LOAD(1, 9, 8);
	finish_spawns();
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
		CHECK_EQ(jobs[i].turn, i + 1);
}

TEST_BOTH_SIDES(a_keys_limit_holds)
{
	pool_open(4, 4, 0);
	spawner_start();
	for (int i = 0; i < 4; i++)
		order_spawn(HELD(&held, .key = 1, .key_limit = 2));
	latch_wait(&held.started, 2);
	await_quiet();
	CHECK_LOAD(3, 2, 2);
	finish_spawns();
	CHECK_EQ(runs(&held), 4);
}

TEST_BOTH_SIDES(a_delay_holds_it_back)
{
	struct tide_future *future;
	int64_t start;

	open_with_spawner(0);
	start = now();
	future = order_future(TASK(&quick, .delay = BRIEF));
	spawner_stop();
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	CHECK_GE(now() - start, BRIEF);
}

TEST_BOTH_SIDES(an_after_holds_it_back)
{
	struct tide_group *gate = entered_group();

	open_with_spawner(0);
	order_spawn(TASK(&quick, .after = gate));
	spawner_stop();
	CHECK(is_held_back(&quick));
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	leave_and_release(gate);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}

TEST_BOTH_SIDES(an_inbox_gets_its_callback)
{
	struct tide_inbox *inbox = new_inbox();

	open_with_spawner(0);
	order_spawn(TASK(&quick, .inbox = inbox));
	finish_spawns();
	CHECK_EQ(reports(&quick), 0);
	CHECK_EQ(tide_inbox_dispatch(inbox, SIZE_MAX), 1);
	CHECK_EQ(quick.reported_on, gettid());
	CHECK_OK(tide_inbox_destroy(inbox));
}

static _Atomic uint64_t befores, afters;

static void count_before(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	CHECK(fn && arg);
	tally(&befores, 1);
}

static void count_after(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	CHECK(fn && arg);
	tally(&afters, 1);
}

TEST(hooks_and_counters_see_each_task_of_a_tree)
{
	config.before_task = count_before;
	config.after_task = count_after;
	pool_open(3, 3, 0);
	run_tree(10);
	pool_wait_idle();
	CHECK_EQ(befores, 1023);
	CHECK_EQ(afters, 1023);
	CHECK_EQ(stats().accepted, 1023);
	CHECK_EQ(stats().completed, 1023);
}

static struct tide_timing timing(void)
{
	struct tide_timing timing = TIDE_TIMING_INIT;

	CHECK_OK(tide_pool_timing(pool, &timing));
	return timing;
}

TEST_BOTH_SIDES(timing_sees_its_wait_its_label_and_its_run)
{
	static const char label[] = "subtask";
	struct tide_worker_info worker = TIDE_WORKER_INFO_INIT;

	config.timing = true;
	open_with_spawner(0);
	order_spawn(HELD(&held, .label = label));
	sleep_for(BRIEF); /* the wait that is to be measured */
	CHECK_GE(timing().oldest_queued, BRIEF);
	spawner_stop();
	latch_wait(&held.started, 1);
	CHECK_OK(tide_pool_workers(pool, &worker, &(size_t){ 1 }));
	CHECK(worker.label == label && worker.fn == hold);
	finish_all();
	CHECK_GE(timing().wait.sum, BRIEF);
	run_tree(4);
	pool_wait_idle();
	CHECK_EQ(timing().wait.count, 17);
	CHECK_EQ(timing().run.count, 17);
	CHECK_EQ(timing().oldest_queued, 0);
}
