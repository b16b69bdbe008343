/* SPDX-License-Identifier: MIT */
#include "events/events.h"

#include <stdlib.h>
#include <string.h>

#define RECENT_OF_A_KIND 100
#define BACKLOG 1024

static const struct {
	const char *name;
	bool for_webhook;
} kinds[] = {
	[TIDE_EVENT_ALARM] = { "alarm", true },
	[TIDE_EVENT_RECOVERY] = { "recovery", true },
	[TIDE_EVENT_CHANGE] = { "change", false },
	[TIDE_EVENT_FILE_ERROR] = { "file_error", false },
	[TIDE_EVENT_WEBHOOK_ERROR] = { "webhook_error", false },
	[TIDE_EVENT_DECISION] = { "decision", false },
};

/* An event on its way to the callback, with copies of all that it points to. */
struct callback_job {
	tide_event_fn *fn;
	void *context;
	struct tide_event event;
	struct tide_sample sample;
	char strings[];
};

/* An event on its way to the webhook, whose settings may change while it waits. */
struct webhook_job {
	struct tide_events *events;
	struct tide_webhook webhook;
	char json[];
};

static void drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	struct tide_sink *sink = context;

	(void)fn;
	(void)why;
	atomic_fetch_add(&sink->lost, 1);
	free(arg);
}

/* @fn frees @job, which is NULL if there was no memory for it. */
static void hand_over(struct tide_sink *sink, tide_fn *fn, void *job)
{
	if (!job || tide_submit(sink->thread, fn, job))
		drop(sink, fn, job, TIDE_DISCARDED);
}

static int open_sink(struct tide_sink *sink, const char *name)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = name;
	config.max_threads = 1;
	config.queue_capacity = BACKLOG;
	config.overflow = TIDE_DISCARD_OLDEST;
	config.context = sink;
	config.on_drop = drop;
	return tide_pool_create(&sink->thread, &config);
}

int tide_events_open(struct tide_events *events, struct tide_admin_lock *lock)
{
	events->lock = lock;
	events->recent = json_array();
	if (events->recent && !open_sink(&events->to_callback, "tide-events") &&
	    !open_sink(&events->to_webhook, "tide-webhook"))
		return 0;
	tide_events_close(events);
	return tide_no_memory();
}

void tide_events_flush(struct tide_events *events)
{
	tide_pool_shutdown(events->to_webhook.thread, TIDE_DRAIN);
	if (tide_pool_wait_terminated(events->to_webhook.thread, TIDE_SEC(1)))
		tide_pool_shutdown(events->to_webhook.thread, TIDE_ABANDON);
	tide_pool_wait_terminated(events->to_webhook.thread, TIDE_FOREVER);
	tide_pool_shutdown(events->to_callback.thread, TIDE_DRAIN);
	tide_pool_wait_terminated(events->to_callback.thread, TIDE_FOREVER);
}

void tide_events_close(struct tide_events *events)
{
	tide_pool_destroy(events->to_webhook.thread);
	tide_pool_destroy(events->to_callback.thread);
	json_decref(events->recent);
}

bool tide_events_are_inherited(const struct tide_events *events)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	return tide_pool_get_config(events->to_callback.thread, &config) == -ECHILD;
}

struct tide_events_lost tide_events_lost(struct tide_events *events)
{
	return (struct tide_events_lost){
		.callback = atomic_load(&events->to_callback.lost),
		.webhook = atomic_load(&events->to_webhook.lost),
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

static void report_webhook_failure(struct tide_events *events)
{
	char error[TIDE_MESSAGE_SIZE];

	snprintf(error, sizeof(error), "%s", tide_last_error());
	pthread_mutex_lock(&events->lock->mutex);
	tide_events_post(events, &(struct tide_report){
					 .kind = TIDE_EVENT_WEBHOOK_ERROR,
					 .subject = "webhook",
					 .message = error,
					 .details = json_pack("{ss}", "error", error),
				 });
	pthread_mutex_unlock(&events->lock->mutex);
}

static void send_to_webhook(void *arg)
{
	struct webhook_job *job = arg;
	struct tide_events *events = job->events;
	bool failed = tide_webhook_post(&job->webhook, job->json) != 0;

	if (failed)
		atomic_fetch_add(&events->to_webhook.lost, 1);
	if (failed && !events->webhook_failing)
		report_webhook_failure(events);
	events->webhook_failing = failed;
	free(job);
}

static struct webhook_job *copy_for_webhook(struct tide_events *events, const char *json)
{
	size_t size = strlen(json) + 1;
	struct webhook_job *job = malloc(sizeof(*job) + size);

	if (!job)
		return NULL;
	job->events = events;
	job->webhook = events->webhook;
	memcpy(job->json, json, size);
	return job;
}

/* Kinds are counted apart, so that a storm of alarms cannot push out the record of a change. */
static void remember(json_t *recent, json_t *event)
{
	size_t alike = 0;

	json_array_append_new(recent, event);
	for (size_t i = json_array_size(recent); i--;) {
		json_t *older = json_array_get(recent, i);

		if (json_equal(json_object_get(older, "kind"), json_object_get(event, "kind")) &&
		    ++alike > RECENT_OF_A_KIND)
			json_array_remove(recent, i);
	}
}

static json_t *compose(struct tide_events *events, const struct tide_report *report,
		       const char *pool)
{
	char line[TIDE_NAME_MAX + TIDE_MESSAGE_SIZE];
	json_t *json;

	snprintf(line, sizeof(line), "%s%s%s", pool ? pool : "", pool ? ": " : "", report->message);
	json = json_pack("{sI so ss ss? so}", "id", ++events->last_id, "time", tide_json_now(),
			 "kind", kinds[report->kind].name, "pool", pool, "message",
			 tide_json_line(line));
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

	if (events->fn)
		hand_over(&events->to_callback, call_back,
			  text ? copy_for_callback(events, event, report->sample) : NULL);
	if (kinds[report->kind].for_webhook && *events->webhook.url)
		hand_over(&events->to_webhook, send_to_webhook,
			  text ? copy_for_webhook(events, text) : NULL);
	if (json)
		remember(events->recent, json_incref(json));
	json_decref(json);
	free(text);
}

void tide_events_set_callback(struct tide_events *events, tide_event_fn *fn, void *context)
{
	events->fn = fn;
	events->context = context;
}

void tide_events_set_webhook(struct tide_events *events, const char *url, int64_t timeout)
{
	snprintf(events->webhook.url, sizeof(events->webhook.url), "%s", url);
	events->webhook.timeout = timeout;
}

json_t *tide_events_json(const struct tide_events *events)
{
	return json_incref(events->recent);
}
