/* SPDX-License-Identifier: MIT */
/* The text of a config file, read into sections without touching any pool. */
#ifndef TIDE_ADMIN_DOCUMENT_H
#define TIDE_ADMIN_DOCUMENT_H

#include "config/keys.h"

#define TIDE_DOCUMENT_MAX ((size_t)1 << 20)

struct tide_section {
	struct tide_section *next;
	char name[TIDE_NAME_MAX + 1]; /* the pool's, or "" for [admin] */
	unsigned int line;
	unsigned int line_of[TIDE_KEYS];
	struct tide_values values;
};

/* A document is its list of sections, so an empty one is NULL. An error names the line. */
int tide_document_parse(struct tide_section **document, const char *text, size_t length);
void tide_document_free(struct tide_section *document);
const struct tide_section *tide_document_find(const struct tide_section *document,
					      const char *name);

/* Put the line's number before tide_last_error(), and return @err. */
int tide_fail_at(int err, unsigned int line);

#endif
