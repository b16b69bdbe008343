/* SPDX-License-Identifier: MIT */
/* The text of a config file, read into sections without touching any pool; and written again. */
#ifndef TIDE_ADMIN_DOCUMENT_H
#define TIDE_ADMIN_DOCUMENT_H

#include "common/file.h"
#include "config/section.h"

enum tide_text {
	TIDE_PROGRAM_TEXT,
	TIDE_FILE_TEXT,	  /* the same, but anyone may read its errors, so they hide more */
	TIDE_LIMITS_TEXT, /* each value says which values its key may have */
	TIDE_STORE_TEXT	  /* a pool's section has its record too */
};

/* An error names the line. */
int tide_document_parse(struct tide_section **document, const char *text, size_t length,
			enum tide_text kind);

/*
 * Make the paths of the webhooks' secrets absolute, as tide_path_resolve() does, and check that the
 * files can be read. Hold no lock. Returns -ENOMEM or -EINVAL, and may then be called again.
 */
int tide_document_find_secrets(struct tide_section *document, const char *beside);

/* Write a pool's section of the store so that it parses to the same, whatever the name holds. */
int tide_section_write(FILE *out, const char *name, const struct tide_values *values,
		       const struct tide_record *record);

#endif
