/* SPDX-License-Identifier: MIT */
/* Changing settings, all or none, and keeping the record of it. */
#ifndef TIDE_ADMIN_CHANGE_H
#define TIDE_ADMIN_CHANGE_H

#include "state.h"

enum tide_source {
	TIDE_BY_PROGRAM,
	TIDE_BY_FILE,
	TIDE_BY_HTTP,
	TIDE_BY_TUNER
};

struct tide_change {
	struct tide_member *member;
	struct tide_values values;
	bool refused;
};

/* Take note of what the program has changed on the pool itself. */
void tide_member_sync(struct tide_admin *admin, struct tide_member *member);

/* The members are distinct and freshly synced. A failure marks the change that was refused. */
int tide_changes_make(struct tide_admin *admin, struct tide_change *changes, size_t count,
		      enum tide_source source);

/* The key among @keys that tide_last_error() names first, or -1. */
int tide_key_at_fault(uint64_t keys);

/*
 * From the program, a document sets the keys that it has. From the file, it sets those that differ
 * from the file's last word, and returns those that are gone. A section that names no pool is an
 * error, unless @earlier has it too: that pool has left, and may come back.
 */
int tide_document_apply(struct tide_admin *admin, const struct tide_section *document,
			const struct tide_section *earlier, enum tide_source source);

/* Give a new member its section of the file, whatever other members made of theirs. */
int tide_document_welcome(struct tide_admin *admin, const struct tide_section *document,
			  struct tide_member *member);

/* Whether the document, as the file, would return a key to the program's value. */
bool tide_document_removes(struct tide_admin *admin, const struct tide_section *document);

#endif
