/* SPDX-License-Identifier: MIT */
/* What one heading of a config text holds. A document is a list of sections; an empty one is NULL. */
#ifndef TIDE_ADMIN_SECTION_H
#define TIDE_ADMIN_SECTION_H

#include "config/hook_keys.h"
#include "config/limits.h"
#include "config/record.h"

#define TIDE_SECTIONS_MAX 1024

enum tide_heading {
	TIDE_ADMIN_SECTION,
	TIDE_DEFAULTS_SECTION,
	TIDE_POOL_SECTION,
	TIDE_WEBHOOK_SECTION
};

struct tide_section {
	struct tide_section *next;
	enum tide_heading heading;
	char name[TIDE_NAME_MAX + 1]; /* the pool's or the webhook's, or "" */
	unsigned int line;
	unsigned int line_of[TIDE_KEYS]; /* by the id of a key, or of a webhook's key */
	bool had_pool;			 /* its pool has been here, and so may come back */
	/* In a text of settings: */
	struct tide_values values;
	struct tide_hook *hook; /* a webhook's; under [admin], that of the key "webhook"; or NULL */
	struct tide_record record; /* empty but in the store */
	/* In a text of limits: */
	struct tide_limits *limits; /* NULL for a webhook */
	unsigned int fixed;	    /* a webhook's keys */
};

#define tide_for_each_section(section, document) \
	for ((section) = (document); (section); (section) = (section)->next)

/* An empty one, or NULL. */
struct tide_section *tide_section_new(enum tide_heading heading, const char *name);

/* As strchr() does, it gives what may be changed if the document may be. */
struct tide_section *tide_document_find(const struct tide_section *document,
					enum tide_heading heading, const char *name);

/* Take a section out of *@document, as a document of its own; or NULL. */
struct tide_section *tide_document_take(struct tide_section **document, enum tide_heading heading,
					const char *name);

/*
 * Move all of @from into *@document, which cannot fail. A section that is already there stays where
 * it is in memory, and gets the keys of its twin; but a webhook is replaced as a whole.
 */
void tide_document_merge(struct tide_section **document, struct tide_section *from);

/* What @document sets for a pool: its own section over [defaults]. For "", what [admin] sets. */
struct tide_values tide_document_values(const struct tide_section *document, const char *name);

/* The line that gives that pool the key @id, or with -1 the line of its heading; or 0. */
unsigned int tide_document_line(const struct tide_section *document, const char *name, int id);

void tide_document_free(struct tide_section *document);

/* Put the line's number before tide_last_error(), and return @err. */
int tide_fail_at(int err, unsigned int line);

#endif
