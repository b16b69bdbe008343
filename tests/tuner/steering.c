/* SPDX-License-Identifier: MIT */
/* What the tuner does to a real pool, and what it says of it. */
#include <stdlib.h>
#include <string.h>

#include "operator.h"

#define TUNED "tune.target_wait = 1ms\n"

TEST(is_off_by_default)
{
	admin_open(1, 1, 100);
	submit_many(hold, &held, 8);
	await_checks();
	CHECK_THREADS(1, 1);
	CHECK_EQ(heard(TIDE_EVENT_DECISION, NULL), 0);
	CHECK_TEXT(field(request(NULL, 200), "tuner"), "null");
}

TEST(grows_a_stalled_pool_and_shrinks_it_without_the_keep_alive)
{
	const char *decision;

	config.keep_alive = TIDE_FOREVER;
	admin_open(1, 4, 100);
	occupy(1);
	submit_many(hold, &held, 15);
	CHECK_OK(apply(TUNED "tune.min_threads = 1\ntune.max_threads = 16"));
	latch_wait(&held.started, 16);
	CHECK_THREADS(16, 16);

	decision = await_event(TIDE_EVENT_DECISION, "stall");
	CHECK_TEXT(field(decision, "message"), "\"tide: the tuner moved core_threads from 1 to 2: "
					       "tasks are waiting, and none has finished\"");
	CHECK_TEXT(field(decision, "old"), "1");
	CHECK_TEXT(field(decision, "new"), "2");
	CHECK_TEXT(field(decision, "max_threads"), "4");
	CHECK_TEXT(field(decision, "applied"), "true");

	release_all(&held);
	AWAIT(stats().threads == 1);
	CHECK_THREADS(1, 4);
	await_event(TIDE_EVENT_DECISION, "less_load");
	CHECK_TEXT(field(request(NULL, 200), "tuner/mode"), "\"steering\"");
	CHECK(has_metric("tidepool_tuner_threads{pool=\"tide\"} 1\n"));
}

TEST(touches_no_other_setting)
{
	struct tide_config before = TIDE_CONFIG_INIT, after = TIDE_CONFIG_INIT;

	config.keep_alive = TIDE_SEC(7);
	config.overflow = TIDE_CALLER_RUNS;
	admin_open(1, 1, 33);
	CHECK_OK(tide_pool_get_config(pool, &before));
	CHECK_OK(apply(TUNED "tune.min_threads = 3\ntune.max_threads = 3"));
	await_event(TIDE_EVENT_DECISION, "bounds");
	CHECK_OK(tide_pool_get_config(pool, &after));
	before.core_threads = before.max_threads = 3;
	CHECK_EQ(memcmp(&before, &after, sizeof(before)), 0);
}

TEST(follows_new_bounds_and_leaves_an_automatic_maximum)
{
	struct tide_config after = TIDE_CONFIG_INIT;

	admin_open(1, TIDE_AUTO, 100);
	CHECK_OK(apply(TUNED "tune.min_threads = 9"));
	AWAIT(stats().core_threads == 9);
	CHECK_OK(apply("tune.min_threads = 2\ntune.max_threads = 2"));
	AWAIT(stats().core_threads == 2);
	CHECK_OK(tide_pool_get_config(pool, &after));
	CHECK_EQ(after.max_threads, TIDE_AUTO);
}

TEST(raises_the_alarm_at_its_maximum_and_recovers)
{
	admin_open(1, 1, 100);
	submit_many(hold, &held, 20);
	CHECK_OK(apply(TUNED "tune.max_threads = 4"));
	CHECK_TEXT(field(await_event(TIDE_EVENT_ALARM, "target_wait"), "message"),
		   "\"tide: target_wait of 1ms cannot be met: "
		   "tune.max_threads allows no more threads\"");
	CHECK_THREADS(4, 4);
	CHECK(has_metric("tidepool_alarm_firing{pool=\"tide\",alarm=\"target_wait\"} 1\n"));
	release_all(&held);
	await_event(TIDE_EVENT_RECOVERY, "target_wait");
}

/* The case is a service with one slot: it lets one task through at a time, however many wait. */
TEST(steps_back_when_threads_bring_no_throughput)
{
	const char *decision;
	long fewer;

	admin_open(16, 16, 1000);
	occupy(16);
	submit_many(hold, &held, 900);
	CHECK_OK(apply("tune.target_wait = 1us\ntune.max_threads = 16"));
	for (unsigned int served = 1; stats().core_threads == 16; served++) {
		release(&held, 1);
		latch_wait(&held.finished, served);
		submit_many(hold, &held, 1);
	}
	decision = await_event(TIDE_EVENT_DECISION, "step_back");
	fewer = strtol(field(decision, "new"), NULL, 10);
	CHECK_LE(fewer, 8);
	CHECK_EQ(strtol(field(decision, "max_threads"), NULL, 10), fewer);
	AWAIT(heard_say("target_wait of 1us cannot be met: more threads bring no more throughput"));

	release_all(&held);
	await_event(TIDE_EVENT_RECOVERY, "target_wait");
	CHECK_EQ(stats().max_threads, 16);
}

TEST(only_advises_until_told_to_steer)
{
	const char *decision;

	admin_open(1, 1, 100);
	occupy(1);
	submit_many(hold, &held, 7);
	CHECK_OK(apply(TUNED "tune.advise_only = true"));
	decision = await_event(TIDE_EVENT_DECISION, "stall");
	CHECK_TEXT(field(decision, "new"), "2");
	CHECK_TEXT(field(decision, "applied"), "false");
	CHECK(strstr(field(decision, "message"), "would move core_threads from 1 to 2"));
	await_checks();
	CHECK_THREADS(1, 1);
	CHECK_EQ(heard(TIDE_EVENT_DECISION, "stall"), 1);

	/* The threads are the operator's, so there is nothing to pause. */
	CHECK_OK(tide_pool_resize(pool, 2, 2, 100));
	CHECK_TEXT(field(request(NULL, 200), "tuner/mode"), "\"advising\"");

	request("{\"tune.advise_only\": false}", 200);
	latch_wait(&held.started, 8);
}

TEST(lets_go_of_a_removed_pool)
{
	admin_open(1, 1, 100);
	CHECK_OK(apply(TUNED "tune.min_threads = 3\ntune.max_threads = 3"));
	AWAIT(stats().core_threads == 3);
	CHECK_OK(tide_admin_remove(admin, pool));
	CHECK_THREADS(3, 3);
	CHECK_OK(tide_admin_add(admin, pool));
	CHECK_TEXT(field(request(NULL, 200), "tuner"), "null");
}
