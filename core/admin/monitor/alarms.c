/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "config/value.h"
#include "state.h"
#include "tuner/report.h"

static int64_t queue_usage(const struct tide_member *member)
{
	return member->latest.queue_usage;
}

static int64_t activity(const struct tide_member *member)
{
	return member->latest.activity;
}

static int64_t overflows(const struct tide_member *member)
{
	return (int64_t)(member->latest.stats.overflowed - member->previous.stats.overflowed);
}

static int64_t run_time(const struct tide_member *member)
{
	return member->latest.timing.longest_running;
}

static int64_t queue_age(const struct tide_member *member)
{
	return member->latest.timing.oldest_queued;
}

/* A stalled pool starts no task, and so has no percentile. */
static int64_t recent_wait(const struct tide_member *member)
{
	const struct tide_timing *timing = &member->latest.timing;
	int64_t wait = tide_percentile(&member->previous.timing.wait, &timing->wait, 95);

	return wait < 0 ? timing->oldest_queued : wait;
}

static const struct {
	const char *name;
	int key; /* of its threshold */
	int64_t (*measure)(const struct tide_member *member);
	double scale; /* to a ratio, a count or seconds */
	/* If given, it fires while this finds a cause, and not by its threshold. */
	const char *(*find_cause)(const struct tide_member *member);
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

static const char *show_value(char text[TIDE_NUMBER_SIZE], int id, int64_t value)
{
	if (tide_keys[rules[id].key].type == TIDE_TYPE_DURATION && value > TIDE_MS(10))
		value -= value % TIDE_MS(1);
	return tide_value_format(text, rules[id].key, value);
}

static void word_firing(char message[TIDE_MESSAGE_SIZE], const struct tide_alarm *alarm, int id,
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

static json_t *latest_json(const struct tide_member *member)
{
	return tide_sample_json(&member->latest, &member->previous, &member->latest);
}

static json_t *alarm_json(const struct tide_alarm *alarm, int id, json_t *sample)
{
	return json_pack("{ss sO sf sf sI so}", "alarm", rules[id].name, "since", alarm->since,
			 "value", (double)alarm->value / rules[id].scale, "threshold",
			 (double)alarm->threshold / rules[id].scale, "held_back",
			 (json_int_t)alarm->held_back, "sample", sample);
}

static void report(struct tide_admin *admin, struct tide_member *member, int id,
		   enum tide_event_kind kind, const char *message)
{
	struct tide_alarm *alarm = &member->alarms[id];
	struct tide_report report = {
		.kind = kind,
		.pool = member->name,
		.subject = rules[id].name,
		.message = message,
		.sample = &member->latest,
		.details = alarm_json(alarm, id, latest_json(member)),
	};

	tide_events_post(admin, &report);
	alarm->held_back = 0;
	alarm->owes_recovery = kind == TIDE_EVENT_ALARM;
}

/* The quiet period outlasts a recovery, so that an alarm which flaps is no louder for it. */
static void fire(struct tide_admin *admin, struct tide_member *member, int id)
{
	int64_t now = member->latest.at, quiet = member->settings.of[TIDE_KEY_ALARM_QUIET];
	struct tide_alarm *alarm = &member->alarms[id];
	char message[TIDE_MESSAGE_SIZE];

	alarm->firing = true;
	if (!alarm->since)
		alarm->since = tide_json_now();
	if (!alarm->sample)
		alarm->sample = latest_json(member);
	if (alarm->reported_at && now - alarm->reported_at < quiet) {
		alarm->held_back++;
		return;
	}
	alarm->reported_at = now;
	word_firing(message, alarm, id, alarm->held_back);
	report(admin, member, id, TIDE_EVENT_ALARM, message);
}

static void reset(struct tide_alarm *alarm)
{
	json_decref(alarm->since);
	json_decref(alarm->sample);
	alarm->since = alarm->sample = NULL;
	alarm->firing = false;
	alarm->holds_since = 0;
}

static void end(struct tide_admin *admin, struct tide_member *member, int id, const char *how)
{
	struct tide_alarm *alarm = &member->alarms[id];
	char message[TIDE_MESSAGE_SIZE], value[TIDE_NUMBER_SIZE];

	if (alarm->owes_recovery) {
		snprintf(message, sizeof(message), "%s %s, at %s", rules[id].name, how,
			 show_value(value, id, alarm->value));
		report(admin, member, id, TIDE_EVENT_RECOVERY, message);
	}
	reset(alarm);
}

static const char *how_it_ended(const struct tide_member *member, int id)
{
	if (member->settings.of[rules[id].key] == TIDE_OFF)
		return "was turned off";
	if (id == TIDE_ALARM_TARGET_WAIT && !member->tuner.decision.threads)
		return "is not judged while the tuner is paused or starting";
	return "has recovered";
}

void tide_alarms_check(struct tide_admin *admin, struct tide_member *member)
{
	const int64_t *settings = member->settings.of;

	for (int id = 0; id < TIDE_ALARMS; id++) {
		struct tide_alarm *alarm = &member->alarms[id];
		int64_t threshold = settings[rules[id].key];

		alarm->value = rules[id].measure(member);
		alarm->cause = rules[id].find_cause ? rules[id].find_cause(member) : NULL;
		if (threshold == TIDE_OFF ||
		    (rules[id].find_cause ? !alarm->cause : alarm->value < threshold)) {
			end(admin, member, id, how_it_ended(member, id));
			continue;
		}
		alarm->threshold = threshold;
		if (!alarm->holds_since)
			alarm->holds_since = member->latest.at;
		if (alarm->firing ||
		    member->latest.at - alarm->holds_since >= settings[TIDE_KEY_ALARM_FOR])
			fire(admin, member, id);
	}
}

void tide_alarms_end(struct tide_admin *admin, struct tide_member *member)
{
	for (int id = 0; id < TIDE_ALARMS; id++)
		end(admin, member, id, "ended with the removal of the pool");
}

void tide_alarms_free(struct tide_member *member)
{
	for (int id = 0; id < TIDE_ALARMS; id++)
		reset(&member->alarms[id]);
}

json_t *tide_alarms_json(struct tide_admin *admin)
{
	char message[TIDE_MESSAGE_SIZE];
	json_t *list = json_array();
	struct tide_member *member;

	for_each_member(member, admin) {
		for (int id = 0; id < TIDE_ALARMS; id++) {
			const struct tide_alarm *alarm = &member->alarms[id];
			json_t *json;

			if (!alarm->firing)
				continue;
			word_firing(message, alarm, id, 0);
			json = alarm_json(alarm, id, json_incref(alarm->sample));
			tide_json_put(&json, "pool", json_string(member->name));
			tide_json_put(&json, "message", json_string(message));
			tide_json_push(&list, json);
		}
	}
	return list;
}
