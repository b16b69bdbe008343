/* SPDX-License-Identifier: MIT */
#include "config/section.h"

#include <stdlib.h>

int tide_fail_at(int err, unsigned int line)
{
	return line ? tide_fail(err, "line %u: %s", line, tide_last_error()) : err;
}

struct tide_section *tide_section_new(enum tide_heading heading, const char *name)
{
	struct tide_section *section = calloc(1, sizeof(*section));

	if (section) {
		section->heading = heading;
		snprintf(section->name, sizeof(section->name), "%s", name);
	}
	return section;
}

/* The link that points to the section, or else the NULL at the end of the document. */
static struct tide_section **link_to(struct tide_section **link, enum tide_heading heading,
				     const char *name)
{
	while (*link && ((*link)->heading != heading || !tide_same_word((*link)->name, name)))
		link = &(*link)->next;
	return link;
}

struct tide_section *tide_document_find(const struct tide_section *document,
					enum tide_heading heading, const char *name)
{
	struct tide_section *first = (struct tide_section *)document;

	return *link_to(&first, heading, name);
}

struct tide_section *tide_document_take(struct tide_section **document, enum tide_heading heading,
					const char *name)
{
	struct tide_section **link = link_to(document, heading, name), *section = *link;

	if (section) {
		*link = section->next;
		section->next = NULL;
	}
	return section;
}

static void merge_section(struct tide_section *to, struct tide_section *from)
{
	tide_values_take(&to->values, &from->values, from->values.given);
	tide_record_set(&to->record, &from->record);
	if (from->hook) {
		tide_hook_put(to->hook);
		to->hook = tide_hook_get(from->hook);
	}
	if (from->limits)
		tide_limits_take(to->limits, from->limits);
	/* For a webhook, line_of tells which keys the text has. */
	for (int id = 0; to->heading == TIDE_WEBHOOK_SECTION && id < TIDE_HOOK_KEYS; id++) {
		if (from->line_of[id])
			to->fixed &= ~TIDE_HOOK_KEY_BIT(id);
	}
	to->fixed |= from->fixed;
}

void tide_document_merge(struct tide_section **document, struct tide_section *from)
{
	while (from) {
		struct tide_section *section = from;
		struct tide_section **link = link_to(document, section->heading, section->name);

		from = section->next;
		section->next = NULL;
		if (*link) {
			merge_section(*link, section);
			tide_document_free(section);
		} else {
			*link = section;
		}
	}
}

/* The sections that speak of a member, the one that ranks higher first. Either may be NULL. */
static void find_both(const struct tide_section *document, const char *name,
		      const struct tide_section *found[2])
{
	found[0] =
		tide_document_find(document, *name ? TIDE_POOL_SECTION : TIDE_ADMIN_SECTION, name);
	found[1] = *name ? tide_document_find(document, TIDE_DEFAULTS_SECTION, "") : NULL;
}

struct tide_values tide_document_values(const struct tide_section *document, const char *name)
{
	const struct tide_section *found[2];
	struct tide_values values = { 0 };

	find_both(document, name, found);
	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		if (found[i])
			tide_values_take(&values, &found[i]->values, ~values.given);
	}
	return values;
}

unsigned int tide_document_line(const struct tide_section *document, const char *name, int id)
{
	const struct tide_section *found[2];

	find_both(document, name, found);
	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		if (found[i] && (id < 0 || found[i]->line_of[id]))
			return id < 0 ? found[i]->line : found[i]->line_of[id];
	}
	return 0;
}

void tide_document_free(struct tide_section *document)
{
	while (document) {
		struct tide_section *next = document->next;

		tide_hook_put(document->hook);
		tide_record_set(&document->record, NULL);
		free(document->limits);
		free(document);
		document = next;
	}
}
