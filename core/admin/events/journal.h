/* SPDX-License-Identifier: MIT */
/*
 * The recent events. One is kept while it is among the last of its kind, or among its pool's last of
 * that kind. So a storm of alarms pushes out neither the record of a change nor another pool's past.
 * Every function needs the admin's lock.
 */
#ifndef TIDE_ADMIN_JOURNAL_H
#define TIDE_ADMIN_JOURNAL_H

#include "common/text.h"
#include "events/kinds.h"

#define TIDE_RECENT_OF_A_KIND 100
#define TIDE_RECENT_OF_A_POOL 25

/* L: all of it. Zero is empty. Only journal.c touches the fields. */
struct tide_journal {
	struct tide_entry *oldest, *newest;
	struct tide_entry *recent[TIDE_KINDS][TIDE_RECENT_OF_A_KIND]; /* a ring for each kind */
	uint64_t count[TIDE_KINDS];
	struct tide_pool_past *pasts;
};

struct tide_journal_query {
	const char *pool; /* NULL for all events, and "" for those of no pool */
	uint64_t after;	  /* an id */
	uint64_t limit;	  /* of those that match, only so many of the newest */
};

/* @pool is "" for none. With no memory, the event is left out. */
void tide_journal_add(struct tide_journal *journal, uint64_t id, enum tide_event_kind kind,
		      const char *pool, const char *json);

/* The pool is gone: its events stay only while they are among the last of their kind. */
void tide_journal_forget(struct tide_journal *journal, const char *pool);

/* {"events": [...], "total": N}, to free(); or NULL. */
char *tide_journal_write(const struct tide_journal *journal,
			 const struct tide_journal_query *query);

void tide_journal_free(struct tide_journal *journal);

#endif
