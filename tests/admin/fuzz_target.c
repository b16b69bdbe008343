/* SPDX-License-Identifier: MIT */
#include "fuzz_target.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/document.h"
#include "config/value.h"
#include "events/formats.h"

unsigned long values_accepted, documents_accepted;

#define REQUIRE(rule) ((rule) ? (void)0 : broken(#rule, text))

static _Noreturn void broken(const char *rule, const char *text)
{
	fprintf(stderr, "%s is false for \"%s\"\n", rule, text);
	abort();
}

/* A second opinion on a number, by way of floating point. */
static long double estimate(const char *text)
{
	static const struct {
		const char *name;
		long double worth;
	} units[] = {
		{ "%", 100 },	    { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 },
		{ "\u00b5s", 1e3 }, { "us", 1e3 },     { "ms", 1e6 },	  { "s", 1e9 },
		{ "m", 60e9 },	    { "min", 60e9 },   { "h", 3600e9 },
	};
	char *rest;
	long double number = strtold(text, &rest);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strcasecmp(rest + strspn(rest, " \t"), units[i].name) == 0)
			return number * units[i].worth;
	}
	return number;
}

static void check_number(int id, const char *text, int64_t value)
{
	long double error = estimate(text) - (long double)value;

	REQUIRE(value >= tide_keys[id].least && value <= tide_keys[id].most);
	REQUIRE((error < 0 ? -error : error) <= (long double)value * 1e-15);
}

static void try_value(int id, const char *text)
{
	struct tide_values values = { 0 }, again = { 0 };
	const struct tide_key *key = &tide_keys[id];
	char shown[TIDE_NUMBER_SIZE];

	if (tide_value_parse(&values, id, text)) {
		REQUIRE(!values.given);
		REQUIRE(strstr(tide_last_error(), key->name));
		return;
	}
	values_accepted++;
	if (key->type == TIDE_TYPE_URL)
		return;
	if (key->most && strchr(TIDE_DIGITS ".", *text))
		check_number(id, text, values.of[id]);
	REQUIRE(!tide_value_parse(&again, id, tide_value_format(shown, id, values.of[id])));
	REQUIRE(again.of[id] == values.of[id]);
}

static void try_limit(int id, const char *text)
{
	static struct tide_limits limits, again;
	char shown[TIDE_LIMIT_TEXT_SIZE], *copy = strdup(text);
	const struct tide_limit *limit = &limits.of[id];
	int err = tide_limit_parse(&limits, id, copy);

	free(copy);
	if (err || !limit->count) {
		REQUIRE(!err || strstr(tide_last_error(), tide_keys[id].name));
		return;
	}
	for (unsigned int i = 0; i < limit->count; i++) {
		REQUIRE(tide_limit_allows(limit, id, limit->spans[i].least, 0));
		REQUIRE(tide_limit_allows(limit, id, limit->spans[i].most, 0));
	}
	if (strlen(tide_limit_format(shown, limit, id)) == sizeof(shown) - 1)
		return;
	REQUIRE(!tide_limit_parse(&again, id, shown));
	REQUIRE(memcmp(again.of[id].spans, limit->spans, sizeof(limit->spans)) == 0);
}

/* What the store writes for a pool, it must read back, whatever the name is. */
static void try_storing(const char *text, const struct tide_values *values)
{
	struct tide_record record = { .covers = *values };
	int id = tide_next_key(values->given, 0);
	struct tide_section *again;
	char *stored = NULL;
	size_t length;
	FILE *out = open_memstream(&stored, &length);

	if (id < TIDE_KEYS)
		record.remarks[id] = json_pack("{si so*}", "time", 1, "note", json_string(text));
	REQUIRE(out && !tide_section_write(out, text, values, &record) && !fclose(out));
	REQUIRE(!tide_document_parse(&again, stored, length, TIDE_STORE_TEXT));
	REQUIRE(strcmp(again->name, text) == 0 && !again->next);
	REQUIRE(again->values.given == values->given &&
		!tide_values_changed(&again->values, values));
	REQUIRE(!tide_values_changed(values, &again->record.covers));
	REQUIRE(id == TIDE_KEYS || json_equal(again->record.remarks[id], record.remarks[id]));
	tide_record_set(&record, NULL);
	tide_document_free(again);
	free(stored);
}

static int depth_of(json_t *json)
{
	int deepest = 0, depth;
	const char *key;
	json_t *inner;

	for (size_t i = 0; i < json_array_size(json); i++) {
		if ((depth = depth_of(json_array_get(json, i))) > deepest)
			deepest = depth;
	}
	json_object_foreach(json, key, inner) {
		if ((depth = depth_of(inner)) > deepest)
			deepest = depth;
	}
	return deepest + (json_is_array(json) || json_is_object(json));
}

/* The guard on nesting refuses just what jansson shows to be too deep. */
static void try_json(const char *text, size_t size)
{
	json_t *plain = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, NULL);
	json_t *guarded = tide_json_read(text, size);

	REQUIRE(!guarded == (!plain || depth_of(plain) > TIDE_JSON_DEPTH));
	json_decref(plain);
	json_decref(guarded);
	for (int id = 0; id < TIDE_FORMATS; id++)
		REQUIRE(tide_formats[id].judge(&(struct tide_answer){ 503, text }) !=
			TIDE_DELIVERED);
}

static void try_document(const char *text, size_t size)
{
	struct tide_section *document;

	for (enum tide_text kind = TIDE_FILE_TEXT; kind <= TIDE_STORE_TEXT; kind++) {
		if (tide_document_parse(&document, text, size, kind))
			REQUIRE(tide_after(tide_last_error(), "line ") || strlen(text) < size);
		tide_document_free(document);
	}
	if (tide_document_parse(&document, text, size, TIDE_PROGRAM_TEXT)) {
		REQUIRE(!document);
		REQUIRE(tide_after(tide_last_error(), "line ") || strlen(text) < size);
		return;
	}
	documents_accepted += document && document->values.given;
	if (document && document->heading == TIDE_POOL_SECTION)
		try_storing(document->name, &document->values);
	tide_document_free(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = calloc(1, size + 1);

	if (!text)
		abort();
	memcpy(text, data, size);
	for (int id = 0; id < TIDE_KEYS; id++) {
		try_value(id, text);
		try_limit(id, text);
	}
	if (*text && strlen(text) <= TIDE_NAME_MAX)
		try_storing(text, &(struct tide_values){ 0 });
	try_json(text, size);
	try_document(text, size);
	free(text);
	return 0;
}
