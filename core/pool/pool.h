/* SPDX-License-Identifier: MIT */
/*
 * The pool's state.
 *
 * I: set at creation, and constant.
 * L: under pool->lock.
 * P: published under pool->lock, and read with no lock.
 * A: atomic, with no lock.
 *
 * The locks of wait lists and of the store nest inside pool->lock. No hook runs under any lock.
 */
#ifndef TIDE_POOL_H
#define TIDE_POOL_H

#include <tidepool.h>

#include "base/error.h"
#include "base/quota.h"
#include "base/thread.h"
#include "pool/settings.h"
#include "sync/refs.h"
#include "task/context.h"
#include "task/stopwatch.h"

#define TIDE_OUTCOMES (TIDE_ABANDONED + 1)

/* L: the workers, counted. */
struct tide_crew {
	struct tide_list workers;
	unsigned int threads;  /* on that list */
	unsigned int starting; /* of those, in the first call of their start hook */
	unsigned int failing;  /* of those, unable to work and trying again */
	unsigned int leaving;  /* off the list, and still to run their stop hook */
	unsigned int trim_to;  /* what a trim in progress comes down to, or UINT_MAX */
	unsigned int peak;
	int last_error; /* of the last thread or start hook to fail */
	bool has_last;	/* each exiting thread joins the one before; destroy joins the last */
	pthread_t last;
	uint64_t started, failures;
	uint64_t completed;		 /* by workers that have left */
	struct tide_histogram wait, run; /* likewise */
};

/* A: what happens off the fast path. Workers count what they complete for themselves. */
struct tide_counts {
	_Atomic uint64_t refunded;  /* places taken by submits that then failed */
	_Atomic uint64_t placeless; /* tasks accepted with no place of their own */
	_Atomic uint64_t overflowed, rejected;
	_Atomic uint64_t ended[TIDE_OUTCOMES]; /* TIDE_COMPLETED: inside a submit */
	_Atomic unsigned int blocked;
};

struct tide_pool {
	struct tide_channel channel;

	/* Read for each task, and seldom written. */
	TIDE_OWN_LINE _Atomic size_t enough_for; /* P: more tasks than this need another worker */
	_Atomic int64_t idle_limit;		 /* P: how long a worker may be idle */
	_Atomic unsigned int surplus;		 /* P: workers that are to leave now */
	_Atomic uint32_t state;			 /* P: an enum tide_state */
	_Atomic bool abandoning;		 /* P */
	_Atomic bool runs_bare;	  /* P: not abandoning or timing, and no hook surrounds a task */
	_Atomic bool queues_bare; /* P: not timing, and no queue timeout */
	_Atomic bool timing;	  /* P */
	_Atomic int64_t queue_timeout;						       /* P */
	struct tide_records *records;						       /* I */
	void *context;								       /* I */
	void (*before_task)(void *context, tide_fn *fn, void *arg);		       /* I */
	void (*after_task)(void *context, tide_fn *fn, void *arg);		       /* I */
	void (*on_drop)(void *context, tide_fn *fn, void *arg, enum tide_outcome why); /* I */

	TIDE_OWN_LINE _Atomic size_t ending; /* A: tasks with no place that have yet to end */
	_Atomic ptrdiff_t
		dead; /* A: cancelled items in the store; counted late, so may be below 0 */
	struct tide_waitlist watchers; /* of the pool as a whole; only ever poked */

	TIDE_OWN_LINE struct tide_counts counts;

	TIDE_OWN_LINE struct tide_waiting waiting;

	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_settings settings; /* L */
	struct tide_crew crew;
	char *name;		       /* I */
	struct tide_affinity affinity; /* I */
};

/* What every public call checks first. */
static inline int tide_pool_check(struct tide_pool *pool)
{
	if (tide_unlikely(!pool))
		return tide_refuse("pool is NULL");
	return tide_unlikely(tide_forked(&pool->channel.guard)) ? -ECHILD : 0;
}

/* The same, for calls that wait for the pool's tasks and hooks, and so cannot be among them. */
static inline int tide_pool_check_outside(struct tide_pool *pool)
{
	int err = tide_pool_check(pool);

	return !err && tide_inside_pool(pool) ? -EDEADLK : err;
}

static inline bool tide_pool_is_running(struct tide_pool *pool)
{
	return atomic_load(&pool->state) == TIDE_RUNNING;
}

/* A task joins "ending" before it gives up its place, so in this order none is missed. */
static inline bool tide_pool_is_idle(struct tide_pool *pool)
{
	uint64_t exits = tide_gate_exits(&pool->channel.gate);

	return !atomic_load(&pool->ending) && exits == tide_gate_entries(&pool->channel.gate);
}

static inline void tide_count(_Atomic uint64_t *counter)
{
	atomic_fetch_add(counter, 1);
}

#endif
