/* SPDX-License-Identifier: MIT */
/* When alarms fire, repeat and recover, and how they reach the callback. */
#include "client.h"

static const struct heard *await_alarm(const char *name, unsigned int nth)
{
	return await_event(TIDE_EVENT_ALARM, name, nth);
}

static const struct heard *await_recovery(const char *name)
{
	return await_event(TIDE_EVENT_RECOVERY, name, 1);
}

static void check_silent(void)
{
	await_checks(2);
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 0);
}

TEST(queue_usage_fires_at_80_percent_and_recovers_on_a_resize)
{
	const struct heard *alarm;

	admin_open(1, 1, 10);
	admin_listen();
	occupy(1);
	submit_many(run, &quick, 7);
	check_silent();
	submit_many(run, &quick, 1);
	alarm = await_alarm("queue_usage", 1);
	CHECK_TEXT(alarm->message, "orders: queue_usage is 80%, at or over 80%");
	CHECK_EQ(alarm->stats.queued, 8);

	submit_many(run, &quick, 1);
	await_checks(2);
	CHECK_EQ(get("/alarms"), 200);
	CHECK_TEXT(field("alarms/0/pool"), "orders");
	CHECK_TEXT(field("alarms/0/value"), "0.9");
	CHECK_TEXT(field("alarms/0/sample/stats/queued"), "8");
	CHECK_EQ(metric("tidepool_alarm_firing{pool=\"orders\",alarm=\"queue_usage\"}"), 1);

	CHECK_EQ(patch("{\"queue_capacity\": 100}"), 200);
	CHECK_TEXT(await_recovery("queue_usage")->message,
		   "orders: queue_usage has recovered, at 9%");
	CHECK_EQ(get("/alarms"), 200);
	CHECK_TEXT(field("alarms"), "[]");
}

TEST(with_no_queue_usage_is_whether_every_place_is_taken)
{
	admin_open(2, 2, 0);
	occupy(1);
	check_silent();
	occupy(1);
	CHECK_HAS(await_alarm("queue_usage", 1)->message, "is 100%");
}

TEST(an_unbounded_queue_is_never_full_but_can_stall)
{
	admin_open(1, 4, TIDE_UNBOUNDED);
	set("alarm.queue_usage = 0.01%\nalarm.overflows = 1");
	occupy(1);
	submit_many(run, &quick, 1000);
	check_silent();
	set("alarm.queue_age = 20ms\nalarm.activity = 100%");
	CHECK_GE(await_alarm("queue_age", 1)->oldest_queued, TIDE_MS(20));
	CHECK_EQ(await_alarm("activity", 1)->stats.active, 1); /* it cannot grow beyond its core */
	release_all(&held);
	await_recovery("queue_age");
}

TEST(queue_age_fires_for_a_line_behind_one_key)
{
	struct tide_task task = task_for(&held);

	admin_open(2, 2, 10);
	set("alarm.queue_age = 20ms");
	task.fn = hold;
	task.key = 1;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	AWAIT(count_events(TIDE_EVENT_ALARM, "queue_age") > 0);
	await_checks(2);
	CHECK(metric("tidepool_oldest_queued_seconds{pool=\"orders\"}") >= 0.02);
	release_all(&held);
	await_recovery("queue_age");
}

TEST(delayed_tasks_fill_the_queue_but_neither_age_nor_keep_workers_busy)
{
	struct tide_task task = task_for(&quick);

	admin_open(1, 1, 10);
	set("alarm.queue_age = 1ms\nalarm.activity = 1%");
	task.delay = TIDE_SEC(3600);
	for (int i = 0; i < 7; i++)
		CHECK_OK(tide_submit_task(pool, &task, NULL));
	check_silent();
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	CHECK_EQ(await_alarm("queue_usage", 1)->stats.parked, 8);
}

TEST(activity_is_a_share_of_max_threads)
{
	admin_open(3, 4, 10);
	set("alarm.activity = 75%");
	occupy(2);
	check_silent();
	occupy(1);
	CHECK_HAS(await_alarm("activity", 1)->message, "is 75%");
	release(&held, 1);
	CHECK_EQ(await_recovery("activity")->stats.active, 2);
}

TEST(overflows_count_under_any_policy_and_end_by_themselves)
{
	admin_open(1, 1, 0);
	set("overflow = caller_runs\nalarm.overflows = 1\nalarm.queue_usage = off");
	occupy(1);
	check_silent();
	submit_many(run, &quick, 1);
	CHECK_EQ(await_alarm("overflows", 1)->stats.overflowed, 1);
	set("alarm.hold = 20ms");
	CHECK_HAS(await_recovery("overflows")->message, "has recovered, at 0");
}

#define OVERFLOWS_FIRE "tidepool_alarm_firing{pool=\"orders\",alarm=\"overflows\"}"

static void overflow_once(void)
{
	submit_many(run, &quick, 1);
	await_checks(3);
}

static void open_full(void)
{
	admin_open(1, 1, 0);
	set("overflow = caller_runs\nalarm.overflows = 1\nalarm.queue_usage = off");
	occupy(1);
}

TEST(overflows_with_gaps_between_them_are_one_alarm)
{
	open_full();
	set("alarm.hold = 1h\nalarm.quiet = 1h");
	overflow_once();
	overflow_once();
	CHECK_EQ(metric(OVERFLOWS_FIRE), 1);
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 1);

	/* The second is told when the quiet time ends, and then there is nothing new to tell. */
	set("alarm.quiet = 0s");
	CHECK_HAS(await_alarm("overflows", 2)->message, "is 1, at or over 1 (1 held back)");
	await_checks(3);
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 2);
	CHECK_EQ(count_events(TIDE_EVENT_RECOVERY, NULL), 0);
	set("alarm.overflows = 2");
	await_recovery("overflows");
}

TEST(what_starts_in_the_quiet_time_is_on_record_at_once_and_told_at_its_end)
{
	open_full();
	admin_listen();
	set("alarm.hold = 0s\nalarm.quiet = 1h");
	overflow_once();
	await_recovery("overflows");
	set("alarm.hold = 1h");
	overflow_once();
	CHECK_EQ(get("/pools/orders/events?limit=1"), 200);
	CHECK_TEXT(field("events/0/kind"), "alarm");
	CHECK_TEXT(field("events/0/quiet"), "true");
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 1);
	set("alarm.quiet = 0s");
	CHECK_TEXT(json_at(await_alarm("overflows", 2)->json, "since"), field("events/0/since"));
}

/* It still fires when nothing more has happened, until the hold is over. */
static void check_held(const char *name)
{
	await_checks(3);
	CHECK_EQ(count_events(TIDE_EVENT_RECOVERY, name), 0);
	set("alarm.hold = 0s");
	await_recovery(name);
}

TEST(run_time_fires_while_the_task_still_runs)
{
	admin_open(1, 1, 10);
	set("alarm.run_time = 1h");
	occupy(1);
	check_silent();
	set("alarm.run_time = 50ms");
	CHECK_GE(await_alarm("run_time", 1)->longest_running, TIDE_MS(50));
	release_all(&held);
	await_recovery("run_time");
}

TEST(a_condition_can_be_required_to_last)
{
	int64_t start;

	admin_open(1, 1, 0);
	set("alarm.for = 1h");
	occupy(1);
	check_silent();
	release(&held, 1);
	pool_wait_idle();
	check_silent();
	CHECK_EQ(count_events(TIDE_EVENT_RECOVERY, NULL), 0);

	set("alarm.for = 50ms");
	start = now();
	occupy(1);
	await_alarm("queue_usage", 1);
	CHECK_GE(now() - start, TIDE_MS(50));
}

static long held_back(const struct heard *alarm)
{
	return strtol(json_at(alarm->json, "held_back"), NULL, 10);
}

TEST(a_repeat_counts_those_held_back)
{
	admin_open(1, 1, 0);
	set("alarm.quiet = 1h");
	occupy(1);
	CHECK_EQ(held_back(await_alarm("queue_usage", 1)), 0);
	await_checks(3);
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 1);
	set("alarm.quiet = 0s");
	CHECK_GE(held_back(await_alarm("queue_usage", 2)), 3);
	CHECK_HAS(await_alarm("queue_usage", 2)->message, " held back)");
	CHECK_EQ(held_back(await_alarm("queue_usage", 3)), 0);
}

TEST(flapping_is_no_louder_than_firing)
{
	admin_open(1, 1, 0);
	set("alarm.quiet = 1h");
	for (int i = 0; i < 2; i++) {
		occupy(1);
		await_checks(1);
		CHECK_EQ(metric("tidepool_alarm_firing{pool=\"orders\",alarm=\"queue_usage\"}"), 1);
		release(&held, 1);
		pool_wait_idle();
		await_checks(1);
	}
	CHECK_EQ(count_events(TIDE_EVENT_ALARM, NULL), 1);
	CHECK_EQ(count_events(TIDE_EVENT_RECOVERY, NULL), 1);
	admin_listen();
	CHECK_EQ(get("/pools/orders/events?limit=1"), 200);
	CHECK_TEXT(field("events/0/kind"), "recovery");
	CHECK_TEXT(field("events/0/quiet"), "true");
}

TEST(an_alarm_ends_when_turned_off_or_when_its_pool_leaves)
{
	admin_open(1, 1, 0);
	set("alarm.activity = 50%");
	occupy(1);
	await_alarm("activity", 1);
	set("alarm.activity = off");
	CHECK_HAS(await_recovery("activity")->message, "turned off");
	CHECK_OK(tide_admin_remove(admin, pool));
	CHECK_HAS(await_recovery("queue_usage")->message, "removal");
}

static void grow(void *unused, const struct tide_event *event)
{
	(void)unused;
	if (event->kind == TIDE_EVENT_ALARM)
		set("queue_capacity = 5");
}

TEST(the_callback_may_call_the_admin)
{
	admin_open(1, 1, 0);
	CHECK_OK(tide_admin_on_event(admin, grow, NULL));
	occupy(1);
	AWAIT(metric("tidepool_queue_capacity{pool=\"orders\"}") == 5);
	CHECK_OK(tide_admin_on_event(admin, NULL, NULL));
}

static void dawdle(void *job, const struct tide_event *event)
{
	(void)event;
	hold(job);
}

TEST(a_stuck_callback_delays_nothing_and_loses_the_oldest)
{
	static struct job callback;

	admin_open(1, 1, 0);
	CHECK_OK(tide_admin_on_event(admin, dawdle, &callback));
	occupy(1);
	latch_wait(&callback.started, 1);
	set("alarm.quiet = 1h");
	for (int i = 1; i < 1030; i++)
		set(i % 2 ? "max_threads = 1\nkeep_alive = 1s" : "keep_alive = 2s");
	CHECK_EQ(metric("tidepool_events_lost_total{sink=\"callback\"}"), 6);
	CHECK_OK(tide_admin_on_event(admin, NULL, NULL));
	release_all(&held);
	AWAIT(metric("tidepool_alarm_firing{pool=\"orders\",alarm=\"queue_usage\"}") == 0);
	release_all(&callback);
	admin_close();
	CHECK_EQ(runs(&callback), 1 + 1024);
}

TEST(run_time_names_the_task_that_has_run_longest)
{
	static struct job first;
	struct tide_task task = { .size = sizeof(task), .fn = hold, .arg = &first };
	const struct heard *alarm;

	admin_open(2, 2, 10);
	admin_listen();
	task.label = "invoice";
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	latch_wait(&first.started, 1);
	await_checks(2);
	occupy(1);
	set("alarm.run_time = 1ms");
	alarm = await_alarm("run_time", 1);
	CHECK_HAS(alarm->message, "at or over 1ms, in \"invoice\" on thread ");
	CHECK_TEXT(json_at(alarm->json, "task/label"), "invoice");
	CHECK_EQ(strtol(json_at(alarm->json, "task/tid"), NULL, 10), first.ran_on);

	release(&first, 1);
	AWAIT(get("/alarms") == 200 && strcmp(field("alarms/0/task/label"), "null") == 0);
	CHECK_EQ(strtol(field("alarms/0/task/tid"), NULL, 10), held.ran_on);
}

static void nap(void *unused)
{
	(void)unused;
	sleep_for(TIDE_MS(11));
}

/* The threshold lies inside one of the histogram's buckets, which ends at 12.5 ms. */
TEST(slow_tasks_sees_a_task_that_began_and_ended_between_two_checks)
{
	admin_open(1, 1, 10);
	set("alarm.slow_tasks = 1h");
	run_in_pool(nap, NULL);
	check_silent();

	CHECK_OK(tide_admin_apply(admin, "[admin]\ninterval = 1h"));
	set("alarm.slow_tasks = 11ms");
	run_in_pool(nap, NULL);
	CHECK_OK(tide_admin_apply(admin, "[admin]\ninterval = 10ms"));
	CHECK_HAS(await_alarm("slow_tasks", 1)->message, "a task ran for at least ");
	check_held("slow_tasks");
}

static atomic_bool starts_fail = true;

static int start_if_allowed(void *context, void **data)
{
	(void)context;
	(void)data;
	return starts_fail;
}

TEST(a_failed_start_is_an_event_and_can_be_an_alarm)
{
	config.on_thread_start = start_if_allowed;
	admin_open(1, 1, 10);
	submit_many(run, &quick, 1);
	CHECK_TEXT(await_event(TIDE_EVENT_THREAD_ERROR, NULL, 1)->pool, "orders");
	check_silent();
	set("alarm.thread_failures = 1");
	CHECK_GE(await_alarm("thread_failures", 1)->stats.thread_failures, 2);
	starts_fail = false;
	latch_wait(&quick.finished, 1);
	check_held("thread_failures");
	CHECK_EQ(count_events(TIDE_EVENT_THREAD_ERROR, NULL), 1);
}

TEST(queue_age_leaves_a_pause_out)
{
	admin_open(1, 1, 10);
	set("alarm.queue_age = 1ms");
	occupy(1);
	submit_many(run, &quick, 1);
	await_alarm("queue_age", 1);
	set("paused = true");
	CHECK_TEXT(await_recovery("queue_age")->message,
		   "orders: queue_age is not judged while the pool is paused");
	await_checks(3);
	set("alarm.quiet = 0s\npaused = false");
	CHECK(strtod(json_at(await_alarm("queue_age", 2)->json, "value"), NULL) + 0.02 <
	      (double)await_alarm("queue_age", 2)->oldest_queued / 1e9);
}

TEST(turning_timing_off_in_a_stall_is_no_recovery)
{
	admin_open(1, 1, 10);
	admin_listen();
	set("alarm.queue_age = 1ms\nalarm.run_time = 1ms");
	occupy(1);
	submit_many(run, &quick, 1);
	await_alarm("queue_age", 1);
	await_alarm("run_time", 1);
	set("timing = off");
	submit_many(hold, &held, 2);
	release(&held, 1);
	latch_wait(&held.started, 2);
	await_checks(2);
	set("timing = on");
	await_checks(2);
	CHECK_EQ(count_events(TIDE_EVENT_RECOVERY, NULL), 0);
	CHECK_EQ(get("/alarms"), 200);
	CHECK_TEXT(field("alarms/1/value"), "null");
	CHECK_HAS(field("alarms/1/message"), "queue_age was at or over 1ms, and is unknown");
	release_all(&held);
	await_recovery("queue_age");
	await_recovery("run_time");
}
