/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "events/webhook.h"
#include "state.h"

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
struct parcel {
	tide_event_fn *fn;
	void *context;
	struct tide_event event;
	struct tide_sample sample;
	char strings[];
};

static void drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	struct tide_sink *sink = context;

	(void)fn;
	(void)why;
	atomic_fetch_add(&sink->lost, 1);
	free(arg);
}

/* @fn frees @load, which is NULL if there was no memory for it. */
static void hand_over(struct tide_sink *sink, tide_fn *fn, void *load)
{
	if (!load || tide_submit(sink->thread, fn, load))
		drop(sink, fn, load, TIDE_DISCARDED);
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

int tide_events_open(struct tide_events *events)
{
	events->recent = json_array();
	if (events->recent && !open_sink(&events->callback, "tide-events") &&
	    !open_sink(&events->webhook, "tide-webhook"))
		return 0;
	tide_events_close(events);
	return tide_no_memory();
}

void tide_events_flush(struct tide_events *events)
{
	tide_pool_shutdown(events->webhook.thread, TIDE_DRAIN);
	if (tide_pool_wait_terminated(events->webhook.thread, TIDE_SEC(1)))
		tide_pool_shutdown(events->webhook.thread, TIDE_ABANDON);
	tide_pool_wait_terminated(events->webhook.thread, TIDE_FOREVER);
	tide_pool_shutdown(events->callback.thread, TIDE_DRAIN);
	tide_pool_wait_terminated(events->callback.thread, TIDE_FOREVER);
}

void tide_events_close(struct tide_events *events)
{
	tide_pool_destroy(events->webhook.thread);
	tide_pool_destroy(events->callback.thread);
	json_decref(events->recent);
}

static void call_back(void *arg)
{
	struct parcel *parcel = arg;

	parcel->fn(parcel->context, &parcel->event);
	free(parcel);
}

static struct parcel *wrap(const struct tide_events *events, struct tide_event event,
			   const struct tide_sample *sample)
{
	const char **strings[] = { &event.pool, &event.subject, &event.message, &event.json };
	size_t size = sizeof(struct parcel);
	struct parcel *parcel;
	char *room;

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
	parcel = malloc(size);
	if (!parcel)
		return NULL;
	room = parcel->strings;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		const char *original = *strings[i];

		if (original) {
			*strings[i] = room;
			room = stpcpy(room, original) + 1;
		}
	}
	if (sample) {
		parcel->sample = *sample;
		event.stats = &parcel->sample.stats;
		event.timing = &parcel->sample.timing;
	}
	parcel->fn = events->fn;
	parcel->context = events->context;
	parcel->event = event;
	return parcel;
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

void tide_events_post(struct tide_admin *admin, const struct tide_report *report)
{
	struct tide_events *events = &admin->events;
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
		hand_over(&events->callback, call_back,
			  text ? wrap(events, event, report->sample) : NULL);
	if (kinds[report->kind].for_webhook && *admin->self.settings.url)
		hand_over(&events->webhook, tide_letter_send,
			  text ? tide_letter_write(admin, text) : NULL);
	if (json)
		remember(events->recent, json_incref(json));
	json_decref(json);
	free(text);
}

int tide_admin_on_event(struct tide_admin *admin, tide_event_fn *fn, void *context)
{
	int err = tide_admin_enter(admin);

	if (err)
		return err;
	admin->events.fn = fn;
	admin->events.context = context;
	pthread_mutex_unlock(&admin->lock);
	return 0;
}
