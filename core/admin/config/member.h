/* SPDX-License-Identifier: MIT */
/*
 * A member is what has settings: a pool that was added to the admin, or the admin itself. Besides
 * those in force, it keeps what the program, the file and HTTP have each asked for, so that a key
 * can return to the value beneath. change.h changes them. Every function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_MEMBER_H
#define TIDE_ADMIN_MEMBER_H

#include "common/sample.h"
#include "config/limits.h"
#include "config/record.h"
#include "events/events.h"

/* The first three each have a layer, and rank in this order from the lowest. */
enum tide_source {
	TIDE_BY_PROGRAM,
	TIDE_BY_FILE,
	TIDE_BY_HTTP,
	TIDE_BY_TUNER
};

struct tide_layers {
	struct tide_values of[TIDE_BY_TUNER]; /* the program's has every key */
	uint64_t skipped; /* keys whose value from HTTP is kept, but does not fit */
	struct tide_record
		record; /* a member holds references to the remarks; a change borrows them */
};

struct tide_change;

/* How the part that acts on a member's settings takes part in a change. Called under the lock. */
struct tide_member_observer {
	/* Before anything changes: refuse it with an errno, or add to it. May be NULL. */
	int (*vet)(void *context, struct tide_change *change);
	/* It is now in force, and the keys in @changed had other values before. */
	void (*applied)(void *context, const struct tide_change *change, uint64_t changed);
	void *context;
};

/* Outside config/, read the fields and write none. */
struct tide_member {
	struct tide_pool *pool;	      /* I: NULL for the admin itself */
	char name[TIDE_NAME_MAX + 1]; /* I: "" for the admin itself */
	struct tide_values settings;  /* L: those in force */
	unsigned int auto_room;	      /* I: what a max_threads of auto adds to core_threads */

	struct tide_layers layers;	    /* L */
	enum tide_source set_by[TIDE_KEYS]; /* L: the layer that last set each key */
	uint64_t tuned;			    /* L: keys that the tuner has set since */
	uint64_t named;	  /* L: keys that a text of the program's has set under the pool's name */
	uint64_t version; /* L: rises with each change, but for the tuner's steering */
	/* L: its own, and those of [defaults]. Either may be NULL. The registry owns them. */
	const struct tide_limits *limits[2];

	struct tide_section
		*shelf; /* L: room in which to keep its values from HTTP once it is removed */
	struct tide_events *events;	      /* I */
	struct tide_member_observer observer; /* I */
	struct tide_member *next;	      /* L: in the registry */
};

const char *tide_source_name(enum tide_source source);

/* The highest layer from @top down that has a value for the key. */
enum tide_source tide_layers_find(const struct tide_layers *layers, int id, enum tide_source top);

/* @config is the present one of @pool. Both are NULL for the admin itself. */
void tide_member_init(struct tide_member *member, struct tide_pool *pool,
		      const struct tide_config *config, struct tide_events *events,
		      struct tide_member_observer observer);

/* Who set the value that is in force. */
enum tide_source tide_member_source(const struct tide_member *member, int id);

/* NULL if the key is free. */
const struct tide_limit *tide_member_limit(const struct tide_member *member, int id);

/* The count that the thread key @id has, or that "auto" would give it, under @settings. */
int64_t tide_member_count(const struct tide_member *member, const struct tide_values *settings,
			  int id);

/* Those of @keys whose values in @settings are outside their limits. The first is explained. */
uint64_t tide_member_excesses(const struct tide_member *member, const struct tide_values *settings,
			      uint64_t keys);

void tide_member_sample(const struct tide_member *member, struct tide_sample *sample);

#endif
