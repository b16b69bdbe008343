/* SPDX-License-Identifier: MIT */
/* Which spawn is taken when, and by whom: nothing starves, and nothing is stranded. */
#include "spawner.h"

/* Few enough takes that at most one is the turn of a submit, and one that of an outsider's spawn. */
#define FEW 8

static struct job jobs[FEW];

/* How many of the jobs started before @job. */
static unsigned int started_before(struct job *job)
{
	unsigned int count = 0;

	for (int i = 0; i < FEW; i++)
		count += jobs[i].turn < job->turn;
	return count;
}

TEST_BOTH_SIDES(spawns_go_before_submits)
{
	static struct job second;

	open_with_spawner(2);
	SUBMIT(task_for(&quick));
	SUBMIT(task_for(&second));
	for (int i = 0; i < FEW; i++)
		order_spawn(task_for(&jobs[i]));
	finish_spawns();
	CHECK_EQ(started_before(&second), FEW);
}

TEST_BOTH_SIDES(priority_comes_before_the_verb)
{
	open_with_spawner(2);
	order_spawn(TASK(&jobs[0], .priority = HIGH));
	SUBMIT(TASK(&jobs[1], .priority = HIGH));
	order_spawn(task_for(&jobs[2]));
	SUBMIT(task_for(&jobs[3]));
	order_spawn(TASK(&jobs[4], .priority = LOW));
	finish_spawns();
	CHECK_LE(jobs[0].turn, 2);
	CHECK_LE(jobs[1].turn, 2);
	CHECK_EQ(jobs[4].turn, 5);
}

static void spawn_few(void *unused)
{
	(void)unused;
	for (int i = 0; i < FEW; i++)
		SPAWN(task_for(&jobs[i]));
}

TEST(a_worker_prefers_its_newest)
{
	unsigned int overtaken = 0;
	int64_t took;

	pool_open(1, 1, 0);
	took = -now();
	run_in_pool(spawn_few, NULL);
	took += now();
	for (int i = 1; i < FEW; i++)
		overtaken += jobs[i - 1].turn < jobs[i].turn;

	/* If the worker was held up, buried spawns have had their turns. */
	CHECK_LE(overtaken, took / TIDE_MS(5));
}

static void spawn_few_and_stay(void *unused)
{
	spawn_few(unused);
	hold(&held);
}

TEST(a_thief_takes_the_oldest_and_before_submits)
{
	pool_open(1, 1, 2);
	CHECK_OK(tide_submit(pool, spawn_few_and_stay, NULL));
	latch_wait(&held.started, 1);
	submit_many(run, &quick, 2);
	CHECK_OK(tide_pool_resize(pool, 2, 2, 2));
	latch_wait(&quick.finished, 2);
	for (int i = 0; i < FEW; i++)
		latch_wait(&jobs[i].finished, 1);
	CHECK_EQ(started_before(&jobs[0]), 0);
	CHECK_EQ(started_before(&quick), FEW);
}

static _Atomic uint64_t links;

/* Each link spawns the next, until the job has run. */
static void chain_until(void *job)
{
	if (runs(job))
		return;
	tally(&links, 1);
	SPAWN(BARE(.fn = chain_until, .arg = job));
}

static void check_chain_gives_way(int (*start)(struct tide_task task), int priority)
{
	open_with_spawner(1);
	CHECK_OK(start(TASK(&quick, .priority = priority)));
	order_spawn(BARE(.fn = chain_until, .arg = &quick));
	finish_spawns();
	CHECK_LE(links, 2 * 64);
}

TEST(a_submit_does_not_starve)
{
	check_chain_gives_way(try_submit, NORMAL);
}

TEST(a_low_submit_does_not_starve)
{
	check_chain_gives_way(try_submit, LOW);
}

TEST(an_outsiders_spawn_does_not_starve)
{
	check_chain_gives_way(try_spawn, NORMAL);
}

TEST(a_low_spawn_does_not_starve)
{
	check_chain_gives_way(try_spawn, LOW);
}

TEST(a_work_item_does_not_starve)
{
	struct tide_work *work;

	open_with_spawner(0);
	work = new_work(run, &quick);
	CHECK_OK(tide_work_queue(work));
	order_spawn(BARE(.fn = chain_until, .arg = &quick));
	finish_spawns();
	CHECK_EQ(runs(&quick), 1);
	tide_work_release(work);
}

/* Links that each take a millisecond or more count the time, however slow the machine. */
static void slow_chain_until(void *job)
{
	if (runs(job))
		return;
	CHECK_LE(tally(&links, 1), 100);
	sleep_for(TIDE_MS(1));
	SPAWN(BARE(.fn = slow_chain_until, .arg = job));
}

TEST(a_buried_spawn_gets_its_turn)
{
	open_with_spawner(0);
	order_spawn(task_for(&quick));
	order_spawn(BARE(.fn = slow_chain_until, .arg = &quick));
	finish_spawns();
	CHECK_EQ(runs(&quick), 1);
}

TEST(a_busy_thief_gives_a_stuck_workers_spawn_its_turn)
{
	pool_open(2, 2, 0);
	spawner_start();
	SUBMIT(BARE(.fn = chain_until, .arg = &quick));
	AWAIT(peek(&links));
	order_spawn(task_for(&quick));
	latch_wait(&quick.finished, 1);
	finish_spawns();
	CHECK_EQ(runs(&quick), 1);
}

TEST_BOTH_SIDES(sleepers_wake_for_the_spawns_of_a_stuck_worker)
{
	pool_open(4, 4, 0);
	CHECK_OK(tide_pool_prestart(pool));
	spawner_start();
	for (unsigned int round = 1; round <= 20; round++) {
		if (round % 2)
			await_quiet();
		for (int i = 0; i < 3; i++)
			order_spawn(held_task_for(&held));
		latch_wait(&held.started, 3 * round);
		release(&held, 3);
	}
	finish_spawns();
	CHECK_EQ(stats().threads_started, 4);
}

TEST_BOTH_SIDES(a_sleeper_wakes_for_one_whose_key_is_free)
{
	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	spawner_start();
	await_quiet();
	order_spawn(TASK(&quick, .key = 1));
	latch_wait(&quick.finished, 1);
	finish_spawns();
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
}

static void wait_among_strangers(void *unused)
{
	struct tide_future *future;
	struct tide_group *group = new_group();

	(void)unused;
	SPAWN(task_for(&quick));
	future = spawned(task_for(&jobs[0]));
	SPAWN(TASK(&jobs[1], .group = group));
	SPAWN(task_for(&quick));
	SPAWN(TASK(&jobs[1], .group = group));
	SPAWN(task_for(&quick));
	CHECK_TIMES_OUT(tide_future_wait(future, 3 * BRIEF, NULL), 3 * BRIEF);
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	CHECK_EQ(runs(&jobs[1]), 0);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(runs(&jobs[1]), 2);
	CHECK_EQ(runs(&quick), 0);
	tide_group_release(group);
}

TEST(a_waiter_runs_only_what_it_waits_for)
{
	pool_open(1, 1, 1);
	run_in_pool(wait_among_strangers, NULL);
	CHECK_EQ(runs(&quick), 3);
}

static void wait_for_group(void *group)
{
	hold(&held);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

TEST_BOTH_SIDES(a_waiter_fetches_members_that_others_spawn)
{
	struct tide_group *group = entered_group();
	struct tide_future *waiter;

	pool_open(2, 2, 0);
	spawner_start();
	waiter = future_of(BARE(.fn = wait_for_group, .arg = group));
	latch_wait(&held.started, 1);
	order_spawn(TASK(&jobs[0], .group = group));
	release(&held, 1);
	await_blocked(1);
	order_spawn(TASK(&jobs[1], .group = group));
	CHECK_OK(tide_group_leave(group));
	CHECK_EQ(take_outcome(waiter), TIDE_COMPLETED);
	CHECK_EQ(jobs[0].ran_on, held.ran_on);
	CHECK_EQ(jobs[1].ran_on, held.ran_on);
	tide_group_release(group);
	finish_spawns();
}

static void wait_for_what_is_held_back(void *unused)
{
	struct tide_group *stage = new_group();

	(void)unused;
	SPAWN(TASK(&jobs[0], .group = stage));
	SPAWN(TASK(&jobs[1], .after = stage, .key = 2));
	CHECK_EQ(take_outcome(spawned(TASK(&jobs[2], .key = 2))), TIDE_COMPLETED);
	tide_group_release(stage);
}

TEST(a_waiter_runs_the_spawns_that_hold_its_own_back)
{
	pool_open(1, 1, 0);
	run_in_pool(wait_for_what_is_held_back, NULL);
	for (int i = 0; i < 3; i++)
		CHECK_EQ(jobs[i].turn, i + 1);
}

static void wait_behind_own_key(void *unused)
{
	struct tide_future *future = spawned(TASK(&quick, .key = 1));

	(void)unused;
	CHECK_EQ(tide_future_wait(future, TIDE_FOREVER, NULL), -EDEADLK);
	tide_future_release(future);
}

TEST(a_wait_behind_the_waiters_own_key_is_refused)
{
	pool_open(1, 1, 0);
	SPAWN(BARE(.fn = wait_behind_own_key, .key = 1));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
}
