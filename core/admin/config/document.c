/* SPDX-License-Identifier: MIT */
/*
 * By itself, inih joins an indented line to the one before, splits a long line, cuts a long
 * heading, keeps a trailing # comment and never reports an empty section. Its options are global,
 * so they belong to the host program. Headings and comments are therefore handled here, and inih
 * is given one line at a time: an empty one, or a setting whose value is kept aside, since that
 * may not fit in its buffer.
 */
#include "config/document.h"

#include <curl/curl.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "config/value.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define HEADINGS "[pool NAME], [defaults], [webhook NAME] or [admin]"

/* The heading of a pool whose name is percent-encoded, as one with a line break has to be. */
#define ENCODED_POOL "pool-encoded"

/* What starts the keys of a pool's record in the store. */
#define COVERS "covers."
#define HELD "held."

#define HARMLESS_BYTES 12

_Static_assert((int)TIDE_HOOK_KEYS <= (int)TIDE_KEYS, "line_of has room for a webhook's keys");

struct reader {
	enum tide_text kind;
	char *rest;
	char *value;	     /* of the setting that inih has been given */
	const char *comment; /* what follows the # on its line, or NULL */
	bool harmless; /* all that an error could quote of this line is too short for a secret */
	unsigned int line, sections;
	struct tide_section *first, *last;
	int err;
};

static int add_section(struct reader *reader, enum tide_heading heading, const char *name)
{
	const struct tide_section *twin = tide_document_find(reader->first, heading, name);
	bool of_hook = heading == TIDE_WEBHOOK_SECTION,
	     of_limits = reader->kind == TIDE_LIMITS_TEXT;
	struct tide_section *section;

	if (twin)
		return tide_fail(-EINVAL, "this section repeats that of line %u", twin->line);
	if (strlen(name) > TIDE_NAME_MAX)
		return tide_fail(-EINVAL, "a %s's name has at most %d bytes",
				 of_hook ? "webhook" : "pool", TIDE_NAME_MAX);
	if (++reader->sections > TIDE_SECTIONS_MAX)
		return tide_fail(-EINVAL, "there are more than %d sections", TIDE_SECTIONS_MAX);
	section = tide_section_new(heading, name);
	if (!section)
		return tide_no_memory();
	section->line = reader->line;
	*(reader->last ? &reader->last->next : &reader->first) = section;
	reader->last = section;
	if (of_hook && !of_limits && !(section->hook = tide_hook_new(name)))
		return tide_no_memory();
	if (!of_hook && of_limits && !(section->limits = calloc(1, sizeof(*section->limits))))
		return tide_no_memory();
	return 0;
}

static int add_encoded_pool(struct reader *reader, const char *encoded)
{
	int length, err;
	char *name = curl_easy_unescape(NULL, encoded, 0, &length);

	if (!name)
		return tide_no_memory();
	if (strlen(name) == (size_t)length)
		err = add_section(reader, TIDE_POOL_SECTION, name);
	else
		err = tide_fail(-EINVAL, "a pool's name cannot hold a NUL byte");
	curl_free(name);
	return err;
}

static int add_webhook(struct reader *reader, const char *name)
{
	if (!tide_is_utf8(name) || tide_has_control_byte(name) || strstr(name, "://") ||
	    tide_same_word(name, TIDE_ADMIN_HOOK))
		return tide_fail(-EINVAL, "a webhook's name must be plain UTF-8, and neither a URL "
					  "nor " TIDE_ADMIN_HOOK);
	return add_section(reader, TIDE_WEBHOOK_SECTION, name);
}

/* A name may hold brackets, so the closing one is the first with at most a comment after it. */
static char *closing_bracket(char *line)
{
	char *bracket = strchr(line, ']');

	while (bracket && !strchr("#;", bracket[1 + strspn(bracket + 1, TIDE_BLANKS)]))
		bracket = strchr(bracket + 1, ']');
	return bracket;
}

static int read_heading(struct reader *reader, char *line)
{
	char *end = closing_bracket(line), *name;
	const char *word;

	if (!end)
		return tide_fail(-EINVAL, "a heading must end with ]");
	*end = '\0';
	name = tide_strip(line + 1);
	word = strsep(&name, TIDE_BLANKS);
	if (!name && tide_same_word(word, "admin"))
		return add_section(reader, TIDE_ADMIN_SECTION, "");
	if (!name && tide_same_word(word, "defaults"))
		return add_section(reader, TIDE_DEFAULTS_SECTION, "");
	if (name && *(name = tide_unquote(tide_strip(name)))) {
		if (tide_same_word(word, "pool"))
			return add_section(reader, TIDE_POOL_SECTION, name);
		if (tide_same_word(word, ENCODED_POOL))
			return add_encoded_pool(reader, name);
		if (tide_same_word(word, "webhook"))
			return add_webhook(reader, name);
	}
	return tide_fail(-EINVAL, "a heading must be [pool NAME] or [admin], or else [defaults] or "
				  "[webhook NAME]");
}

/* From @text on, which is inside @line or NULL, a comment needs a blank before it. */
static void cut_comment(char *line, const char *text)
{
	for (char *mark = strpbrk(line, "#;"); mark; mark = strpbrk(mark + 1, "#;")) {
		if (!text || mark < text || strchr(TIDE_BLANKS, mark[-1])) {
			*mark = '\0';
			return;
		}
	}
}

/* A secret or a header may hold # and ;, and in quotes it may even after a blank. */
static void cut_hook_comment(char *line)
{
	char key[TIDE_NAME_MAX], *value = line + strcspn(line, "=:#;"), *quote;
	int id;

	snprintf(key, sizeof(key), "%.*s", (int)(value - line), line);
	id = *value == '=' || *value == ':' ? tide_hook_key_find(tide_strip(key)) : -1;
	if (id < 0 || id >= TIDE_HOOK_FORMAT) {
		cut_comment(line, NULL);
		return;
	}
	value += 1 + strspn(value + 1, TIDE_BLANKS);
	quote = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
	if (quote)
		cut_comment(quote, NULL);
	else
		cut_comment(value, value);
}

static char *next_line(struct reader *reader)
{
	char *line = reader->rest, *end = line + strcspn(line, "\r\n");

	reader->rest = end + (tide_after(end, "\r\n") ? 2 : *end != '\0');
	reader->line++;
	*end = '\0';
	/* Not only on the first line: the text may be several files joined together. */
	if (tide_after(line, TIDE_BYTE_ORDER_MARK))
		line += strlen(TIDE_BYTE_ORDER_MARK);
	return tide_strip(line);
}

static int pass_setting(struct reader *reader, char *line, char *buffer, int size)
{
	bool of_hook = reader->last && reader->last->hook && *reader->last->name;
	const char *mark = strchr(line, '#');
	size_t key_length;

	reader->comment = mark ? mark + 1 : NULL;
	if (of_hook)
		cut_hook_comment(line);
	else
		cut_comment(line, strstr(line, "://"));
	line = tide_strip(line);
	key_length = strcspn(line, "=:");
	if (!*line)
		return 0;
	if (strstr(line, NO_BREAK_SPACE))
		return tide_fail(-EINVAL, "it holds a no-break space; type a plain one");
	if (!line[key_length])
		return tide_fail(-EINVAL, "\"%.*s\" is not of the form key = value",
				 TIDE_EXCERPT(line));
	reader->value = tide_strip(line + key_length + 1);
	if (strlen(reader->value) > TIDE_VALUE_MAX)
		return tide_fail(-EINVAL, "a value has at most %d bytes", TIDE_VALUE_MAX);
	line[key_length] = '\0';
	/* inih wants room for a line ending. */
	if (snprintf(buffer, (size_t)size, "%s=", tide_strip(line)) > size - 3)
		return tide_fail(-EINVAL, "a key has at most %d bytes", size - 4);
	return 0;
}

static char *read_line(char *buffer, int size, void *stream)
{
	struct reader *reader = stream;
	char *line;

	if (reader->err || !*reader->rest)
		return NULL;
	line = next_line(reader);
	*buffer = '\0';
	reader->harmless = false;
	reader->err = *line == '[' ? read_heading(reader, line)
				   : pass_setting(reader, line, buffer, size);
	return reader->err ? NULL : buffer;
}

/* In "a", "b" the quotes are those of a list's items. */
static char *unquote_value(char *text)
{
	const char *second = *text ? strchr(text + 1, *text) : NULL;

	return second && second[1] ? text : tide_unquote(text);
}

static int note_line(struct reader *reader, int id, const char *name)
{
	unsigned int *line = &reader->last->line_of[id];

	if (*line)
		return tide_fail(-EINVAL, "%s is repeated from line %u", name, *line);
	*line = reader->line;
	return 0;
}

static int add_hook_setting(struct reader *reader, const char *key, char *value)
{
	struct tide_section *section = reader->last;
	int id = tide_hook_key_find(key), err;

	if (id < 0)
		return id;
	if (id == TIDE_HOOK_HEADER || id == TIDE_HOOK_LABEL)
		section->line_of[id] = 0;
	err = note_line(reader, id, tide_hook_key_name(id));
	if (err || reader->kind != TIDE_LIMITS_TEXT)
		return err ? err : tide_hook_parse(section->hook, id, key, value);
	if (tide_same_word(value, "fixed"))
		section->fixed |= TIDE_HOOK_KEY_BIT(id);
	else if (!tide_same_word(value, "any"))
		return tide_fail(-EINVAL, "the limit of a webhook's %s must be fixed or any",
				 tide_hook_key_name(id));
	return 0;
}

/* The key "webhook" makes a hook like any other, but for being tried once. */
static int add_admin_hook(struct tide_section *section, const char *url)
{
	section->hook = tide_hook_new(TIDE_ADMIN_HOOK);
	if (!section->hook)
		return tide_no_memory();
	section->hook->retry_for = 0;
	if (section->values.of[TIDE_KEY_WEBHOOK] && !(section->hook->url.text = strdup(url)))
		return tide_no_memory();
	return 0;
}

/* @name is what follows COVERS or HELD. */
static int add_to_record(struct tide_values *values, const char *name, const char *value)
{
	int id = tide_key_find(name, true);

	return id < 0 ? id : tide_value_parse(values, id, value);
}

static int add_setting(struct reader *reader, const char *key, char *value)
{
	struct tide_section *section = reader->last;
	bool stored = reader->kind == TIDE_STORE_TEXT;
	int id, err;

	if (!section)
		return tide_fail(-EINVAL, "\"%.*s\" needs a heading above it: " HEADINGS,
				 TIDE_EXCERPT(key));
	if (section->heading == TIDE_WEBHOOK_SECTION)
		return add_hook_setting(reader, key, value);
	if (stored && tide_after(key, COVERS))
		return add_to_record(&section->record.covers, key + strlen(COVERS), value);
	if (stored &&
	    (tide_same_word(key, HELD "core_threads") || tide_same_word(key, HELD "max_threads")))
		return add_to_record(&section->record.held, key + strlen(HELD), value);
	id = tide_key_find(key, section->heading != TIDE_ADMIN_SECTION);
	reader->harmless = id >= 0 && strlen(value) <= HARMLESS_BYTES;
	err = id < 0 ? id : note_line(reader, id, tide_keys[id].name);
	if (err || reader->kind == TIDE_LIMITS_TEXT)
		return err ? err : tide_limit_parse(section->limits, id, value);
	if (stored && reader->comment)
		section->record.remarks[id] = tide_remark_read(reader->comment);
	err = tide_value_parse(&section->values, id, value);
	return !err && id == TIDE_KEY_WEBHOOK ? add_admin_hook(section, value) : err;
}

static int take_setting(void *stream, const char *section, const char *key, const char *value)
{
	struct reader *reader = stream;

	(void)section;
	(void)value;
	if (key)
		reader->err = add_setting(reader, key, unquote_value(reader->value));
	return !reader->err;
}

static int check_hooks(const struct tide_section *document)
{
	const struct tide_section *section;

	tide_for_each_section(section, document) {
		unsigned int given = 0;

		if (section->heading != TIDE_WEBHOOK_SECTION || !section->hook)
			continue;
		for (int id = 0; id < TIDE_HOOK_KEYS; id++)
			given |= section->line_of[id] ? TIDE_HOOK_KEY_BIT(id) : 0;
		if (tide_hook_check(section->hook, given))
			return tide_fail_at(-EINVAL, section->line);
	}
	return 0;
}

/*
 * A line that makes no sense may be a misplaced secret, or the tail of a URL that an editor has
 * wrapped. Near a webhook that is likely, and in the watched file it would be shown to anyone.
 */
static bool may_be_secret(const struct reader *reader)
{
	const struct tide_section *section = reader->last;

	return !reader->harmless && (reader->kind == TIDE_FILE_TEXT ||
				     (section && (section->heading == TIDE_ADMIN_SECTION ||
						  section->heading == TIDE_WEBHOOK_SECTION)));
}

/* An error has at most one piece of the text, and no quotation marks but those around it. */
static void hide_quotation(void)
{
	const char *error = tide_last_error(), *first = strchr(error, '"');

	if (first)
		tide_explain("%.*s" TIDE_HIDDEN "%s", (int)(first - error), error,
			     strrchr(error, '"') + 1);
}

int tide_document_parse(struct tide_section **document, const char *text, size_t length,
			enum tide_text kind)
{
	struct reader reader = { .kind = kind };
	int bad_line;
	char *copy;

	*document = NULL;
	if (length > TIDE_FILE_MAX)
		return tide_fail(-EINVAL, "the text is larger than 1 MiB");
	if (memchr(text, '\0', length))
		return tide_fail(-EINVAL, "the text holds a NUL byte; save it as UTF-8");
	copy = strndup(text, length);
	if (!copy)
		return tide_no_memory();
	reader.rest = copy;
	bad_line = ini_parse_stream(read_line, &reader, take_setting, &reader);
	free(copy);

	if (reader.err && may_be_secret(&reader))
		hide_quotation();
	if (reader.err)
		tide_fail_at(reader.err, reader.line);
	else if (bad_line < 0)
		reader.err = tide_no_memory();
	else if (bad_line)
		reader.err = tide_fail(-EINVAL, "line %d: not of the form key = value", bad_line);
	else
		reader.err = check_hooks(reader.first);
	if (reader.err)
		tide_document_free(reader.first);
	else
		*document = reader.first;
	return reader.err;
}

static int anchor(struct tide_secret *secret, const char *beside)
{
	char *absolute;
	int err;

	if (!secret->path || *secret->path == '/')
		return 0;
	err = tide_path_resolve(&absolute, secret->path, beside);
	if (!err) {
		free(secret->path);
		secret->path = absolute;
	}
	return err;
}

int tide_document_find_secrets(struct tide_section *document, const char *beside)
{
	struct tide_section *section;

	tide_for_each_section(section, document) {
		struct tide_hook *hook = section->hook;
		char *url = NULL, *key = NULL;
		int err = hook ? anchor(&hook->url, beside) : 0;

		if (hook && !err)
			err = anchor(&hook->key, beside);
		if (hook && !err)
			err = tide_hook_reveal(hook, &url, &key);
		free(url);
		free(key);
		if (!err)
			continue;
		tide_explain("webhook %s: %s", section->name, tide_last_error());
		return tide_fail_at(err == -ENOMEM ? err : -EINVAL, section->line);
	}
	return 0;
}

static bool can_be_typed(const char *name)
{
	return !tide_has_control_byte(name) && !strpbrk(name, "]\"'") && *name != ' ' &&
	       name[strlen(name) - 1] != ' ';
}

static int write_values(FILE *out, const char *prefix, const struct tide_values *values,
			uint64_t keys, json_t *const *remarks)
{
	char text[TIDE_NUMBER_SIZE];

	tide_for_each_key(id, values->given & keys) {
		char *remark = NULL;

		if (remarks && remarks[id] && !(remark = tide_json_write(remarks[id])))
			return tide_no_memory();
		fprintf(out, "%s%s = %s%s%s\n", prefix, tide_keys[id].name,
			tide_value_format(text, id, values->of[id]), remark ? " # " : "",
			remark ? remark : "");
		free(remark);
	}
	return 0;
}

int tide_section_write(FILE *out, const char *name, const struct tide_values *values,
		       const struct tide_record *record)
{
	uint64_t keys = values->given | record->held.given;
	char *encoded = NULL;
	int err;

	if (!can_be_typed(name) && !(encoded = curl_easy_escape(NULL, name, 0)))
		return tide_no_memory();
	fprintf(out, "\n[%s %s]\n", encoded ? ENCODED_POOL : "pool", encoded ? encoded : name);
	curl_free(encoded);
	err = write_values(out, "", values, keys, record->remarks);
	write_values(out, HELD, &record->held, keys, NULL);
	write_values(out, COVERS, &record->covers, keys, NULL);
	return err;
}
