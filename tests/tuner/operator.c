/* SPDX-License-Identifier: MIT */
#include "operator.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN "secret"
#define TEXT_SIZE 16384

/* Fires at every check while a task runs, and so counts the checks. */
#define METRONOME "run_time"

struct entry {
	struct entry *next;
	enum tide_event_kind kind;
	char *subject, *json;
};

struct tide_admin *admin;

/* The newest first. Only the callback adds to it, and an entry never changes. */
static struct entry *_Atomic journal;

static void note(void *context, const struct tide_event *event)
{
	struct entry *entry = malloc(sizeof(*entry));

	(void)context;
	CHECK(entry);
	CHECK(event->kind != TIDE_EVENT_DECISION || (event->stats && event->timing));
	*entry =
		(struct entry){ journal, event->kind, strdup(event->subject), strdup(event->json) };
	journal = entry;
}

static void admin_close(void)
{
	tide_admin_destroy(admin);
	pool_close();
}

static void dump(void)
{
	for (const struct entry *entry = journal; entry; entry = entry->next)
		if (strcmp(entry->subject, METRONOME) != 0)
			test_note("%s", entry->json);
}

void admin_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity)
{
	pool_open(core_threads, max_threads, queue_capacity);
	CHECK_OK(tide_admin_create(&admin));
	test_set_fixture(admin_close, dump);
	CHECK_OK(tide_admin_add(admin, pool));
	CHECK_OK(tide_admin_listen(admin, "127.0.0.1:0", TOKEN));
	CHECK_OK(apply("alarm.run_time = 1ns\nalarm.quiet = 0s\n[admin]\ninterval = 10ms"));
	CHECK_OK(tide_admin_on_event(admin, note, NULL));
}

const char *request(const char *body, long status)
{
	static char reply[TEXT_SIZE];
	FILE *out = fmemopen(reply, sizeof(reply), "w");
	struct curl_slist *headers = curl_slist_append(NULL, "Authorization: Bearer " TOKEN);
	CURL *curl = curl_easy_init();
	char url[64];
	long answered;

	CHECK(out && curl && curl_slist_append(headers, "Content-Type: application/json"));
	snprintf(url, sizeof(url), "http://127.0.0.1:%d/pools/tide", tide_admin_port(admin));
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, out);
	if (body) {
		curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "PATCH");
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
	}
	CHECK_OK(curl_easy_perform(curl));
	CHECK_OK(curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answered));
	CHECK_EQ(answered, status);
	curl_easy_cleanup(curl);
	curl_slist_free_all(headers);
	CHECK_OK(fclose(out));
	return reply;
}

const char *field(const char *json, const char *path)
{
	static char text[TEXT_SIZE];
	json_t *root = json_loads(json, 0, NULL), *value = root;
	size_t length;

	for (; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		value = json_object_getn(value, path, length);
	}
	CHECK(value);
	text[json_dumpb(value, text, sizeof(text) - 1, JSON_COMPACT | JSON_ENCODE_ANY)] = '\0';
	json_decref(root);
	return text;
}

bool has_metric(const char *line)
{
	char *text;
	bool found;

	CHECK_OK(tide_admin_metrics(admin, &text));
	found = strstr(text, line);
	free(text);
	return found;
}

static bool matches(const struct entry *entry, enum tide_event_kind kind, const char *subject)
{
	return entry->kind == kind && (!subject || strcmp(entry->subject, subject) == 0);
}

unsigned int heard(enum tide_event_kind kind, const char *subject)
{
	unsigned int count = 0;

	for (const struct entry *entry = journal; entry; entry = entry->next)
		count += matches(entry, kind, subject);
	return count;
}

bool heard_say(const char *words)
{
	const struct entry *entry = journal;

	while (entry && !strstr(entry->json, words))
		entry = entry->next;
	return entry;
}

const char *await_event(enum tide_event_kind kind, const char *subject)
{
	const char *json = NULL;

	AWAIT(heard(kind, subject));
	for (const struct entry *entry = journal; entry; entry = entry->next)
		if (matches(entry, kind, subject))
			json = entry->json;
	return json;
}

void await_checks(void)
{
	unsigned int due = heard(TIDE_EVENT_ALARM, METRONOME) + 6;

	AWAIT(heard(TIDE_EVENT_ALARM, METRONOME) >= due);
}

void check_text(const char *text, const char *expected, const char *file, int line)
{
	if (strcmp(text, expected) != 0)
		test_fail(file, line, "got %s, expected %s", text, expected);
}
