/* SPDX-License-Identifier: MIT */
/* The history's rules, on made-up samples, since they take more than ten minutes to show. */
#include "monitor/history.h"

#include "client.h"
#include "monitor/alarms.h"

static struct tide_history history;
static struct tide_sample sample;
static struct tide_sample_pair checks;
static struct tide_values settings;
static unsigned int firing;

static void begin(void)
{
	sample.at = TIDE_SEC(1000);
	checks.latest = sample;
	tide_values_preset(&settings);
	settings.of[TIDE_KEY_TIMING] = true;
	tide_history_init(&history, &sample);
}

static void check_after(int64_t interval)
{
	sample.at += interval;
	checks.previous = checks.latest;
	checks.latest = sample;
	tide_history_add(&history, &checks, &settings, interval, firing);
}

static const char *value_in(json_t *json, const char *path)
{
	char *text = tide_json_write(json);
	const char *value = json_at(text, path);

	free(text);
	json_decref(json);
	return value;
}

static const char *since(const char *cursor, const char *path)
{
	return value_in(tide_history_json(&history, cursor), path);
}

TEST(it_holds_ten_minutes_and_no_more_points_at_any_interval)
{
	static const int64_t intervals[] = { TIDE_MS(10), TIDE_MS(475), TIDE_MS(999), TIDE_SEC(7) };

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(intervals); i++) {
		json_t *json, *times;

		for (int64_t time = 0; time < TIDE_SEC(5000); time += intervals[i])
			check_after(intervals[i]);
		json = tide_history_json(&history, NULL);
		times = json_object_get(json_object_get(json, "points"), "time");
		CHECK_EQ(json_array_size(times), 640);
		CHECK(json_real_value(json_array_get(times, 639)) >=
		      json_real_value(json_array_get(times, 0)) + 600);
		json_decref(json);
	}
}

TEST(a_point_has_the_peaks_and_the_sums_of_its_checks)
{
	begin();
	sample.stats.queue_capacity = TIDE_UNBOUNDED;
	for (int check = 0; check < 20; check++) {
		sample.stats.queued = sample.stats.parked = check == 3 ? 70 : 2;
		sample.stats.discarded += 1;
		sample.stats.expired += 2;
		check_after(TIDE_MS(100));
	}
	CHECK_TEXT(since(NULL, "points/queued"), "[70,2]");
	CHECK_TEXT(since(NULL, "points/dropped"), "[30,30]");
	CHECK_TEXT(since(NULL, "points/span"), "[1.0,1.0]");
	CHECK_TEXT(since(NULL, "points/queue_capacity"), "[null,null]");
	CHECK_TEXT(since(NULL, "points/wait_p95"), "[null,null]");
}

TEST(a_cursor_gives_what_is_new_until_its_point_is_gone)
{
	char cursor[TIDE_NUMBER_SIZE];

	begin();
	check_after(TIDE_SEC(1));
	snprintf(cursor, sizeof(cursor), "%s", since(NULL, "cursor"));
	CHECK_TEXT(since(cursor, "points/threads"), "[]");
	sample.stats.threads = 3;
	check_after(TIDE_SEC(1));
	CHECK_TEXT(since(cursor, "points/threads"), "[3]");
	CHECK_TEXT(since("of another run", "points/threads"), "[0,3]");
	for (int point = 2; point < TIDE_POINTS; point++)
		check_after(TIDE_SEC(1));
	CHECK_TEXT(since(cursor, "continues"), "true");
	check_after(TIDE_SEC(1));
	CHECK_TEXT(since(cursor, "continues"), "false");
	CHECK_TEXT(since(cursor, "points/threads/0"), "3");
}

TEST(a_refusal_counts_at_once_and_for_a_minute)
{
	begin();
	sample.stats.rejected = 5;
	CHECK_EQ(tide_history_sum(&history, TIDE_SERIES_REJECTED, &sample, TIDE_SEC(60)), 5);
	for (int second = 1; second <= 61; second++) {
		check_after(TIDE_SEC(1));
		CHECK_EQ(tide_history_sum(&history, TIDE_SERIES_REJECTED, &sample, TIDE_SEC(60)),
			 second <= 60 ? 5 : 0);
	}
}

TEST(a_trend_has_the_peaks_of_the_last_two_minutes)
{
	begin();
	CHECK_TEXT(value_in(json_pack("[o]", tide_history_trend(&history)), "0"), "[]");
	for (sample.stats.queued = 0; sample.stats.queued <= 1000; sample.stats.queued++)
		check_after(TIDE_SEC(1));
	CHECK_TEXT(value_in(tide_history_trend(&history), "0"), "887");
	CHECK_TEXT(value_in(tide_history_trend(&history), "28"), "999");
	CHECK_TEXT(value_in(tide_history_trend(&history), "29"), "1000");
}

TEST(a_point_has_every_alarm_that_fired_during_it)
{
	begin();
	for (int check = 0; check < 20; check++) {
		firing = (check == 2) << TIDE_ALARM_OVERFLOWS | (check == 5) << TIDE_ALARM_ACTIVITY;
		check_after(TIDE_MS(100));
	}
	CHECK_TEXT(since(NULL, "points/alarms"), "[[\"activity\",\"overflows\"],[]]");
}

TEST(a_long_interval_is_no_gap_but_a_late_check_is)
{
	begin();
	check_after(TIDE_SEC(16));
	sample.at += TIDE_SEC(14);
	check_after(TIDE_SEC(2));
	CHECK_TEXT(since(NULL, "points/span"), "[16.0,16.0]");
	CHECK_TEXT(since(NULL, "points/late"), "[0.0,14.0]");
}

TEST(no_percentile_is_above_the_longest_task)
{
	struct tide_histogram *run = &sample.timing.run;
	size_t bucket = 0;

	begin();
	while (tide_histogram_bound(bucket) < TIDE_SEC(101))
		bucket++;
	run->count = run->buckets[bucket] = 40;
	run->sum = 40 * TIDE_SEC(101);
	check_after(TIDE_SEC(1));
	CHECK_EQ(strtod(since(NULL, "points/run_p95/0"), NULL) + 0.5, 101);
	CHECK_EQ(strtod(since(NULL, "points/run_max/0"), NULL) + 0.5, 101);
}

static bool next_check_finds_trouble(void)
{
	check_after(TIDE_SEC(1));
	return history.troubled_at == sample.at;
}

TEST(each_kind_of_trouble_is_remembered)
{
	uint64_t *losses[] = { &sample.stats.rejected, &sample.stats.discarded,
			       &sample.stats.expired, &sample.stats.thread_failures };

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		++*losses[i];
		CHECK(next_check_finds_trouble());
		CHECK(!next_check_finds_trouble());
	}
	sample.timing.oldest_queued = TIDE_SEC(49);
	CHECK(!next_check_finds_trouble());
	settings.of[TIDE_KEY_TUNE_TARGET_WAIT] = TIDE_MS(50);
	CHECK(next_check_finds_trouble());
	sample.timing.oldest_queued = TIDE_MS(50);
	CHECK(!next_check_finds_trouble());
	firing = 1;
	CHECK(next_check_finds_trouble());
	firing = 0;
	settings.of[TIDE_KEY_PAUSED] = true;
	CHECK(next_check_finds_trouble());
}

TEST(tasks_that_were_not_timed_have_no_age)
{
	begin();
	sample.stats.queued = 1;
	for (int check = 0; check < 2; check++)
		check_after(TIDE_SEC(1));
	sample.timing.oldest_queued = TIDE_SEC(2);
	check_after(TIDE_SEC(1));
	/* Once timing is off, a task that was timed before keeps its age. */
	settings.of[TIDE_KEY_TIMING] = false;
	for (int age = 3; age >= 0; age -= 3) {
		sample.timing.oldest_queued = TIDE_SEC(age);
		check_after(TIDE_SEC(1));
	}
	CHECK_TEXT(since(NULL, "points/oldest_queued"), "[0.0,null,2.0,3.0,null]");
}
