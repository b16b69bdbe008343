/* SPDX-License-Identifier: MIT */
/* Events: making them, and passing each to the journal, the callback and the webhooks. */
#ifndef TIDE_ADMIN_EVENTS_H
#define TIDE_ADMIN_EVENTS_H

#include <stdatomic.h>
#include <tidepool/admin.h>

#include "common/lock.h"
#include "common/sample.h"
#include "events/journal.h"
#include "events/notifier.h"

struct tide_events {
	/* Use these two through their own functions. */
	struct tide_journal journal;
	struct tide_notifier notifier;
	/* Only events.c touches the rest. */
	uint64_t last_id;	  /* L */
	tide_event_fn *fn;	  /* L: the program's callback, or NULL */
	void *context;		  /* L */
	struct tide_pool *caller; /* I: its thread and queue, so that it delays only itself */
	_Atomic uint64_t lost_to_callback; /* A */
};

/* What to make an event from. */
struct tide_report {
	enum tide_event_kind kind;
	const char *pool; /* NULL or "" for none */
	const char *subject;
	const char *message;		  /* the pool's name is put before it */
	const struct tide_sample *sample; /* or NULL */
	bool quiet;	 /* it is only for the journal, and goes to no callback or webhook */
	json_t *details; /* more fields for the event's JSON; posting frees them */
};

struct tide_events_lost {
	uint64_t callback, webhook;
};

/* These are called without the lock. */

int tide_events_open(struct tide_events *events, struct tide_admin_lock *lock);

/* Deliver what is waiting, and end the threads. Later events only join the journal. */
void tide_events_flush(struct tide_events *events);
void tide_events_close(struct tide_events *events);

/* Whether they were opened before a fork(), and this is the child. */
bool tide_events_are_inherited(const struct tide_events *events);

/* These need the lock. */

struct tide_events_lost tide_events_lost(struct tide_events *events);

/* Never waits for a receiver. An event for which there is no memory is counted as lost. */
void tide_events_post(struct tide_events *events, const struct tide_report *report);

/* An event that is already waiting still goes to the callback that it was posted for. */
void tide_events_set_callback(struct tide_events *events, tide_event_fn *fn, void *context);

#endif
