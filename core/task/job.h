/* SPDX-License-Identifier: MIT */
/*
 * What a task has beyond a function and its argument. A record is also the task's future, and is
 * queued as an item with no function.
 */
#ifndef TIDE_RECORD_H
#define TIDE_RECORD_H

#include <tidepool.h>

#include "backend.h"
#include "base/fork.h"
#include "base/list.h"
#include "lock.h"

/* Whoever swaps a record out of TIDE_QUEUED has the task, and its place. */
enum tide_phase {
	TIDE_QUEUED,
	TIDE_STARTED,
	TIDE_ENDED,
	TIDE_DEAD /* cancelled, and still to be removed from the store */
};

enum {
	TIDE_PENDING,
	TIDE_AWAITED,
	TIDE_READY
};

/* Fields with no comment are constant from the submit on. */
struct tide_future {
	struct tide_list link; /* while timed and queued, under the lock of struct tide_waiting */
	int64_t admitted;      /* 0 unless timed */
	struct tide_item call;
	void (*done)(void *arg, enum tide_outcome outcome);
	struct tide_group *group;
	int64_t deadline;
	struct tide_records *cache;
	struct tide_future *next; /* in a bin, under its lock */
	_Atomic uint32_t refs;	  /* the task's, the caller's if it asked, and a canceller's */
	_Atomic uint32_t phase;
	_Atomic uint32_t readiness; /* a futex */
	_Atomic bool stop;
	uint8_t outcome; /* written before TIDE_READY, and read after it */
};

struct tide_bin {
	struct tide_lock lock; /* protects the rest */
	struct tide_future *records;
	size_t count;
	size_t keep;
};

/* A pool's unused records. Futures outlive their pool, so this lasts until the last is freed. */
struct tide_records {
	TIDE_OWN_LINE struct tide_bin spare;	/* taken from; its lock is the outer one */
	TIDE_OWN_LINE struct tide_bin returned; /* added to, and taken over whole */

	TIDE_OWN_LINE _Atomic size_t refs; /* the pool's, and one for each record */
	struct tide_fork_guard guard;	   /* constant */
	struct tide_pool *pool;		   /* constant; valid while a task holds a place */
};

struct tide_records *tide_records_create(struct tide_pool *pool);

/* Keep about as many as a pool with this limit can use. */
void tide_records_fit(struct tide_records *cache, size_t limit);

/* The pool is going. */
void tide_records_close(struct tide_records *cache);

/* A record in which only the cache is set, or NULL. */
struct tide_future *tide_record_get(struct tide_records *cache);

/* Drop a reference. */
void tide_record_put(struct tide_future *record);

/* The item's record, or NULL for a plain task. */
static inline struct tide_future *tide_record_of(struct tide_item item)
{
	return item.fn ? NULL : item.arg;
}

/* The function and argument of either kind of item. */
static inline struct tide_item tide_call_of(struct tide_item item)
{
	return item.fn ? item : tide_record_of(item)->call;
}

static inline struct tide_item tide_record_item(struct tide_future *record)
{
	return (struct tide_item){ NULL, record };
}

#endif
