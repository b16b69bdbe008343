/* SPDX-License-Identifier: MIT */
#include "http/overview.h"

#include <stdlib.h>
#include <string.h>

/* How far back a row counts the tasks that were lost, and the starts that failed. */
#define RECENT TIDE_SEC(60)

/* Take the first position off *@list. Returns -1, and leaves it, if it starts with none. */
static long next_position(const char **list)
{
	size_t digits = strspn(*list, TIDE_DIGITS);
	long position;

	if (!digits || digits > 9)
		return -1;
	position = strtol(*list, NULL, 10);
	*list += digits;
	if (**list == ',' && (*list)[1])
		++*list;
	return position;
}

static int check_positions(const char *list)
{
	for (long last = -1, position; *list; last = position) {
		position = next_position(&list);
		if (position <= last)
			return tide_fail(-EINVAL, "trends must be rising numbers, as in 0,3,17");
	}
	return 0;
}

/* Without the samples that raised them, each of which is larger than a row. */
static json_t *alarms_json(const struct tide_monitored_pool *monitored)
{
	json_t *full = json_array(), *brief, *alarm;
	size_t i;

	tide_alarms_list(&monitored->alarms, &full);
	brief = full ? json_array() : NULL;
	json_array_foreach(full, i, alarm)
	{
		tide_json_push(&brief,
			       json_pack("{sO sO sO}", "alarm", json_object_get(alarm, "alarm"),
					 "since", json_object_get(alarm, "since"), "message",
					 json_object_get(alarm, "message")));
	}
	json_decref(full);
	return brief;
}

/* Whether any alarm could fire if the queue kept growing. */
static bool is_watched(const struct tide_monitored_pool *monitored, const struct tide_stats *stats)
{
	const int64_t *of = monitored->member.settings.of;

	if (of[TIDE_KEY_TIMING] && of[TIDE_KEY_ALARM_QUEUE_AGE] != TIDE_OFF)
		return true;
	if (tide_tuner_threads(&monitored->tuner))
		return true;
	return stats->queue_capacity != TIDE_UNBOUNDED &&
	       (of[TIDE_KEY_ALARM_QUEUE_USAGE] != TIDE_OFF ||
		of[TIDE_KEY_ALARM_OVERFLOWS] != TIDE_OFF);
}

static json_t *wait_json(const struct tide_monitored_pool *monitored, const struct tide_sample *now)
{
	if (!tide_history_knows_age(&monitored->history, now,
				    monitored->member.settings.of[TIDE_KEY_TIMING]))
		return json_null();
	return tide_json_seconds(tide_history_wait(&monitored->checks, now));
}

static const char *state_of(const struct tide_member *member, const struct tide_stats *stats)
{
	if (stats->state == TIDE_RUNNING)
		return member->settings.of[TIDE_KEY_PAUSED] ? "paused" : "running";
	return stats->state == TIDE_STOPPING ? "stopping" : "terminated";
}

static json_t *count_json(uint64_t count)
{
	return json_integer((json_int_t)count);
}

static json_t *recent_json(const struct tide_history *history, enum tide_series series,
			   const struct tide_sample *now)
{
	return count_json((uint64_t)tide_history_sum(history, series, now, RECENT));
}

static json_t *row_json(struct tide_monitored_pool *monitored, bool with_trend)
{
	const struct tide_history *history = &monitored->history;
	struct tide_member *member = &monitored->member;
	struct tide_sample now;
	const struct tide_stats *stats = &now.stats;
	json_t *row;

	tide_member_sync(member);
	tide_member_sample(member, &now);
	row = json_pack(
		"{ss ss so so sb sb}", "name", member->name, "state", state_of(member, stats),
		"alarms", alarms_json(monitored), "wait", wait_json(monitored, &now), "timing",
		member->settings.of[TIDE_KEY_TIMING] != 0, "watched", is_watched(monitored, stats));
	tide_json_put(&row, "tuner", tide_tuner_json(&monitored->tuner));
	tide_json_put(&row, "troubled_at", tide_history_last_trouble(history));
	tide_json_put(&row, "threads", count_json(stats->threads));
	tide_json_put(&row, "active", count_json(stats->active));
	tide_json_put(&row, "max_threads", count_json(stats->max_threads));
	tide_json_put(&row, "queued", count_json(stats->queued));
	tide_json_put(&row, "parked", count_json(stats->parked));
	tide_json_put(&row, "queue_capacity",
		      stats->queue_capacity > PTRDIFF_MAX ? json_null()
							  : count_json(stats->queue_capacity));
	tide_json_put(&row, "rejected", recent_json(history, TIDE_SERIES_REJECTED, &now));
	tide_json_put(&row, "dropped", recent_json(history, TIDE_SERIES_DROPPED, &now));
	tide_json_put(&row, "thread_failures",
		      recent_json(history, TIDE_SERIES_THREAD_FAILURES, &now));
	if (with_trend)
		tide_json_put(&row, "trend", tide_history_trend(history));
	return row;
}

int tide_overview_add(json_t **answer, const struct tide_monitor *monitor, const char *only,
		      const char *trends)
{
	const char *list = trends ? trends : "";
	long position = 0, wanted;
	uint64_t firing = 0;
	json_t *rows;
	int err = check_positions(list);

	if (err)
		return err;
	rows = json_array();
	wanted = next_position(&list);
	for (struct tide_monitored_pool *each = tide_monitor_first(monitor); each;
	     each = each->next) {
		if (!only || tide_same_word(each->member.name, only)) {
			tide_json_push(&rows, row_json(each, position == wanted));
			if (position++ == wanted)
				wanted = next_position(&list);
		}
		firing += tide_alarms_firing(&each->alarms) != 0;
	}
	tide_json_put(answer, "firing", count_json(firing));
	tide_json_put(answer, "rows", rows);
	return 0;
}
