/* SPDX-License-Identifier: MIT */
#include "watched.h"

#include <stdio.h>

#define CLOCK "clock"

struct tide_admin *admin;

static struct tide_pool *others[8];
static size_t other_count;

/* The callback writes an entry, and then publishes it by raising the count. */
static struct heard events[512];
static atomic_uint event_count;
static struct latch ticks, clock_stops;

#define COPY(field, text) snprintf(field, sizeof(field), "%s", (text) ? (text) : "")

static void hear(void *context, const struct tide_event *event)
{
	struct heard *heard = &events[event_count];

	CHECK(context == events);
	CHECK_EQ(event->size, sizeof(*event));
	if (event->pool && strcmp(event->pool, CLOCK) == 0) {
		latch_add(&ticks, event->kind == TIDE_EVENT_ALARM);
		latch_add(&clock_stops, event->kind == TIDE_EVENT_RECOVERY);
		return;
	}
	if (event_count == ARRAY_SIZE(events))
		return;
	heard->kind = event->kind;
	COPY(heard->pool, event->pool);
	COPY(heard->subject, event->subject);
	COPY(heard->message, event->message);
	COPY(heard->json, event->json);
	if (event->stats) {
		heard->stats = *event->stats;
		heard->longest_running = event->timing->longest_running;
		heard->oldest_queued = event->timing->oldest_queued;
	}
	event_count++;
}

void admin_close(void)
{
	tide_admin_destroy(admin);
	admin = NULL;
}

static void close_all(void)
{
	admin_close();
	pool_close();
	while (other_count)
		CHECK_OK(tide_pool_destroy(others[--other_count]));
}

static void dump_events(void)
{
	unsigned int count = event_count;

	for (unsigned int i = count > 10 ? count - 10 : 0; i < count; i++)
		test_note("event: %s", events[i].message);
	test_note("last error: %s", tide_last_error());
}

void admin_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity)
{
	CHECK_OK(setenv("no_proxy", "*", 1)); /* libcurl would send the webhook to a proxy */
	config.name = "orders";
	pool_open(core_threads, max_threads, queue_capacity);
	test_set_fixture(close_all, dump_events);
	CHECK_OK(tide_admin_create(&admin));
	CHECK_OK(tide_admin_apply(admin, "[admin]\ninterval = 10ms"));
	CHECK_OK(tide_admin_on_event(admin, hear, events));
	CHECK_OK(tide_admin_add(admin, pool));
}

struct tide_pool *make_pool(const char *name)
{
	struct tide_config settings = TIDE_CONFIG_INIT;
	struct tide_pool *made;

	settings.name = name;
	settings.core_threads = settings.max_threads = 1;
	settings.queue_capacity = 0;
	CHECK_OK(tide_pool_create(&made, &settings));
	return made;
}

struct tide_pool *add_pool(const char *name)
{
	CHECK(other_count < ARRAY_SIZE(others));
	others[other_count] = make_pool(name);
	CHECK_OK(tide_admin_add(admin, others[other_count]));
	return others[other_count++];
}

void set(const char *lines)
{
	char text[1024];

	snprintf(text, sizeof(text), "[pool orders]\n%s", lines);
	CHECK_OK(tide_admin_apply(admin, text));
}

struct tide_config config_of(struct tide_pool *of)
{
	struct tide_config settings = TIDE_CONFIG_INIT;

	CHECK_OK(tide_pool_get_config(of, &settings));
	return settings;
}

double metric(const char *series)
{
	char start[512], *text;
	double value;

	snprintf(start, sizeof(start), "\n%s ", series);
	CHECK_OK(tide_admin_metrics(admin, &text));
	CHECK_HAS(text, start);
	value = strtod(strstr(text, start) + strlen(start), NULL);
	free(text);
	return value;
}

static bool is_like(const struct heard *heard, enum tide_event_kind kind, const char *subject)
{
	return heard->kind == kind && (!subject || strcmp(heard->subject, subject) == 0);
}

unsigned int count_events(enum tide_event_kind kind, const char *subject)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < event_count; i++)
		count += is_like(&events[i], kind, subject);
	return count;
}

const struct heard *await_event(enum tide_event_kind kind, const char *subject, unsigned int nth)
{
	const struct heard *heard = events;

	AWAIT(count_events(kind, subject) >= nth);
	while (!is_like(heard, kind, subject) || --nth)
		heard++;
	return heard;
}

/* A pool that is full and never quiet reports each check. */
void await_checks(unsigned int count)
{
	struct tide_pool *clock = make_pool(CLOCK);
	static unsigned int clock_runs;
	static struct job job;

	CHECK_OK(tide_submit(clock, hold, &job));
	CHECK_OK(tide_admin_add(admin, clock));
	CHECK_OK(tide_admin_apply(admin, "[pool " CLOCK "]\nalarm.quiet = 0s"));
	latch_wait(&ticks, count);
	CHECK_OK(tide_admin_remove(admin, clock));
	release(&job, 1);
	CHECK_OK(tide_pool_destroy(clock));
	/* Its recovery is its last event. */
	latch_wait(&clock_stops, ++clock_runs);
	ticks.count = 0;
}

void check_text(const char *text, const char *expected, bool whole, const char *file, int line)
{
	if (whole ? strcmp(text, expected) != 0 : !strstr(text, expected))
		test_fail(file, line, "expected \"%s\"%s \"%s\"", expected, whole ? ", got" : " in",
			  text);
}
