/* SPDX-License-Identifier: MIT */
/* Events: the recent ones, and their way to the callback and the webhook. */
#ifndef TIDE_ADMIN_EVENTS_H
#define TIDE_ADMIN_EVENTS_H

#include <stdatomic.h>
#include <tidepool/admin.h>

#include "common/sample.h"

/* A thread with a bounded queue, so that a slow receiver delays only itself. */
struct tide_sink {
	struct tide_pool *thread; /* I */
	_Atomic uint64_t lost;	  /* A */
};

struct tide_events {
	json_t *recent;	    /* L */
	json_int_t last_id; /* L */
	tide_event_fn *fn;  /* L */
	void *context;	    /* L */
	struct tide_sink callback, webhook;
	bool webhook_failing; /* the webhook thread's */
};

struct tide_report {
	enum tide_event_kind kind;
	const char *pool; /* NULL or "" for none */
	const char *subject;
	const char *message;		  /* the pool's name is put before it */
	const struct tide_sample *sample; /* or NULL */
	json_t *details;		  /* the fields of this kind; the post takes them */
};

int tide_events_open(struct tide_events *events);

/* Deliver what is waiting, and end the threads. Later events are only recorded. No lock held. */
void tide_events_flush(struct tide_events *events);
void tide_events_close(struct tide_events *events);

/* It never waits. An event for which there is no memory is counted as lost. */
void tide_events_post(struct tide_admin *admin, const struct tide_report *report);

#endif
