/* SPDX-License-Identifier: MIT */
/* How the tuner and the operator share a pool: settings, pausing, and handing back. */
#include <stdio.h>
#include <unistd.h>

#include "tuned.h"

#define TUNED "tune.target_wait = 1ms\ntune.max_threads = 8\n"

/* The tuner takes the pool from 1 and 2 threads to its 8, and would take it there again. */
static void open_tuned(void)
{
	open_served(1, 2, 100);
	submit_many(hold, &held, 20);
	set(TUNED);
	latch_wait(&held.started, 8);
}

static void check_mode(const char *mode)
{
	CHECK_TEXT(served("tuner/mode"), mode);
}

static void check_paused_at(unsigned int core, unsigned int max)
{
	await_event(TIDE_EVENT_DECISION, "paused", 1);
	CHECK_TEXT(json_at(await_event(TIDE_EVENT_CHANGE, "tune.paused", 1)->json, "source"),
		   "tuner");
	check_mode("paused");
	CHECK_EQ(metric("tidepool_tuner_paused{pool=\"orders\"}"), 1);
	await_checks(5);
	CHECK_THREADS(core, max);
}

static void check_resumes(void)
{
	AWAIT(stats().core_threads == 8);
	check_mode("steering");
	CHECK_EQ(metric("tidepool_tuner_paused{pool=\"orders\"}"), 0);
}

TEST(a_resize_by_the_program_pauses)
{
	open_tuned();
	CHECK_OK(tide_pool_resize(pool, 3, 5, 100));
	check_paused_at(3, 5);
	set("tune.paused = false");
	check_resumes();
}

TEST(a_change_over_http_pauses)
{
	open_tuned();
	CHECK_EQ(patch("{\"core_threads\": 3}"), 200);
	CHECK_TEXT(field("settings/tune.paused"), "true");
	check_paused_at(3, 8);
	CHECK_EQ(patch("{\"tune.paused\": false}"), 200);
	check_resumes();
}

TEST(setting_the_present_size_pauses)
{
	open_tuned();
	set("core_threads = 8");
	check_paused_at(8, 8);
}

TEST(a_lower_maximum_takes_the_tuners_core_with_it)
{
	open_tuned();
	set("max_threads = 5");
	check_paused_at(5, 5);
}

TEST(a_lower_maximum_leaves_the_operators_core_to_be_handed_back)
{
	open_tuned();
	set("max_threads = 5");
	set("tune.target_wait = off");
	CHECK_THREADS(1, 5);
}

TEST(other_changes_do_not_pause)
{
	open_tuned();
	set("queue_capacity = 50");
	CHECK_OK(tide_pool_trim(pool));
	CHECK_EQ(tide_admin_apply(admin, HEAD "core_threads = 9\nmax_threads = 3"), -EINVAL);
	CHECK_EQ(patch(served("settings")), 200);
	check_mode("steering");
}

TEST(pausing_the_tuner_does_not_pause_the_pool)
{
	open_tuned();
	set("tune.paused = true");
	CHECK_TEXT(served("settings/paused"), "false");
	release_all(&held);
	pool_wait_idle();
}

TEST(a_pause_ends_the_alarm_and_says_why)
{
	open_tuned();
	await_event(TIDE_EVENT_ALARM, "target_wait", 1);
	set("tune.paused = true");
	CHECK_HAS(await_event(TIDE_EVENT_RECOVERY, "target_wait", 1)->message,
		  "the tuner is paused");
	CHECK_THREADS(8, 8);
}

TEST(turning_it_off_or_to_advice_hands_the_threads_back)
{
	open_tuned();
	set("tune.advise_only = true");
	CHECK_THREADS(1, 2);
	set("tune.advise_only = false");
	check_resumes();
	set("core_threads = 4");
	set("tune.target_wait = off");
	CHECK_THREADS(4, 4);
}

TEST(a_pause_does_not_outlast_being_turned_off)
{
	open_tuned();
	CHECK_EQ(patch("{\"tune.paused\": true}"), 200);
	CHECK_EQ(patch("{\"tune.target_wait\": \"off\"}"), 200);
	CHECK_TEXT(field("settings/tune.paused"), "false");
	CHECK_EQ(patch("{\"tune.target_wait\": \"1ms\"}"), 200);
	check_resumes();

	for (int asked = 0; asked < 2; asked++) {
		set(asked ? "tune.paused = true" : "core_threads = 3");
		check_mode("paused");
		set("tune.target_wait = off");
		set(TUNED);
		check_resumes();
	}
}

TEST(nor_does_that_get_round_a_limit)
{
	open_tuned();
	set("tune.paused = true");
	CHECK_OK(tide_admin_limit(admin, HEAD "tune.paused = fixed"));
	CHECK_EQ(patch("{\"tune.target_wait\": \"off\"}"), 200);
	CHECK_EQ(patch("{\"tune.target_wait\": \"1ms\"}"), 200);
	check_mode("paused");
}

static char path[] = P_tmpdir "/tidepool-tuner-XXXXXX";

static void save(const char *text)
{
	char fresh[sizeof(path) + 4];
	FILE *file;

	snprintf(fresh, sizeof(fresh), "%s.new", path);
	file = fopen(fresh, "w");
	CHECK(file && fputs(text, file) >= 0);
	CHECK_OK(fclose(file));
	CHECK_OK(rename(fresh, path));
}

TEST(the_file_starts_pauses_resumes_and_stops_it)
{
	open_served(1, 2, 100);
	submit_many(hold, &held, 20);
	CHECK_OK(close(mkstemp(path)));
	save(HEAD TUNED "core_threads = 2\n");
	CHECK_OK(tide_admin_watch(admin, path));
	check_resumes();

	save(HEAD TUNED "core_threads = 2\nqueue_capacity = 50\n");
	AWAIT(stats().queue_capacity == 50);
	check_mode("steering");

	save(HEAD TUNED "core_threads = 1\nqueue_capacity = 50\n");
	check_paused_at(1, 8);
	save(HEAD TUNED "core_threads = 1\nqueue_capacity = 50\ntune.paused = false\n");
	check_resumes();

	save(HEAD "core_threads = 1\nqueue_capacity = 50\n");
	AWAIT(stats().core_threads == 1);
	CHECK_THREADS(1, 2);
	CHECK_OK(unlink(path));
}

TEST(bad_settings_change_nothing)
{
	open_served(1, 1, 100);
	CHECK_EQ(tide_admin_apply(admin, HEAD "queue_capacity = 5\n" TUNED "tune.min_threads = 9"),
		 -EINVAL);
	CHECK_TEXT(tide_last_error(),
		   "line 5: pool orders: tune.min_threads (9) exceeds tune.max_threads (8)");
	CHECK_EQ(tide_admin_apply(admin, HEAD "tune.target_wait = 20"), -EINVAL);
	CHECK_EQ(tide_admin_apply(admin, HEAD "tune.target_wait = 0ms"), -EINVAL);
	CHECK_EQ(tide_admin_apply(admin, HEAD "tune.min_threads = 0"), -EINVAL);
	CHECK_EQ(patch("{\"tune.min_threads\": 201}"), 400);
	CHECK_TEXT(field("field"), "tune.min_threads");
	CHECK_EQ(stats().queue_capacity, 100);
	CHECK_TEXT(served("tuner"), "null");
}

TEST(it_never_steers_without_timing)
{
	struct tide_config untimed = TIDE_CONFIG_INIT;

	open_tuned();
	CHECK_EQ(patch("{\"timing\": false}"), 400);
	CHECK_TEXT(field("field"), "timing");
	CHECK_OK(tide_pool_configure(pool, &untimed, TIDE_SET_TIMING));
	CHECK_HAS(await_event(TIDE_EVENT_DECISION, "paused", 1)->message, "timing was turned off");
	CHECK_EQ(tide_admin_apply(admin, HEAD "tune.paused = false"), -EINVAL);
	set("tune.paused = false\ntiming = true");
	check_resumes();
}

TEST(the_size_that_the_tuner_chose_can_be_made_the_operators)
{
	static const char *const ways[] = {
		"{\"core_threads\": 8}",
		"{\"core_threads\": 8, \"tune.paused\": true}",
		"{\"core_threads\": 8, \"tune.paused\": false}",
	};

	open_tuned();
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		CHECK_TEXT(served("sources/core_threads"), "tuner");
		CHECK_TEXT(field("tuner/manual/core_threads"), "1");
		CHECK_EQ(patch(ways[i]), 200);
		CHECK_TEXT(field("tuner/mode"), i < 2 ? "paused" : "steering");
		CHECK_TEXT(field("sources/core_threads"), "http");
		set("tune.target_wait = off");
		CHECK_THREADS(8, 8);
		set(TUNED "tune.paused = false\ncore_threads = 1\nmax_threads = 2");
		check_resumes();
	}
}

TEST(a_dry_run_tells_that_the_tuner_would_pause)
{
	open_tuned();
	CHECK_EQ(send_with("PATCH /pools/orders?dry_run=1", AUTHORIZED, "{\"max_threads\": 5}"),
		 200);
	CHECK_TEXT(field("pauses_tuner"), "true");
	CHECK_TEXT(field("changes/0"), "{\"key\":\"core_threads\",\"old\":8,\"new\":5}");
	check_mode("steering");
}

TEST(an_operator_cannot_pause_a_tuner_that_the_program_keeps_running)
{
	open_tuned();
	CHECK_OK(tide_admin_limit(admin, HEAD "tune.paused = fixed"));
	CHECK_EQ(patch("{\"core_threads\": 3}"), 400);
	CHECK_TEXT(field("field"), "core_threads");
	CHECK_HAS(field("error"), "pauses the tuner");
	check_mode("steering");
}
