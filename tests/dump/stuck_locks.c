/* SPDX-License-Identifier: MIT */
/* A dump returns whichever lock is held, as by a thread that a debugger has stopped. */
#include "pool/pool.h"
#include "text.h"

static void open_with_a_backlog(void)
{
	open_with_busy_worker(8);
	SUBMIT(TASK(&quick, .label = "stored"));
	SUBMIT(TASK(&quick, .tenant = 1));
	SUBMIT(TASK(&quick, .delay = AGES));
	CHECK_OK(tide_spawn(pool, &TASK(&quick, .label = "spawned"), NULL));
	await_quiet();
}

TEST(it_shows_the_rest_when_the_pools_locks_are_held)
{
	struct tide_lock *locks[5];

	open_with_a_backlog();
	locks[0] = &pool->lock;
	locks[1] = &pool->workers.lock;
	locks[2] = &pool->parking.timers_lock;
	locks[3] = &pool->scheduler.tenants.lock;
	locks[4] = &pool->scheduler.spawns.shared.lock;
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		tide_lock(locks[i]);
	take_dump();
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		tide_unlock(locks[i]);
	CHECK_DUMP_HAS("places held 4,");
	CHECK_DUMP_HAS("settings:\n  not shown: a lock is stuck\n");
	CHECK_DUMP_HAS("workers:\n  not shown: a lock is stuck\n");
	CHECK_DUMP_HAS("1 submitted and ready: \"stored\"\n");
	CHECK_DUMP_HAS("some are not shown: a lock is stuck\n");
	CHECK(!strstr(take_dump(), "stuck\n"));
}

static bool dump_inside_the_store(struct tide_item item, void *unused)
{
	(void)item;
	(void)unused;
	CHECK(!strstr(take_dump(), "\"stored\""));
	return false;
}

TEST(it_shows_the_rest_when_the_stores_lock_is_held)
{
	open_with_a_backlog();
	tide_store_sweep(tide_scheduler_store(&pool->scheduler, NORMAL), dump_inside_the_store,
			 NULL);
	CHECK_DUMP_HAS("runs hold\n");
	CHECK_DUMP_HAS("1 spawned and ready: \"spawned\"\n");
	CHECK_DUMP_HAS("some are not shown: a lock is stuck\n");
}
