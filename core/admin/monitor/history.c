/* SPDX-License-Identifier: MIT */
#include "monitor/history.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "common/loop.h"
#include "monitor/alarms.h"

#define TREND_STEP 4
#define TREND_STEPS 30

static const struct {
	const char *name;
	bool is_time;
} all_series[TIDE_SERIES] = {
	[TIDE_SERIES_THREADS] = { "threads", false },
	[TIDE_SERIES_ACTIVE] = { "active", false },
	[TIDE_SERIES_BLOCKED_WORKERS] = { "blocked_workers", false },
	[TIDE_SERIES_MAX_THREADS] = { "max_threads", false },
	[TIDE_SERIES_QUEUED] = { "queued", false },
	[TIDE_SERIES_PARKED] = { "parked", false },
	[TIDE_SERIES_QUEUE_CAPACITY] = { "queue_capacity", false },
	[TIDE_SERIES_OLDEST_QUEUED] = { "oldest_queued", true },
	[TIDE_SERIES_LONGEST_RUNNING] = { "longest_running", true },
	[TIDE_SERIES_LATE] = { "late", true },
	[TIDE_SERIES_SPAN] = { "span", true },
	[TIDE_SERIES_ACCEPTED] = { "accepted", false },
	[TIDE_SERIES_COMPLETED] = { "completed", false },
	[TIDE_SERIES_REJECTED] = { "rejected", false },
	[TIDE_SERIES_DROPPED] = { "dropped", false },
	[TIDE_SERIES_OVERFLOWED] = { "overflowed", false },
	[TIDE_SERIES_THREAD_FAILURES] = { "thread_failures", false },
	[TIDE_SERIES_WAIT_P50] = { "wait_p50", true },
	[TIDE_SERIES_WAIT_P95] = { "wait_p95", true },
	[TIDE_SERIES_RUN_P95] = { "run_p95", true },
	[TIDE_SERIES_RUN_MAX] = { "run_max", true },
};

static void open_point(struct tide_history *history, const struct tide_sample *start)
{
	history->start = *start;
	history->open.firing = 0;
	history->open.slowest = (struct tide_slowest){ 0 };
	for (int series = 0; series < TIDE_SERIES; series++)
		history->open.of[series] = NAN;
}

static bool has_untimed(const struct tide_sample *sample)
{
	return sample->stats.queued > sample->stats.parked && !sample->timing.oldest_queued;
}

void tide_history_init(struct tide_history *history, const struct tide_sample *first)
{
	open_point(history, first);
	history->had_untimed = has_untimed(first);
}

/* One sample is not enough: its queue may have emptied between the two readings that make it. */
bool tide_history_knows_age(const struct tide_history *history, const struct tide_sample *sample,
			    bool timing)
{
	return sample->timing.oldest_queued ||
	       (timing && !(history->had_untimed && has_untimed(sample)));
}

/* Of a number and NAN, fmaxf() gives the number. */
static void raise_to(struct tide_point *point, enum tide_series series, float value)
{
	point->of[series] = fmaxf(point->of[series], value);
}

static void note_levels(struct tide_history *history, const struct tide_sample *sample, bool timing)
{
	const struct tide_stats *stats = &sample->stats;
	struct tide_point *point = &history->open;

	raise_to(point, TIDE_SERIES_THREADS, (float)stats->threads);
	raise_to(point, TIDE_SERIES_ACTIVE, (float)stats->active);
	raise_to(point, TIDE_SERIES_BLOCKED_WORKERS, (float)stats->blocked_workers);
	raise_to(point, TIDE_SERIES_MAX_THREADS, (float)stats->max_threads);
	raise_to(point, TIDE_SERIES_QUEUED, (float)stats->queued);
	raise_to(point, TIDE_SERIES_PARKED, (float)stats->parked);
	if (stats->queue_capacity != TIDE_UNBOUNDED)
		raise_to(point, TIDE_SERIES_QUEUE_CAPACITY, (float)stats->queue_capacity);
	if (tide_history_knows_age(history, sample, timing))
		raise_to(point, TIDE_SERIES_OLDEST_QUEUED, (float)sample->timing.oldest_queued);
	if (timing || sample->timing.longest_running)
		raise_to(point, TIDE_SERIES_LONGEST_RUNNING, (float)sample->timing.longest_running);
}

static float percentile(const struct tide_histogram *before, const struct tide_histogram *after,
			unsigned int percent)
{
	int64_t time = tide_percentile_to_show(before, after, percent);

	return time < 0 ? NAN : (float)time;
}

static void note_amounts(struct tide_point *point, const struct tide_sample *start,
			 const struct tide_sample *end)
{
	const struct tide_stats *from = &start->stats, *to = &end->stats;
	float *of = point->of;

	point->end = end->at;
	of[TIDE_SERIES_SPAN] = (float)(end->at - start->at);
	of[TIDE_SERIES_ACCEPTED] = (float)(to->accepted - from->accepted);
	of[TIDE_SERIES_COMPLETED] = (float)(to->completed - from->completed);
	of[TIDE_SERIES_REJECTED] = (float)(to->rejected - from->rejected);
	of[TIDE_SERIES_DROPPED] =
		(float)(to->discarded - from->discarded + to->expired - from->expired);
	of[TIDE_SERIES_OVERFLOWED] = (float)(to->overflowed - from->overflowed);
	of[TIDE_SERIES_THREAD_FAILURES] = (float)(to->thread_failures - from->thread_failures);
	of[TIDE_SERIES_WAIT_P50] = percentile(&start->timing.wait, &end->timing.wait, 50);
	of[TIDE_SERIES_WAIT_P95] = percentile(&start->timing.wait, &end->timing.wait, 95);
	of[TIDE_SERIES_RUN_P95] = percentile(&start->timing.run, &end->timing.run, 95);
	of[TIDE_SERIES_RUN_MAX] = percentile(&start->timing.run, &end->timing.run, 100);
}

/* A stalled pool starts no task and so has no percentile, which the oldest task makes up for. */
int64_t tide_history_wait(const struct tide_sample_pair *checks, const struct tide_sample *now)
{
	int64_t p95 = tide_percentile_to_show(&checks->previous.timing.wait,
					      &checks->latest.timing.wait, 95);

	return p95 > now->timing.oldest_queued ? p95 : now->timing.oldest_queued;
}

static uint64_t losses(const struct tide_stats *stats)
{
	return stats->rejected + stats->discarded + stats->expired + stats->thread_failures;
}

static bool is_in_trouble(const struct tide_sample_pair *checks, const struct tide_values *settings)
{
	const struct tide_sample *latest = &checks->latest;
	int64_t target = settings->of[TIDE_KEY_TUNE_TARGET_WAIT];

	return settings->of[TIDE_KEY_PAUSED] || latest->stats.state != TIDE_RUNNING ||
	       losses(&latest->stats) != losses(&checks->previous.stats) ||
	       (target != TIDE_OFF && tide_history_wait(checks, latest) > target);
}

struct tide_slowest *tide_history_slowest(struct tide_history *history)
{
	return &history->open.slowest;
}

void tide_history_add(struct tide_history *history, const struct tide_sample_pair *checks,
		      const struct tide_values *settings, int64_t interval, unsigned int firing)
{
	const struct tide_sample *sample = &checks->latest;
	int64_t late = sample->at - checks->previous.at - interval;

	if (firing || is_in_trouble(checks, settings))
		history->troubled_at = sample->at;
	history->open.firing |= firing;
	raise_to(&history->open, TIDE_SERIES_LATE, late > 0 ? (float)late : 0);
	note_levels(history, sample, settings->of[TIDE_KEY_TIMING]);
	history->had_untimed = has_untimed(sample);
	if (sample->at - history->start.at < TIDE_POINT_SPAN)
		return;
	note_amounts(&history->open, &history->start, sample);
	history->ring[history->closed++ % TIDE_POINTS] = history->open;
	open_point(history, sample);
}

/* Points are numbered from 0, in the order in which they closed. */
static const struct tide_point *point_at(const struct tide_history *history, uint64_t number)
{
	return &history->ring[number % TIDE_POINTS];
}

static uint64_t oldest_kept(const struct tide_history *history)
{
	return history->closed > TIDE_POINTS ? history->closed - TIDE_POINTS : 0;
}

double tide_history_sum(const struct tide_history *history, enum tide_series series,
			const struct tide_sample *now, int64_t span)
{
	uint64_t number = history->closed;
	struct tide_point rest;
	double sum;

	note_amounts(&rest, &history->start, now);
	sum = rest.of[series];
	while (number > oldest_kept(history) && now->at - point_at(history, --number)->end < span)
		sum += point_at(history, number)->of[series];
	return sum;
}

static json_t *value_json(enum tide_series series, float value)
{
	if (isnan(value))
		return json_null();
	if (all_series[series].is_time)
		return json_real((double)value / 1e9);
	/* A float rounds the largest queue_capacity up, to beyond the integers. */
	return value < 0x1p63F ? json_integer((json_int_t)value) : json_real(value);
}

/* A step always holds the same points, so that a trend keeps its shape as it moves on. */
json_t *tide_history_trend(const struct tide_history *history)
{
	uint64_t steps = (history->closed + TREND_STEP - 1) / TREND_STEP;
	uint64_t number = steps > TREND_STEPS ? (steps - TREND_STEPS) * TREND_STEP : 0;
	json_t *trend = json_array();

	while (number < history->closed) {
		float peak = 0;

		do
			peak = fmaxf(peak, point_at(history, number++)->of[TIDE_SERIES_QUEUED]);
		while (number % TREND_STEP && number < history->closed);
		tide_json_push(&trend, value_json(TIDE_SERIES_QUEUED, peak));
	}
	return trend;
}

/* A point's time, unlike its number, is not met again after a restart or in another pool. */
static const char *cursor_for(char text[TIDE_NUMBER_SIZE], int64_t end)
{
	return tide_decimal(text, (uint64_t)end, 1);
}

/* The number of the point that follows @cursor, or 0 if it names none that is kept. */
static uint64_t point_after(const struct tide_history *history, const char *cursor)
{
	char text[TIDE_NUMBER_SIZE];

	for (uint64_t next = history->closed; next > oldest_kept(history); next--) {
		if (strcmp(cursor, cursor_for(text, point_at(history, next - 1)->end)) == 0)
			return next;
	}
	return 0;
}

static json_t *series_json(const struct tide_history *history, enum tide_series series,
			   uint64_t first)
{
	json_t *values = json_array();

	for (uint64_t number = first; number < history->closed; number++)
		tide_json_push(&values, value_json(series, point_at(history, number)->of[series]));
	return values;
}

/* When tide_uptime() was 0, in seconds since 1970. */
static double boot_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (double)(TIDE_SEC(now.tv_sec) + now.tv_nsec - tide_uptime()) / 1e9;
}

json_t *tide_history_last_trouble(const struct tide_history *history)
{
	if (!history->troubled_at)
		return json_null();
	return json_real(boot_time() + (double)history->troubled_at / 1e9);
}

static json_t *times_json(const struct tide_history *history, uint64_t first)
{
	json_t *times = json_array();
	double boot = boot_time();

	for (uint64_t number = first; number < history->closed; number++)
		tide_json_push(&times,
			       json_real(boot + (double)point_at(history, number)->end / 1e9));
	return times;
}

static json_t *alarms_json(const struct tide_history *history, uint64_t first)
{
	json_t *lists = json_array();

	for (uint64_t number = first; number < history->closed; number++) {
		json_t *names = json_array();

		for (int id = 0; id < TIDE_ALARMS; id++) {
			if (point_at(history, number)->firing & 1U << id)
				tide_json_push(&names, json_string(tide_alarm_name(id)));
		}
		tide_json_push(&lists, names);
	}
	return lists;
}

static json_t *slowest_json(const struct tide_history *history, uint64_t first)
{
	json_t *lists = json_array();

	for (uint64_t number = first; number < history->closed; number++)
		tide_json_push(&lists, tide_slowest_json(&point_at(history, number)->slowest));
	return lists;
}

json_t *tide_history_json(const struct tide_history *history, const char *cursor)
{
	uint64_t next = cursor ? point_after(history, cursor) : 0;
	uint64_t first = next ? next : oldest_kept(history);
	json_t *points =
		json_pack("{so so so}", "time", times_json(history, first), "alarms",
			  alarms_json(history, first), "slowest", slowest_json(history, first));
	char text[TIDE_NUMBER_SIZE];

	for (int series = 0; series < TIDE_SERIES; series++)
		tide_json_put(&points, all_series[series].name,
			      series_json(history, series, first));
	return json_pack("{sb ss si so}", "continues", next != 0, "cursor",
			 cursor_for(text, history->start.at), "kept",
			 (int)(history->closed - oldest_kept(history)), "points", points);
}
