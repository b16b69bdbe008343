/* SPDX-License-Identifier: MIT */
/* Applying a document to all members, all or none. These need the admin's lock. */
#ifndef TIDE_ADMIN_APPLY_H
#define TIDE_ADMIN_APPLY_H

#include "config/registry.h"

/* Set every key that a text of the program's has. On success it takes *@document over. */
int tide_apply_program(struct tide_registry *registry, struct tide_section **document);

/*
 * Set only the keys that differ from the file's last text, and give those that are gone the values
 * beneath. On success the registry refers to @document, and no longer to the last one. The same
 * one may be applied again, for the members that have refused it. tide_hooks_update() must follow.
 */
int tide_apply_file(struct tide_registry *registry, struct tide_section *document);

/* Whether @document lacks a key that the file's last text set. */
bool tide_file_would_unset(struct tide_registry *registry, const struct tide_section *document);

/* Whether it lacks the whole section of a pool that has been here. tide_last_error() names those. */
bool tide_file_loses_sections(struct tide_registry *registry, const struct tide_section *document);

/* Whether the file's last text would be taken with nothing but the program's values beneath it. */
int tide_file_check_alone(struct tide_registry *registry);

#endif
