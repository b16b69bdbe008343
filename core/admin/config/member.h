/* SPDX-License-Identifier: MIT */
/*
 * A member is what one section of the config file names: a pool that was added to the admin, or
 * the admin itself. This holds its settings, changes them, and posts an event for each change.
 * Every function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_MEMBER_H
#define TIDE_ADMIN_MEMBER_H

#include "common/sample.h"
#include "config/keys.h"
#include "events/events.h"

enum tide_source {
	TIDE_BY_PROGRAM,
	TIDE_BY_FILE,
	TIDE_BY_HTTP,
	TIDE_BY_TUNER
};

/* How the part that acts on a member's settings takes part in a change. Called under the lock. */
struct tide_member_observer {
	/* Before anything changes: refuse @values with an errno, or add to them. May be NULL. */
	int (*vet)(void *context, struct tide_values *values);
	/* @values are now in force, and the keys in @changed had other values before. */
	void (*applied)(void *context, const struct tide_values *values, uint64_t changed,
			enum tide_source source);
	void *context;
};

/* Outside config/, read the first three fields and write none. */
struct tide_member {
	struct tide_pool *pool;	      /* I: NULL for the admin itself */
	char name[TIDE_NAME_MAX + 1]; /* I: "" for the admin itself */
	struct tide_values settings;  /* L: those in force */

	struct tide_values from_program;      /* L: what a key returns to when it leaves the file */
	struct tide_values from_file;	      /* L: as the watched file last set them */
	struct tide_events *events;	      /* I */
	struct tide_member_observer observer; /* I */
	struct tide_member *next;	      /* L: in the registry */
};

struct tide_change {
	struct tide_member *member;
	struct tide_values values;
	bool refused; /* set on the one that made tide_changes_make() fail */
};

/* @config is the present one of @pool. Both are NULL for the admin itself. */
void tide_member_init(struct tide_member *member, struct tide_pool *pool,
		      const struct tide_config *config, struct tide_events *events,
		      struct tide_member_observer observer);

/* Catch up with what the program has changed directly on the pool. */
void tide_member_sync(struct tide_member *member);

void tide_member_sample(const struct tide_member *member, struct tide_sample *sample);

/* Make every change or none. Each is to another member, and each member has just been synced. */
int tide_changes_make(struct tide_change *changes, size_t count, enum tide_source source);

/* Configure the pool with no event and no observer, for a caller that reports the change itself. */
int tide_member_set_silently(struct tide_member *member, const struct tide_values *values);

/* After a refusal: the key among @keys that tide_last_error() names first, or -1. */
int tide_key_at_fault(uint64_t keys);

#endif
