/* SPDX-License-Identifier: MIT */
#include "fuzz_target.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/document.h"
#include "config/value.h"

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

static void try_document(const char *text, size_t size)
{
	struct tide_section *document;

	if (tide_document_parse(&document, text, size)) {
		REQUIRE(!document);
		REQUIRE(tide_after(tide_last_error(), "line ") || strlen(text) < size);
		return;
	}
	documents_accepted += document && document->values.given;
	tide_document_free(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = calloc(1, size + 1);

	if (!text)
		abort();
	memcpy(text, data, size);
	for (int id = 0; id < TIDE_KEYS; id++)
		try_value(id, text);
	try_document(text, size);
	free(text);
	return 0;
}
