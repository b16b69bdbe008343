/* SPDX-License-Identifier: MIT */
/* Events: the list of recent ones, and their delivery to the callback and the webhook. */
#ifndef TIDE_ADMIN_EVENTS_H
#define TIDE_ADMIN_EVENTS_H

#include <stdatomic.h>
#include <tidepool/admin.h>

#include "common/lock.h"
#include "common/sample.h"
#include "events/webhook.h"

/* A receiver's own thread and bounded queue, so that a slow receiver delays only itself. */
struct tide_sink {
	struct tide_pool *thread; /* I */
	_Atomic uint64_t lost;	  /* A: events that did not reach the receiver */
};

/* Only events.c touches the fields. */
struct tide_events {
	struct tide_admin_lock *lock; /* I */
	json_t *recent;		      /* L */
	json_int_t last_id;	      /* L */
	tide_event_fn *fn;	      /* L: the program's callback, or NULL */
	void *context;		      /* L */
	struct tide_webhook webhook;  /* L */
	struct tide_sink to_callback, to_webhook;
	bool webhook_failing; /* only the webhook's thread touches it */
};

/* What to make an event from. */
struct tide_report {
	enum tide_event_kind kind;
	const char *pool; /* NULL or "" for none */
	const char *subject;
	const char *message;		  /* the pool's name is put before it */
	const struct tide_sample *sample; /* or NULL */
	json_t *details;		  /* more fields for the event's JSON; posting frees them */
};

struct tide_events_lost {
	uint64_t callback, webhook;
};

/* These are called without the lock. */

int tide_events_open(struct tide_events *events, struct tide_admin_lock *lock);

/* Deliver what is waiting, and end the threads. Later events only join the recent ones. */
void tide_events_flush(struct tide_events *events);
void tide_events_close(struct tide_events *events);

/* Whether they were opened before a fork(), and this is the child. */
bool tide_events_are_inherited(const struct tide_events *events);

struct tide_events_lost tide_events_lost(struct tide_events *events);

/* These need the lock. */

/* Never waits for a receiver. An event for which there is no memory is counted as lost. */
void tide_events_post(struct tide_events *events, const struct tide_report *report);

/* An event that is already waiting still goes to the receiver that it was posted for. */
void tide_events_set_callback(struct tide_events *events, tide_event_fn *fn, void *context);
void tide_events_set_webhook(struct tide_events *events, const char *url, int64_t timeout);

/* A reference to the array of recent events, to be dropped before the lock is. */
json_t *tide_events_json(const struct tide_events *events);

#endif
