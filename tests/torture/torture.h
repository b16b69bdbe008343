/* SPDX-License-Identifier: MIT */
/* What the torture cases share: seeded rounds, random choices, and counts of what was hit. */
#ifndef TEST_TORTURE_H
#define TEST_TORTURE_H

#include <tidepool.h>

#include "harness.h"
#include "threads.h"

/* Something that a case means to make happen. A list of them ends with one that has no name. */
struct path {
	const char *name;
	_Atomic uint64_t hits; /* relaxed, so as to hide no race */
	bool optional;
};

void hit(struct path *path);

struct ordeal {
	void (*round)(void);
	struct path *paths;
	bool meets_every_race;	    /* each racy point of the library is a path too */
	const char *meets_races_of; /* or just those with this in their name */
	void (*open)(void);	    /* if set, makes what the rounds share */
	void (*close)(void);
};

/*
 * Repeat a round for --seconds, and beyond that until every path has been hit. Print the counts.
 * Each round has its own delays and spurious wake-ups, and nothing may leak or pile up.
 */
void torture(const struct ordeal *ordeal);

/* From the calling thread's own sequence. A seed fixes the choices, but not the interleaving. */
uint64_t roll(uint64_t bound);
bool one_in(uint64_t chances);

#define PICK(array) ((array)[roll(ARRAY_SIZE(array))])

struct actor {
	struct call call;
	void (*fn)(unsigned int index);
	unsigned int index;
	uint64_t seed;
};

/* Start threads that call @fn, each with a sequence that follows from the caller's. */
void actors_start(struct actor *actors, unsigned int count, void (*fn)(unsigned int index));
void actors_join(struct actor *actors, unsigned int count);

/* Now and then, yield or sleep. */
void dawdle(void);

/* No wait, a short one or, unless @finite, for ever. */
int64_t roll_timeout(bool finite);

#endif
