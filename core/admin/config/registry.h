/* SPDX-License-Identifier: MIT */
/*
 * All of an admin's members, and applying a config document to them, all or none. Every function
 * needs the admin's lock.
 */
#ifndef TIDE_ADMIN_REGISTRY_H
#define TIDE_ADMIN_REGISTRY_H

#include "config/document.h"
#include "config/member.h"

/* Only registry.c touches the fields. */
struct tide_registry {
	struct tide_member admin; /* heads the list; the pools follow, in the order of adding */
};

/* @observer is told of changes to the keys under [admin]. */
void tide_registry_init(struct tide_registry *registry, struct tide_events *events,
			struct tide_member_observer observer);

/* The caller owns @member, whose name no other member has. */
void tide_registry_add(struct tide_registry *registry, struct tide_member *member);
void tide_registry_remove(struct tide_registry *registry, struct tide_member *member);

/* The settings under [admin] that are in force. */
const struct tide_values *tide_registry_admin_settings(const struct tide_registry *registry);

/*
 * From the program, @document sets every key that it has. From the file, it sets only the keys
 * that differ from the file's last text, and gives those that are gone the program's values.
 * A section that names no member is an error, unless the @earlier text had it too: that pool has
 * been removed, and may come back.
 */
int tide_registry_apply(struct tide_registry *registry, const struct tide_section *document,
			const struct tide_section *earlier, enum tide_source source);

/* Whether @document lacks a key that the file's last text set. */
bool tide_registry_would_unset(struct tide_registry *registry, const struct tide_section *document);

/* Apply to a new member its section of the file's @document, and touch no other member. */
int tide_registry_apply_section(struct tide_member *member, const struct tide_section *document);

#endif
