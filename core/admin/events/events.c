/* SPDX-License-Identifier: MIT */
#include "events/events.h"

#include <stdlib.h>
#include <string.h>

#define BACKLOG 1024

/* An event on its way to the callback, with copies of all that it points to. */
struct callback_job {
	tide_event_fn *fn;
	void *context;
	struct tide_event event;
	struct tide_sample sample;
	char strings[];
};

static void drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	struct tide_events *events = context;

	(void)fn;
	(void)why;
	atomic_fetch_add(&events->lost_to_callback, 1);
	free(arg);
}

static void report_webhook_failure(void *context, const char *hook, const char *error)
{
	bool named = strcmp(hook, TIDE_ADMIN_HOOK) != 0;
	char message[TIDE_MESSAGE_SIZE];
	struct tide_report report = {
		.kind = TIDE_EVENT_WEBHOOK_ERROR,
		.subject = "webhook",
		.message = message,
	};

	snprintf(message, sizeof(message), "the webhook %s%s%s", named ? hook : "",
		 named ? " " : "", error);
	report.details = json_pack("{so ss}", "error", tide_json_line(message), "webhook", hook);
	tide_events_post(context, &report);
}

int tide_events_open(struct tide_events *events, struct tide_admin_lock *lock)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = "tide-events";
	config.max_threads = 1;
	config.inherit_signals = false;
	config.queue_capacity = BACKLOG;
	config.overflow = TIDE_DISCARD_OLDEST;
	config.context = events;
	config.on_drop = drop;
	if (!tide_pool_create(&events->caller, &config) &&
	    !tide_notifier_open(&events->notifier, lock, report_webhook_failure, events))
		return 0;
	tide_events_close(events);
	return tide_no_memory();
}

void tide_events_flush(struct tide_events *events)
{
	tide_notifier_flush(&events->notifier);
	tide_pool_shutdown(events->caller, TIDE_DRAIN);
	tide_pool_wait_terminated(events->caller, TIDE_FOREVER);
}

void tide_events_close(struct tide_events *events)
{
	tide_notifier_close(&events->notifier);
	tide_pool_destroy(events->caller);
	tide_journal_free(&events->journal);
}

bool tide_events_are_inherited(const struct tide_events *events)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	return tide_pool_get_config(events->caller, &config) == -ECHILD;
}

struct tide_events_lost tide_events_lost(struct tide_events *events)
{
	return (struct tide_events_lost){
		.callback = atomic_load(&events->lost_to_callback),
		.webhook = tide_notifier_lost(&events->notifier),
	};
}

static void call_back(void *arg)
{
	struct callback_job *job = arg;

	job->fn(job->context, &job->event);
	free(job);
}

static struct callback_job *copy_for_callback(const struct tide_events *events,
					      struct tide_event event,
					      const struct tide_sample *sample)
{
	const char **strings[] = { &event.pool, &event.subject, &event.message, &event.json };
	size_t size = sizeof(struct callback_job);
	struct callback_job *job;
	char *room;

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
	job = malloc(size);
	if (!job)
		return NULL;
	room = job->strings;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		const char *original = *strings[i];

		if (original) {
			*strings[i] = room;
			room = stpcpy(room, original) + 1;
		}
	}
	if (sample) {
		job->sample = *sample;
		event.stats = &job->sample.stats;
		event.timing = &job->sample.timing;
	}
	job->fn = events->fn;
	job->context = events->context;
	job->event = event;
	return job;
}

static void pass_to_callback(struct tide_events *events, const struct tide_event *event,
			     const struct tide_sample *sample)
{
	struct callback_job *job = event->json ? copy_for_callback(events, *event, sample) : NULL;

	if (!job || tide_submit(events->caller, call_back, job))
		drop(events, call_back, job, TIDE_DISCARDED);
}

static json_t *compose(struct tide_events *events, const struct tide_report *report,
		       const char *pool)
{
	char line[TIDE_NAME_MAX + TIDE_MESSAGE_SIZE];
	json_t *json;

	snprintf(line, sizeof(line), "%s%s%s", pool ? pool : "", pool ? ": " : "", report->message);
	json = json_pack("{sI so ss ss? so}", "id", (json_int_t)++events->last_id, "time",
			 tide_json_now(), "kind", tide_kind_name(report->kind), "pool", pool,
			 "message", tide_json_line(line));
	if (json_object_update_new(json, report->details)) {
		json_decref(json);
		return NULL;
	}
	return json;
}

void tide_events_post(struct tide_events *events, const struct tide_report *report)
{
	const char *pool = report->pool && *report->pool ? report->pool : NULL;
	json_t *json = compose(events, report, pool);
	char *text = tide_json_write(json);
	struct tide_event event = {
		.size = sizeof(event),
		.kind = report->kind,
		.pool = pool,
		.subject = report->subject,
		.message = json_string_value(json_object_get(json, "message")),
		.json = text,
	};

	if (events->fn && !report->quiet)
		pass_to_callback(events, &event, report->sample);
	if (!report->quiet)
		tide_notifier_post(&events->notifier,
				   &(struct tide_notice){ report->kind, pool, event.subject,
							  event.message, text },
				   json_string_value(json_object_get(json, "webhook")));
	if (text)
		tide_journal_add(&events->journal, events->last_id, report->kind, pool ? pool : "",
				 text);
	json_decref(json);
	free(text);
}

void tide_events_set_callback(struct tide_events *events, tide_event_fn *fn, void *context)
{
	events->fn = fn;
	events->context = context;
}
