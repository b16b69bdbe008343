/* SPDX-License-Identifier: MIT */
/*
 * All of an admin's members, and the sections that speak of pools which may come and go. Every
 * function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_REGISTRY_H
#define TIDE_ADMIN_REGISTRY_H

#include "config/change.h"
#include "config/section.h"

/* L: all of it. Only config/ touches the fields. */
struct tide_registry {
	struct tide_member admin; /* heads the list; the pools follow, in the order of adding */

	/* What the program's texts leave: [defaults], webhooks, and pools that have yet to come. */
	struct tide_section *program;
	struct tide_section *file;   /* the text that was last applied; the reloader owns it */
	bool has_file;		     /* one has been applied, if only an empty one */
	struct tide_section *stored; /* the values from HTTP of pools that are not here */
	struct tide_section *limits;

	/* There is a store. So ranks are strict: a text of the program's changes only its layer. */
	bool persists;
	uint64_t version; /* see tide_registry_version() */
};

#define for_each_member(member, registry) \
	for ((member) = &(registry)->admin; (member); (member) = (member)->next)

/* @observer is told of changes to the keys under [admin]. */
void tide_registry_init(struct tide_registry *registry, struct tide_events *events,
			struct tide_member_observer observer);
void tide_registry_free(struct tide_registry *registry);

/* The caller owns @member, whose name no other member has. */
void tide_registry_add(struct tide_registry *registry, struct tide_member *member);
void tide_registry_remove(struct tide_registry *registry, struct tide_member *member);

/*
 * Give a member that has just been added what was waiting for it. If it refuses the file's values,
 * it goes without them, and *@file_refused is set. If it refuses the program's, nothing changes.
 * tide_last_error() explains either.
 */
int tide_registry_welcome(struct tide_registry *registry, struct tide_member *member,
			  bool *file_refused);

/* NULL if there is none. For "", the admin itself. */
struct tide_member *tide_registry_find(struct tide_registry *registry, const char *name);

/* Take @limits over, and withdraw the values of the file and of HTTP that are outside them. */
void tide_registry_limit(struct tide_registry *registry, struct tide_section *limits);

/* From now on there is a store. Take @stored over, and apply those of its values that fit. */
void tide_registry_restore(struct tide_registry *registry, struct tide_section *stored);

/* The settings under [admin] that are in force. */
const struct tide_values *tide_registry_admin_settings(const struct tide_registry *registry);

/* The interval, or a second if that is shorter. The admin's own delays are in proportion to it. */
int64_t tide_registry_beat(const struct tide_registry *registry);

/* It rises whenever something happens that could change the verdict on a text. */
uint64_t tide_registry_version(struct tide_registry *registry);

/* How many values from HTTP and thread counts of paused tuners the members have for a store. */
size_t tide_registry_count_stored(struct tide_registry *registry);

/* The sections whose pools are not here. */
json_t *tide_registry_waiting_json(struct tide_registry *registry);

/* Add the pool, and the line of @document that is at fault, to tide_last_error(). */
int tide_locate_refusal(const struct tide_change *change, const struct tide_section *document);

#endif
