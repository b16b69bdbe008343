/* SPDX-License-Identifier: MIT */
/*
 * By itself, inih joins an indented line to the one before, splits a long line, cuts a long
 * heading, keeps a trailing # comment and never reports an empty section. Its options are global,
 * so they belong to the host program. Headings and comments are therefore handled here, and inih
 * is given only one bare setting or an empty line at a time.
 */
#include "config/document.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "config/value.h"

#define MOST_SECTIONS 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct reader {
	char *rest;
	unsigned int line, sections;
	struct tide_section *first, *last;
	int err;
};

int tide_fail_at(int err, unsigned int line)
{
	return tide_fail(err, "line %u: %s", line, tide_last_error());
}

const struct tide_section *tide_document_find(const struct tide_section *document, const char *name)
{
	while (document && !tide_same_word(document->name, name))
		document = document->next;
	return document;
}

void tide_document_free(struct tide_section *document)
{
	while (document) {
		struct tide_section *next = document->next;

		free(document);
		document = next;
	}
}

static char *unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

static int add_section(struct reader *reader, const char *name)
{
	const struct tide_section *twin = tide_document_find(reader->first, name);
	struct tide_section *section;

	if (twin)
		return tide_fail(-EINVAL, "this section repeats that of line %u", twin->line);
	if (strlen(name) > TIDE_NAME_MAX)
		return tide_fail(-EINVAL, "a pool's name has at most %d bytes", TIDE_NAME_MAX);
	if (++reader->sections > MOST_SECTIONS)
		return tide_fail(-EINVAL, "there are more than %d sections", MOST_SECTIONS);
	section = calloc(1, sizeof(*section));
	if (!section)
		return tide_no_memory();
	snprintf(section->name, sizeof(section->name), "%s", name);
	section->line = reader->line;
	*(reader->last ? &reader->last->next : &reader->first) = section;
	reader->last = section;
	return 0;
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

	if (!end)
		return tide_fail(-EINVAL, "a heading must end with ]");
	*end = '\0';
	line = tide_strip(line + 1);
	if (tide_same_word(line, "admin"))
		return add_section(reader, "");
	name = (char *)tide_after(line, "pool");
	if (name && strspn(name, TIDE_BLANKS)) {
		name = unquote(tide_strip(name));
		if (*name)
			return add_section(reader, name);
	}
	return tide_fail(-EINVAL, "a heading must be [pool NAME] or [admin]");
}

/* Inside a URL, a comment needs a blank before it. */
static void cut_comment(char *line)
{
	const char *url = strstr(line, "://");

	for (char *mark = strpbrk(line, "#;"); mark; mark = strpbrk(mark + 1, "#;")) {
		if (!url || mark < url || strchr(TIDE_BLANKS, mark[-1])) {
			*mark = '\0';
			return;
		}
	}
}

static char *next_line(struct reader *reader)
{
	char *line = reader->rest, *end = line + strcspn(line, "\r\n");

	reader->rest = end + (tide_after(end, "\r\n") ? 2 : *end != '\0');
	reader->line++;
	*end = '\0';
	/* Not only on the first line: the text may be several files joined together. */
	if (tide_after(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	return tide_strip(line);
}

static int pass_setting(char *line, char *buffer, int size)
{
	cut_comment(line);
	line = tide_strip(line);
	if (strstr(line, NO_BREAK_SPACE))
		return tide_fail(-EINVAL, "it holds a no-break space; type a plain one");
	if (*line && !strpbrk(line, "=:"))
		return tide_fail(-EINVAL, "\"%.*s\" is not of the form key = value",
				 TIDE_EXCERPT(line));
	/* inih wants room for a line ending. */
	if (snprintf(buffer, (size_t)size, "%s", line) > size - 3)
		return tide_fail(-EINVAL, "a setting has at most %d bytes", size - 3);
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
	reader->err = *line == '[' ? read_heading(reader, line) : pass_setting(line, buffer, size);
	return reader->err ? NULL : buffer;
}

static int add_setting(struct reader *reader, const char *key, const char *value)
{
	struct tide_section *section = reader->last;
	char text[TIDE_MESSAGE_SIZE];
	int id;

	if (!section)
		return tide_fail(-EINVAL, "\"%.*s\" needs a [pool NAME] or [admin] above it",
				 TIDE_EXCERPT(key));
	id = tide_key_find(key, *section->name);
	if (id < 0)
		return id;
	if (section->line_of[id])
		return tide_fail(-EINVAL, "%s is repeated from line %u", tide_keys[id].name,
				 section->line_of[id]);
	section->line_of[id] = reader->line;
	snprintf(text, sizeof(text), "%s", value ? value : "");
	return tide_value_parse(&section->values, id, unquote(text));
}

static int take_setting(void *stream, const char *section, const char *key, const char *value)
{
	struct reader *reader = stream;

	(void)section;
	if (key)
		reader->err = add_setting(reader, key, value);
	return !reader->err;
}

int tide_document_parse(struct tide_section **document, const char *text, size_t length)
{
	struct reader reader = { 0 };
	int bad_line;
	char *copy;

	*document = NULL;
	if (length > TIDE_DOCUMENT_MAX)
		return tide_fail(-EINVAL, "the text is larger than 1 MiB");
	if (memchr(text, '\0', length))
		return tide_fail(-EINVAL, "the text holds a NUL byte; save it as UTF-8");
	copy = strndup(text, length);
	if (!copy)
		return tide_no_memory();
	reader.rest = copy;
	bad_line = ini_parse_stream(read_line, &reader, take_setting, &reader);
	free(copy);

	if (reader.err)
		tide_fail_at(reader.err, reader.line);
	else if (bad_line < 0)
		reader.err = tide_no_memory();
	else if (bad_line)
		reader.err = tide_fail(-EINVAL, "line %d: not of the form key = value", bad_line);
	if (reader.err)
		tide_document_free(reader.first);
	else
		*document = reader.first;
	return reader.err;
}
