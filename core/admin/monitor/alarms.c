/* SPDX-License-Identifier: MIT */
#include "monitor/alarms.h"

#include <inttypes.h>
#include <stdlib.h>

#include "config/value.h"

#define UNKNOWN INT64_C(-1)

static int64_t queue_usage(const struct tide_alarms *alarms)
{
	return alarms->checks->latest.queue_usage;
}

static int64_t activity(const struct tide_alarms *alarms)
{
	return alarms->checks->latest.activity;
}

static int64_t overflows(const struct tide_alarms *alarms)
{
	const struct tide_sample_pair *checks = alarms->checks;

	return (int64_t)(checks->latest.stats.overflowed - checks->previous.stats.overflowed);
}

static int64_t thread_failures(const struct tide_alarms *alarms)
{
	const struct tide_sample_pair *checks = alarms->checks;

	return (int64_t)(checks->latest.stats.thread_failures -
			 checks->previous.stats.thread_failures);
}

static bool is_on(const struct tide_alarms *alarms, int key)
{
	return alarms->member->settings.of[key];
}

/*
 * A pool gives the age 0 for tasks that came while timing was off, which must not pass for a
 * recovery. They are still there when it is turned on again.
 */
static bool may_be_untimed(const struct tide_alarms *alarms, int id)
{
	return !is_on(alarms, TIDE_KEY_TIMING) || alarms->of[id].value == UNKNOWN;
}

static int64_t run_time(const struct tide_alarms *alarms)
{
	const struct tide_sample *latest = &alarms->checks->latest;
	int64_t age = latest->timing.longest_running;

	return !age && latest->stats.active && may_be_untimed(alarms, TIDE_ALARM_RUN_TIME) ? UNKNOWN
											   : age;
}

/* The time for which the pool was paused is left out. */
static int64_t queue_age(const struct tide_alarms *alarms)
{
	const struct tide_sample *latest = &alarms->checks->latest;
	int64_t age = latest->timing.oldest_queued;

	if (is_on(alarms, TIDE_KEY_PAUSED))
		return 0;
	if (!age && latest->stats.queued > latest->stats.parked &&
	    may_be_untimed(alarms, TIDE_ALARM_QUEUE_AGE))
		return UNKNOWN;
	if (alarms->paused_at && age > latest->at - alarms->paused_at)
		return latest->at - alarms->paused_at;
	return age;
}

static int64_t slow_tasks(const struct tide_alarms *alarms)
{
	return tide_longest_at_least(&alarms->checks->previous.timing.run,
				     &alarms->checks->latest.timing.run);
}

/* A stalled pool starts no task and so has no percentile: use the oldest queued task then. */
static int64_t recent_wait(const struct tide_alarms *alarms)
{
	const struct tide_sample_pair *checks = alarms->checks;
	const struct tide_timing *timing = &checks->latest.timing;
	int64_t wait = tide_percentile(&checks->previous.timing.wait, &timing->wait, 95);

	return wait < 0 ? timing->oldest_queued : wait;
}

static const struct {
	const char *name;
	int key; /* of its threshold */
	int64_t (*measure)(const struct tide_alarms *alarms);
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
	[TIDE_ALARM_SLOW_TASKS] = { "slow_tasks", TIDE_KEY_ALARM_SLOW_TASKS, slow_tasks, 1e9,
				    NULL },
	[TIDE_ALARM_THREAD_FAILURES] = { "thread_failures", TIDE_KEY_ALARM_THREAD_FAILURES,
					 thread_failures, 1, NULL },
};

/* Whether it measures what has happened since the last check, and not a state. */
static bool is_momentary(int id)
{
	return id == TIDE_ALARM_OVERFLOWS || id == TIDE_ALARM_SLOW_TASKS ||
	       id == TIDE_ALARM_THREAD_FAILURES;
}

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

/* Add to tide_last_error(), in which a message is being put together. */
static void name_task(const json_t *task)
{
	const char *label = json_string_value(json_object_get(task, "label"));

	if (label)
		tide_explain("%s, in \"%.*s\"", tide_last_error(), TIDE_EXCERPT(label));
	else
		tide_explain("%s, in a task with no label", tide_last_error());
	tide_explain("%s on thread %" JSON_INTEGER_FORMAT, tide_last_error(),
		     json_integer_value(json_object_get(task, "tid")));
}

static void describe_firing(char message[TIDE_MESSAGE_SIZE], const struct tide_alarm *alarm, int id,
			    uint64_t held_back)
{
	char value[TIDE_NUMBER_SIZE], threshold[TIDE_NUMBER_SIZE];
	const char *limit = tide_value_format(threshold, rules[id].key, alarm->threshold);
	const char *name = rules[id].name;

	if (alarm->cause)
		tide_explain("%s of %s cannot be met: %s", name, limit, alarm->cause);
	else if (alarm->value == UNKNOWN)
		tide_explain(
			"%s was at or over %s, and is unknown: the tasks came while timing was off",
			name, limit);
	else if (id == TIDE_ALARM_SLOW_TASKS)
		tide_explain("%s: a task ran for at least %s, at or over %s", name,
			     show_value(value, id, alarm->value), limit);
	else
		tide_explain("%s is %s, at or over %s", name, show_value(value, id, alarm->value),
			     limit);
	if (alarm->task)
		name_task(alarm->task);
	if (held_back)
		tide_explain("%s (%" PRIu64 " held back)", tide_last_error(), held_back);
	snprintf(message, TIDE_MESSAGE_SIZE, "%s", tide_last_error());
}

/* The task that has been running for longest; NULL if it has ended since the check. */
static json_t *find_culprit(const struct tide_alarms *alarms, int64_t threshold)
{
	size_t count;
	struct tide_worker_info *workers = tide_workers_read(alarms->member->pool, &count);
	const struct tide_worker_info *oldest = NULL;
	json_t *task = NULL;

	for (size_t i = 0; workers && i < count; i++) {
		if (workers[i].running_for >= (oldest ? oldest->running_for : threshold))
			oldest = &workers[i];
	}
	if (oldest)
		task = json_pack("{so sI}", "label",
				 oldest->label ? tide_json_line(oldest->label) : json_null(), "tid",
				 (json_int_t)oldest->tid);
	free(workers);
	return task;
}

static json_t *latest_json(const struct tide_alarms *alarms)
{
	return tide_sample_json(&alarms->checks->latest, alarms->checks);
}

static json_t *alarm_json(const struct tide_alarm *alarm, int id, json_t *sample)
{
	json_t *value = alarm->value == UNKNOWN ? json_null()
						: json_real((double)alarm->value / rules[id].scale);

	return json_pack("{ss sO so sO* sf sI so}", "alarm", rules[id].name, "since", alarm->since,
			 "value", value, "task", alarm->task, "threshold",
			 (double)alarm->threshold / rules[id].scale, "held_back",
			 (json_int_t)alarm->held_back, "sample", sample);
}

/* What is not told goes into the journal all the same, so that the page shows every start and end. */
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
		.quiet = !alarm->told,
		.details = alarm_json(alarm, id, latest_json(alarms)),
	};

	if (report.quiet)
		tide_json_put(&report.details, "quiet", json_true());
	else
		alarm->held_back = 0;
	tide_events_post(alarms->events, &report);
}

/* A recovery does not reset the quiet period, or an alarm that flaps would report each time. */
static void fire(struct tide_alarms *alarms, int id)
{
	int64_t now = alarms->checks->latest.at;
	int64_t quiet = alarms->member->settings.of[TIDE_KEY_ALARM_QUIET];
	struct tide_alarm *alarm = &alarms->of[id];
	char message[TIDE_MESSAGE_SIZE];
	bool starts = !alarm->firing;
	json_t *task;

	alarm->firing = true;
	if (!alarm->since)
		alarm->since = tide_json_now();
	if (!alarm->sample)
		alarm->sample = latest_json(alarms);
	if (id == TIDE_ALARM_RUN_TIME && (task = find_culprit(alarms, alarm->threshold))) {
		json_decref(alarm->task);
		alarm->task = task;
	}
	if (alarm->reported_at && now - alarm->reported_at < quiet) {
		if (starts) {
			describe_firing(message, alarm, id, 0);
			report(alarms, id, TIDE_EVENT_ALARM, message);
		}
		alarm->held_back += alarm->measured_at == now;
		return;
	}
	/* A value that is only being held is no news. */
	if (alarm->measured_at != now && !alarm->held_back)
		return;
	alarm->reported_at = now;
	alarm->told = true;
	describe_firing(message, alarm, id, alarm->held_back);
	report(alarms, id, TIDE_EVENT_ALARM, message);
}

static void reset(struct tide_alarm *alarm)
{
	json_decref(alarm->since);
	json_decref(alarm->sample);
	json_decref(alarm->task);
	alarm->since = alarm->sample = alarm->task = NULL;
	alarm->firing = alarm->told = false;
	alarm->holds_since = 0;
}

static bool is_left_out(const struct tide_alarms *alarms, int id)
{
	return (id == TIDE_ALARM_TARGET_WAIT || id == TIDE_ALARM_QUEUE_AGE) &&
	       is_on(alarms, TIDE_KEY_PAUSED);
}

static void end(struct tide_alarms *alarms, int id, const char *how)
{
	struct tide_alarm *alarm = &alarms->of[id];
	char message[TIDE_MESSAGE_SIZE], value[TIDE_NUMBER_SIZE];

	if (alarm->firing) {
		bool known = alarm->value != UNKNOWN && !is_left_out(alarms, id);

		snprintf(message, sizeof(message), "%s %s%s%s", rules[id].name, how,
			 known ? ", at " : "", known ? show_value(value, id, alarm->value) : "");
		report(alarms, id, TIDE_EVENT_RECOVERY, message);
	}
	reset(alarm);
}

static const char *how_it_ended(const struct tide_alarms *alarms, int id)
{
	if (alarms->member->settings.of[rules[id].key] == TIDE_OFF)
		return "was turned off";
	if (is_left_out(alarms, id))
		return "is not judged while the pool is paused";
	if (id == TIDE_ALARM_TARGET_WAIT && !tide_tuner_threads(alarms->tuner))
		return "is not judged while the tuner is paused or starting";
	return "has recovered";
}

/* A failed start is worth an event even where no alarm is set for it. */
static void tell_of_failed_starts(struct tide_alarms *alarms)
{
	int64_t failures = thread_failures(alarms), now = alarms->checks->latest.at;
	int64_t quiet = alarms->member->settings.of[TIDE_KEY_ALARM_QUIET];
	struct tide_report report = {
		.kind = TIDE_EVENT_THREAD_ERROR,
		.pool = alarms->member->name,
		.subject = "thread",
		.message = "a worker failed to start: no thread could be made, or the start hook "
			   "refused",
		.sample = &alarms->checks->latest,
	};

	if (!failures || (alarms->failure_told_at && now - alarms->failure_told_at < quiet))
		return;
	alarms->failure_told_at = now;
	report.details = json_pack("{sI}", "failures", (json_int_t)failures);
	tide_events_post(alarms->events, &report);
}

static bool holds(const struct tide_alarm *alarm, int id, int64_t threshold)
{
	if (threshold == TIDE_OFF)
		return false;
	if (rules[id].find_cause)
		return alarm->cause;
	return alarm->value == UNKNOWN ? alarm->firing : alarm->value >= threshold;
}

/* A moment is too short for Prometheus or Alertmanager to notice, so its value is held a while. */
static void measure(struct tide_alarms *alarms, int id, int64_t threshold)
{
	int64_t now = alarms->checks->latest.at, value = rules[id].measure(alarms);
	struct tide_alarm *alarm = &alarms->of[id];

	if (is_momentary(id) && alarm->firing && value < threshold && alarm->value >= threshold &&
	    now - alarm->measured_at < alarms->member->settings.of[TIDE_KEY_ALARM_HOLD])
		return;
	alarm->value = value;
	alarm->measured_at = now;
	alarm->cause = rules[id].find_cause ? rules[id].find_cause(alarms->tuner) : NULL;
}

void tide_alarms_check(struct tide_alarms *alarms)
{
	const int64_t *settings = alarms->member->settings.of;

	tell_of_failed_starts(alarms);
	if (settings[TIDE_KEY_PAUSED])
		alarms->paused_at = alarms->checks->latest.at;
	for (int id = 0; id < TIDE_ALARMS; id++) {
		struct tide_alarm *alarm = &alarms->of[id];
		int64_t threshold = settings[rules[id].key];

		measure(alarms, id, threshold);
		if (!holds(alarm, id, threshold)) {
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

unsigned int tide_alarms_firing(const struct tide_alarms *alarms)
{
	unsigned int firing = 0;

	for (int id = 0; id < TIDE_ALARMS; id++)
		firing |= (unsigned int)tide_alarm_is_firing(alarms, id) << id;
	return firing;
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
