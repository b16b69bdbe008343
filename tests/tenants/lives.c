/* SPDX-License-Identifier: MIT */
/* Whose a task is, what tenants do to the pool's other features, and what they leave behind. */
#include "rows.h"

#define TENANT 7

static struct job parent, child;

static void check_is_forgotten(uint64_t tenant)
{
	await_quiet();
	CHECK_EQ(tenant_row(tenant).places, 0);
	CHECK_EQ(tenant_row(tenant).weight, 0);
}

TEST(a_weight_needs_a_tenant_and_a_work_item_takes_neither)
{
	struct tide_work *work;

	pool_open(1, 1, 1);
	CHECK_INVALID(try_submit(TASK(&quick, .weight = 2)), "weight");
	CHECK_INVALID(tide_spawn(pool, &TASK(&quick, .weight = 2), NULL), "weight");
	CHECK_INVALID(tide_submit_all(pool, &TASK(&quick, .weight = 2), 1), "weight");
	CHECK_EQ(tide_work_create(&work, pool, &BARE(.fn = run, .tenant = TENANT)), -EINVAL);
}

TEST(a_weight_lasts_while_its_tenant_has_tasks)
{
	struct tide_future *first, *second;

	open_with_busy_worker(8);
	first = future_of(TASK(&quick, .tenant = TENANT, .weight = UINT32_MAX));
	second = future_of(TASK(&quick, .tenant = TENANT));
	withdraw(first);
	CHECK_EQ(tenant_row(TENANT).weight, UINT32_MAX);
	withdraw(second);
	SUBMIT(TASK(&quick, .tenant = TENANT));
	CHECK_EQ(tenant_row(TENANT).weight, 1);
}

static void submit_in_every_way(void *unused)
{
	struct tide_task batch[] = { BARE(.fn = run, .arg = &child),
				     BARE(.fn = run, .arg = &child) };

	(void)unused;
	CHECK_OK(tide_submit(pool, run, &child));
	SUBMIT(task_for(&child));
	SUBMIT(TASK(&child, .priority = LOW));
	CHECK_OK(tide_submit_all(pool, batch, ARRAY_SIZE(batch)));
	SUBMIT(TASK(&child, .tenant = TENANT + 1));
	hold(&parent);
}

static void check_heirs(size_t places)
{
	latch_wait(&parent.started, 1);
	CHECK_EQ(tenant_row(TENANT).places, places);
	CHECK_EQ(tenant_row(TENANT + 1).places, 1);
	release_all(&parent);
	pool_wait_idle();
	CHECK_EQ(runs(&child), 6);
	check_is_forgotten(TENANT);
}

TEST(what_a_tenants_task_submits_is_that_tenants)
{
	pool_open(1, 1, 64);
	SUBMIT(BARE(.fn = submit_in_every_way, .tenant = TENANT));
	check_heirs(1 + 5);
}

static void spawn_a_submitter(void *unused)
{
	(void)unused;
	spawn_task(BARE(.fn = submit_in_every_way));
}

TEST(a_tenant_is_handed_down_through_a_spawn)
{
	pool_open(1, 1, 64);
	SUBMIT(BARE(.fn = spawn_a_submitter, .tenant = TENANT));
	check_heirs(5);
}

static void submit_from_a_piece(void *unused, size_t begin, size_t end)
{
	(void)unused;
	for (; begin < end; begin++)
		SUBMIT(TASK(&child, .delay = AGES));
}

static void loop_and_submit(void *unused)
{
	(void)unused;
	CHECK_OK(tide_parallel_for(pool, 0, 32, 1, submit_from_a_piece, NULL));
}

TEST(a_tenant_is_handed_down_through_a_loop)
{
	pool_open(4, 4, 1000);
	CHECK_EQ(take_outcome(future_of(BARE(.fn = loop_and_submit, .tenant = TENANT))),
		 TIDE_COMPLETED);
	CHECK_EQ(tenant_row(TENANT).places, 32);
}

static void submit_to_our_pool(void *unused)
{
	(void)unused;
	SUBMIT(task_for(&child));
}

TEST(a_tenant_is_not_handed_to_another_pool)
{
	struct tide_pool *other;

	open_with_busy_worker(8);
	SUBMIT(TASK(&quick, .tenant = TENANT));
	CHECK_OK(tide_pool_create(&other, &config));
	CHECK_OK(tide_submit_task(other, &BARE(.fn = submit_to_our_pool, .tenant = TENANT), NULL));
	CHECK_OK(tide_pool_destroy(other));
	CHECK_EQ(stats().queued, 2);
	CHECK_EQ(tenant_row(TENANT).places, 1);
}

static unsigned int keyed_turns;

static void take_keyed_turn(void *number)
{
	CHECK_EQ((uintptr_t)number, keyed_turns++);
}

TEST(a_key_keeps_its_order_across_tenants)
{
	pool_open(3, 3, TIDE_UNBOUNDED);
	for (uintptr_t i = 0; i < 300; i++)
		SUBMIT(BARE(.fn = take_keyed_turn, .arg = (void *)i, .key = 1,
			    .tenant = i * i % 7));
	pool_wait_idle();
	CHECK_EQ(keyed_turns, 300);
}

TEST(a_delay_and_an_after_hold_a_tenants_task_back)
{
	struct tide_group *group = entered_group();
	int64_t began = now();

	pool_open(1, 1, 64);
	SUBMIT(TASK(&child, .tenant = TENANT, .after = group));
	spawn_task(TASK(&child, .tenant = TENANT, .after = group));
	CHECK_EQ(take_outcome(future_of(TASK(&quick, .tenant = TENANT, .delay = BRIEF))),
		 TIDE_COMPLETED);
	CHECK_GE(now() - began, BRIEF);
	CHECK(is_held_back(&child));
	CHECK_EQ(tenant_row(TENANT).places, 1);
	leave_and_release(group);
	pool_wait_idle();
	CHECK_EQ(runs(&child), 2);
	check_is_forgotten(TENANT);
}

/* One of each way in which a tenant's task can be waiting. */
static unsigned int add_waiting_tasks(struct tide_group *group)
{
	struct tide_task task = TASK(&child, .tenant = TENANT, .group = group);

	for (int i = 0; i < 4; i++) {
		task.key = i >= 2;
		task.priority = i == 1 ? LOW : NORMAL;
		SUBMIT(task);
		spawn_task(task);
	}
	return 8;
}

TEST(a_cancel_gives_a_tenants_places_back_at_once)
{
	struct tide_group *group = new_group();
	struct tide_future *spawned;
	unsigned int count;

	open_with_busy_worker(64);
	count = add_waiting_tasks(group);
	withdraw(future_of(TASK(&quick, .tenant = TENANT)));
	CHECK_OK(tide_spawn(pool, &TASK(&quick, .tenant = TENANT), &spawned));
	withdraw(spawned);
	CHECK_LOAD(1, count, 3);
	CHECK_OK(tide_group_cancel(group));
	CHECK_EQ(child.reported[TIDE_CANCELLED], count);
	CHECK_LOAD(1, 0, 0);
	check_is_forgotten(TENANT);
	tide_group_release(group);
}

TEST(a_tenants_task_expires_late_or_on_time)
{
	open_with_busy_worker(64);
	SUBMIT(TASK(&child, .tenant = TENANT, .queue_timeout = 1));
	SET(EXPIRE_ON_TIME, expire_on_time, true);
	CHECK_EQ(take_outcome(future_of(TASK(&child, .tenant = TENANT, .queue_timeout = 1))),
		 TIDE_EXPIRED);
	CHECK_EQ(tenant_row(TENANT).places, 1);
	finish_all();
	CHECK_EQ(child.reported[TIDE_EXPIRED], 2);
	check_is_forgotten(TENANT);
}

TEST(a_pause_holds_a_tenants_tasks)
{
	unsigned int count;

	config.paused = true;
	pool_open(2, 2, 64);
	count = add_waiting_tasks(NULL);
	CHECK(is_held_back(&child));
	SET(PAUSED, paused, false);
	pool_wait_idle();
	CHECK_EQ(runs(&child), count);
}

static void wait_for_others_tasks(void *unused)
{
	struct tide_group *group = new_group();
	unsigned int count = add_waiting_tasks(group);

	(void)unused;
	SUBMIT(TASK(&quick, .tenant = TENANT));
	CHECK_EQ(take_outcome(future_of(TASK(&parent, .tenant = TENANT + 1))), TIDE_COMPLETED);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(runs(&child), count);
	CHECK_EQ(runs(&quick), 0);
	tide_group_release(group);
}

TEST(the_only_worker_runs_what_it_waits_for_whoever_its_tenant_is)
{
	pool_open(1, 1, 64);
	SUBMIT(BARE(.fn = wait_for_others_tasks, .tenant = 1));
	pool_wait_idle();
	CHECK_EQ(runs(&quick), 1);
	check_is_forgotten(TENANT);
}

static void check_shutdown(enum tide_shutdown how, enum tide_outcome ready,
			   enum tide_outcome delayed)
{
	struct holdings before = holdings();
	unsigned int count;

	open_with_busy_worker(64);
	count = add_waiting_tasks(NULL);
	SUBMIT(TASK(&quick, .tenant = TENANT, .delay = how == TIDE_QUIESCE ? BRIEF : AGES));
	shut_down(how);
	CHECK_EQ(try_submit(TASK(&quick, .tenant = TENANT + 1)), -ESHUTDOWN);
	release_all(&held);
	CHECK_OK(tide_pool_wait_terminated(pool, TIDE_FOREVER));
	CHECK_EQ(child.reported[ready], count);
	CHECK_EQ(quick.reported[delayed], 1);
	check_is_forgotten(TENANT);
	pool_close();
	check_nothing_leaked(before);
}

TEST(a_quiesce_runs_a_tenants_tasks)
{
	check_shutdown(TIDE_QUIESCE, TIDE_COMPLETED, TIDE_COMPLETED);
}

TEST(a_drain_runs_those_that_are_not_delayed)
{
	check_shutdown(TIDE_DRAIN, TIDE_COMPLETED, TIDE_ABANDONED);
}

TEST(an_abandon_drops_them)
{
	check_shutdown(TIDE_ABANDON, TIDE_ABANDONED, TIDE_ABANDONED);
}

/* Returns how many tasks were accepted. */
static unsigned int offer_in_every_way(uint64_t tenant)
{
	struct tide_task task = TASK(&child, .tenant = tenant, .key = tenant % 2);
	struct tide_task batch[] = { TASK(&child, .tenant = tenant + 100),
				     TASK(&child, .tenant = tenant + 200) };
	int results[] = { try_submit(task), 0, 0 };

	task.tenant += 300;
	results[1] = tide_spawn(pool, &task, NULL);
	results[2] = tide_submit_all(pool, batch, ARRAY_SIZE(batch));
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		CHECK(!results[i] || results[i] == -ENOMEM);
	return !results[0] + !results[1] + 2 * !results[2];
}

TEST(any_allocation_may_fail)
{
	unsigned int accepted = 0, failures = 0;
	bool has_struck = true;

	for (uint64_t successes = 0; has_struck; successes++) {
		uint64_t strikes = peek(&memory_fault.strikes);
		struct holdings before = holdings();

		config.paused = true;
		pool_open(1, 1, 256);
		CHECK_OK(tide_pool_prestart(pool));
		fault_arm_once(&memory_fault, successes);
		for (uint64_t tenant = 1; tenant <= 10; tenant++)
			accepted += offer_in_every_way(tenant);
		fault_disarm(&memory_fault);
		has_struck = peek(&memory_fault.strikes) != strikes;
		failures += has_struck;
		pool_close();
		CHECK_EQ(reports(&child), accepted);
		check_nothing_leaked(before);
	}
	CHECK_GE(failures, 40);
}

static void do_nothing(void *unused)
{
	(void)unused;
}

static void pass_tenants_through(uint64_t first, uint64_t count)
{
	for (uint64_t tenant = first; tenant < first + count; tenant++) {
		SUBMIT(BARE(.fn = do_nothing, .tenant = tenant));
		if (tenant % 1024 == 0) {
			pool_wait_idle();
			test_progress();
		}
	}
	pool_wait_idle();
	await_quiet();
}

TEST(a_million_tenants_leave_no_memory)
{
	int64_t before;

	pool_open(1, 1, TIDE_UNBOUNDED);
	pass_tenants_through(1, 4096);
	before = resident();
	pass_tenants_through(5000, ROUNDS(1000000));
	CHECK_RESIDENT_LE(before + 2 * MIB);
}
