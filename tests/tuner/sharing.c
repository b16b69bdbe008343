/* SPDX-License-Identifier: MIT */
/* How the tuner and the operator share a pool: settings, pausing, and handing back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "operator.h"

#define TUNED "tune.target_wait = 1ms\ntune.max_threads = 8\n"

/* The tuner takes the pool from 1 and 2 threads to its 8, and would take it there again. */
static void open_tuned(void)
{
	admin_open(1, 2, 100);
	submit_many(hold, &held, 20);
	CHECK_OK(apply(TUNED));
	latch_wait(&held.started, 8);
}

static void check_mode(const char *mode)
{
	CHECK_TEXT(field(request(NULL, 200), "tuner/mode"), mode);
}

static void check_paused_at(unsigned int core, unsigned int max)
{
	await_event(TIDE_EVENT_DECISION, "paused");
	CHECK_TEXT(field(await_event(TIDE_EVENT_CHANGE, "tune.paused"), "source"), "\"tuner\"");
	check_mode("\"paused\"");
	CHECK(has_metric("tidepool_tuner_paused{pool=\"tide\"} 1\n"));
	await_checks();
	CHECK_THREADS(core, max);
}

static void check_resumes(void)
{
	AWAIT(stats().core_threads == 8);
	check_mode("\"steering\"");
	CHECK(has_metric("tidepool_tuner_paused{pool=\"tide\"} 0\n"));
}

TEST(a_resize_by_the_program_pauses)
{
	open_tuned();
	CHECK_OK(tide_pool_resize(pool, 3, 5, 100));
	check_paused_at(3, 5);
	CHECK_OK(apply("tune.paused = false"));
	check_resumes();
}

TEST(a_change_over_http_pauses)
{
	open_tuned();
	CHECK_TEXT(field(request("{\"core_threads\": 3}", 200), "settings/tune.paused"), "true");
	check_paused_at(3, 8);
	request("{\"tune.paused\": false}", 200);
	check_resumes();
}

TEST(setting_the_present_size_pauses)
{
	open_tuned();
	CHECK_OK(apply("core_threads = 8"));
	check_paused_at(8, 8);
}

TEST(a_lower_maximum_takes_the_tuners_core_with_it)
{
	open_tuned();
	CHECK_OK(apply("max_threads = 5"));
	check_paused_at(5, 5);
}

TEST(other_changes_do_not_pause)
{
	open_tuned();
	CHECK_OK(apply("queue_capacity = 50"));
	CHECK_OK(tide_pool_trim(pool));
	CHECK_EQ(apply("core_threads = 9\nmax_threads = 3"), -EINVAL);
	request(field(request(NULL, 200), "settings"), 200);
	check_mode("\"steering\"");
}

TEST(a_pause_ends_the_alarm_and_says_why)
{
	open_tuned();
	await_event(TIDE_EVENT_ALARM, "target_wait");
	CHECK_OK(apply("tune.paused = true"));
	CHECK(strstr(await_event(TIDE_EVENT_RECOVERY, "target_wait"), "the tuner is paused"));
	CHECK_THREADS(8, 8);
}

TEST(turning_it_off_or_to_advice_hands_the_threads_back)
{
	open_tuned();
	CHECK_OK(apply("tune.advise_only = true"));
	CHECK_THREADS(1, 2);
	CHECK_OK(apply("tune.advise_only = false"));
	check_resumes();
	CHECK_OK(apply("core_threads = 4"));
	CHECK_OK(apply("tune.target_wait = off"));
	CHECK_THREADS(4, 4);
}

static char path[] = "/tmp/tidepool-tuner-XXXXXX";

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
	admin_open(1, 2, 100);
	submit_many(hold, &held, 20);
	CHECK_OK(close(mkstemp(path)));
	save(SECTION TUNED "core_threads = 2\n");
	CHECK_OK(tide_admin_watch(admin, path));
	check_resumes();

	save(SECTION TUNED "core_threads = 2\nqueue_capacity = 50\n");
	AWAIT(stats().queue_capacity == 50);
	check_mode("\"steering\"");

	save(SECTION TUNED "core_threads = 1\nqueue_capacity = 50\n");
	check_paused_at(1, 8);
	save(SECTION TUNED "core_threads = 1\nqueue_capacity = 50\ntune.paused = false\n");
	check_resumes();

	save(SECTION "core_threads = 1\nqueue_capacity = 50\n");
	AWAIT(stats().core_threads == 1);
	CHECK_THREADS(1, 2);
	CHECK_OK(unlink(path));
}

TEST(bad_settings_change_nothing)
{
	admin_open(1, 1, 100);
	CHECK_EQ(apply("queue_capacity = 5\n" TUNED "tune.min_threads = 9"), -EINVAL);
	CHECK_TEXT(tide_last_error(),
		   "line 5: pool tide: tune.min_threads (9) exceeds tune.max_threads (8)");
	CHECK_EQ(apply("tune.target_wait = 20"), -EINVAL);
	CHECK_EQ(apply("tune.target_wait = 0ms"), -EINVAL);
	CHECK_EQ(apply("tune.min_threads = 0"), -EINVAL);
	CHECK_TEXT(field(request("{\"tune.min_threads\": 201}", 400), "field"),
		   "\"tune.min_threads\"");
	CHECK_EQ(stats().queue_capacity, 100);
	CHECK_TEXT(field(request(NULL, 200), "tuner"), "null");
}

TEST(it_never_steers_without_timing)
{
	struct tide_config untimed = TIDE_CONFIG_INIT;

	open_tuned();
	CHECK_TEXT(field(request("{\"timing\": false}", 400), "field"), "\"timing\"");
	CHECK_OK(tide_pool_configure(pool, &untimed, TIDE_SET_TIMING));
	CHECK(strstr(await_event(TIDE_EVENT_DECISION, "paused"), "timing was turned off"));
	CHECK_EQ(apply("tune.paused = false"), -EINVAL);
	CHECK_OK(apply("tune.paused = false\ntiming = true"));
	check_resumes();
}
