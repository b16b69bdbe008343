/* SPDX-License-Identifier: MIT */
#include "monitor/alarms.h"

#include <inttypes.h>

#include "config/value.h"

static int64_t queue_usage(const struct tide_sample_pair *checks)
{
	return checks->latest.queue_usage;
}

static int64_t activity(const struct tide_sample_pair *checks)
{
	return checks->latest.activity;
}

static int64_t overflows(const struct tide_sample_pair *checks)
{
	return (int64_t)(checks->latest.stats.overflowed - checks->previous.stats.overflowed);
}

static int64_t run_time(const struct tide_sample_pair *checks)
{
	return checks->latest.timing.longest_running;
}

static int64_t queue_age(const struct tide_sample_pair *checks)
{
	return checks->latest.timing.oldest_queued;
}

/* A stalled pool starts no task and so has no percentile: use the oldest queued task then. */
static int64_t recent_wait(const struct tide_sample_pair *checks)
{
	const struct tide_timing *timing = &checks->latest.timing;
	int64_t wait = tide_percentile(&checks->previous.timing.wait, &timing->wait, 95);

	return wait < 0 ? timing->oldest_queued : wait;
}

static const struct {
	const char *name;
	int key; /* of its threshold */
	int64_t (*measure)(const struct tide_sample_pair *checks);
	double scale; /* divides a value into a ratio, a count or seconds */
	/* If set, the alarm fires while this returns a cause, whatever the value is. */
	const char *(*find_cause)(const struct tide_tuner *tuner);
} rules[TIDE_ALARMS] = {
	[TIDE_ALARM_QUEUE_USAGE] = { "queue_usage", TIDE_KEY_ALARM_QUEUE_USAGE, queue_usage,
				     TIDE_WHOLE, NULL },
	[TIDE_ALARM_ACTIVITY] = { "activity", TIDE_KEY_ALARM_ACTIVITY, activity, TIDE_WHOLE, NULL },
	[TIDE_ALARM_OVERFLOWS] = { "overflows", TIDE_KEY_ALARM_OVERFLOWS, overflows, 1, NULL },
	[TIDE_ALARM_RUN_TIME] = { "run_time", TIDE_KEY_ALARM_RUN_TIME, run_time, 1e9, NULL },
	[TIDE_ALARM_QUEUE_AGE] = { "queue_age", TIDE_KEY_ALARM_QUEUE_AGE, queue_age, 1e9, NULL },
	[TIDE_ALARM_TARGET_WAIT] = { "target_wait", TIDE_KEY_TUNE_TARGET_WAIT, recent_wait, 1e9,
				     tide_tuner_obstacle },
};

const char *tide_alarm_name(int id)
{
	return rules[id].name;
}

void tide_alarms_init(struct tide_alarms *alarms, const struct tide_member *member,
		      const struct tide_sample_pair *checks, const struct tide_tuner *tuner,
		      struct tide_events *events)
{
	*alarms = (struct tide_alarms){
		.member = member,
		.checks = checks,
		.tuner = tuner,
		.events = events,
	};
}

static const char *show_value(char text[TIDE_NUMBER_SIZE], int id, int64_t value)
{
	if (tide_keys[rules[id].key].type == TIDE_TYPE_DURATION && value > TIDE_MS(10))
		value -= value % TIDE_MS(1);
	return tide_value_format(text, rules[id].key, value);
}

static void describe_firing(char message[TIDE_MESSAGE_SIZE], const struct tide_alarm *alarm, int id,
			    uint64_t held_back)
{
	char value[TIDE_NUMBER_SIZE], threshold[TIDE_NUMBER_SIZE];
	const char *limit = tide_value_format(threshold, rules[id].key, alarm->threshold);
	int length;

	if (alarm->cause)
		length = snprintf(message, TIDE_MESSAGE_SIZE, "%s of %s cannot be met: %s",
				  rules[id].name, limit, alarm->cause);
	else
		length = snprintf(message, TIDE_MESSAGE_SIZE, "%s is %s, at or over %s",
				  rules[id].name, show_value(value, id, alarm->value), limit);
	if (held_back)
		snprintf(message + length, TIDE_MESSAGE_SIZE - (size_t)length,
			 " (%" PRIu64 " held back)", held_back);
}

static json_t *latest_json(const struct tide_alarms *alarms)
{
	return tide_sample_json(&alarms->checks->latest, alarms->checks);
}

static json_t *alarm_json(const struct tide_alarm *alarm, int id, json_t *sample)
{
	return json_pack("{ss sO sf sf sI so}", "alarm", rules[id].name, "since", alarm->since,
			 "value", (double)alarm->value / rules[id].scale, "threshold",
			 (double)alarm->threshold / rules[id].scale, "held_back",
			 (json_int_t)alarm->held_back, "sample", sample);
}

static void report(struct tide_alarms *alarms, int id, enum tide_event_kind kind,
		   const char *message)
{
	struct tide_alarm *alarm = &alarms->of[id];
	struct tide_report report = {
		.kind = kind,
		.pool = alarms->member->name,
		.subject = rules[id].name,
		.message = message,
		.sample = &alarms->checks->latest,
		.details = alarm_json(alarm, id, latest_json(alarms)),
	};

	tide_events_post(alarms->events, &report);
	alarm->held_back = 0;
	alarm->owes_recovery = kind == TIDE_EVENT_ALARM;
}

/* A recovery does not reset the quiet period, or an alarm that flaps would report each time. */
static void fire(struct tide_alarms *alarms, int id)
{
	int64_t now = alarms->checks->latest.at;
	int64_t quiet = alarms->member->settings.of[TIDE_KEY_ALARM_QUIET];
	struct tide_alarm *alarm = &alarms->of[id];
	char message[TIDE_MESSAGE_SIZE];

	alarm->firing = true;
	if (!alarm->since)
		alarm->since = tide_json_now();
	if (!alarm->sample)
		alarm->sample = latest_json(alarms);
	if (alarm->reported_at && now - alarm->reported_at < quiet) {
		alarm->held_back++;
		return;
	}
	alarm->reported_at = now;
	describe_firing(message, alarm, id, alarm->held_back);
	report(alarms, id, TIDE_EVENT_ALARM, message);
}

static void reset(struct tide_alarm *alarm)
{
	json_decref(alarm->since);
	json_decref(alarm->sample);
	alarm->since = alarm->sample = NULL;
	alarm->firing = false;
	alarm->holds_since = 0;
}

static void end(struct tide_alarms *alarms, int id, const char *how)
{
	struct tide_alarm *alarm = &alarms->of[id];
	char message[TIDE_MESSAGE_SIZE], value[TIDE_NUMBER_SIZE];

	if (alarm->owes_recovery) {
		snprintf(message, sizeof(message), "%s %s, at %s", rules[id].name, how,
			 show_value(value, id, alarm->value));
		report(alarms, id, TIDE_EVENT_RECOVERY, message);
	}
	reset(alarm);
}

static const char *how_it_ended(const struct tide_alarms *alarms, int id)
{
	if (alarms->member->settings.of[rules[id].key] == TIDE_OFF)
		return "was turned off";
	if (id == TIDE_ALARM_TARGET_WAIT && alarms->member->settings.of[TIDE_KEY_PAUSED])
		return "is not judged while the pool is paused";
	if (id == TIDE_ALARM_TARGET_WAIT && !tide_tuner_threads(alarms->tuner))
		return "is not judged while the tuner is paused or starting";
	return "has recovered";
}

void tide_alarms_check(struct tide_alarms *alarms)
{
	const int64_t *settings = alarms->member->settings.of;

	for (int id = 0; id < TIDE_ALARMS; id++) {
		struct tide_alarm *alarm = &alarms->of[id];
		int64_t threshold = settings[rules[id].key];

		alarm->value = rules[id].measure(alarms->checks);
		alarm->cause = rules[id].find_cause ? rules[id].find_cause(alarms->tuner) : NULL;
		if (threshold == TIDE_OFF ||
		    (rules[id].find_cause ? !alarm->cause : alarm->value < threshold)) {
			end(alarms, id, how_it_ended(alarms, id));
			continue;
		}
		alarm->threshold = threshold;
		if (!alarm->holds_since)
			alarm->holds_since = alarms->checks->latest.at;
		if (alarm->firing ||
		    alarms->checks->latest.at - alarm->holds_since >= settings[TIDE_KEY_ALARM_FOR])
			fire(alarms, id);
	}
}

void tide_alarms_end(struct tide_alarms *alarms)
{
	for (int id = 0; id < TIDE_ALARMS; id++)
		end(alarms, id, "ended with the removal of the pool");
}

void tide_alarms_free(struct tide_alarms *alarms)
{
	for (int id = 0; id < TIDE_ALARMS; id++)
		reset(&alarms->of[id]);
}

bool tide_alarm_is_firing(const struct tide_alarms *alarms, int id)
{
	return alarms->of[id].firing;
}

void tide_alarms_list(const struct tide_alarms *alarms, json_t **list)
{
	char message[TIDE_MESSAGE_SIZE];

	for (int id = 0; id < TIDE_ALARMS; id++) {
		const struct tide_alarm *alarm = &alarms->of[id];
		json_t *json;

		if (!alarm->firing)
			continue;
		describe_firing(message, alarm, id, 0);
		json = alarm_json(alarm, id, json_incref(alarm->sample));
		tide_json_put(&json, "pool", json_string(alarms->member->name));
		tide_json_put(&json, "message", json_string(message));
		tide_json_push(list, json);
	}
}
