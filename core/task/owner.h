/* SPDX-License-Identifier: MIT */
/*
 * A pool, as its tasks, futures, groups and work items see it. These outlive their pool, so this
 * is allocated apart from it, and lasts until the last of them lets go.
 */
#ifndef TIDE_OWNER_H
#define TIDE_OWNER_H

#include <tidepool/base.h>

#include "base/fork.h"
#include "base/list.h"
#include "base/lock.h"
#include "sync/refs.h"

/* Someone who waits for the pool's tasks, and is to hear when it resumes or gets short of workers. */
struct tide_listener {
	struct tide_list link;
	void (*alert)(struct tide_listener *listener); /* called under the owner's lock */
};

#define TIDE_STOP_SHELVES 16

/* Some of the calls of tide_stop_listen() that a pool's tasks have made. */
struct tide_stop_shelf {
	TIDE_OWN_LINE struct tide_lock lock; /* protects the list */
	struct tide_list listeners;
};

/* Atomic, with no lock, unless it says otherwise. */
struct tide_owner {
	TIDE_OWN_LINE struct tide_fork_guard guard; /* constant */
	struct tide_pool *pool;	    /* constant; valid while a place or a reference is held */
	struct tide_runner *runner; /* likewise: the pool's */
	_Atomic int64_t spin; /* the setting, as tide_spin_on() gives it; under the pool's lock */
	_Atomic bool abandoning;
	_Atomic bool short_of_workers; /* a thread that it wants could not be created */
	_Atomic bool destroyed;

	TIDE_OWN_LINE struct tide_refs calls; /* keep the pool alive */
	_Atomic size_t holders;		      /* keep this struct alive */
	struct tide_lock lock;
	struct tide_list listeners;  /* under the lock */
	struct tide_list stop_hooks; /* likewise; see on_stop.c */

	struct tide_stop_shelf stop_shelves[TIDE_STOP_SHELVES];
};

/* With one holder, the pool. NULL for lack of memory. */
struct tide_owner *tide_owner_create(struct tide_pool *pool);

void tide_owner_hold(struct tide_owner *owner);
void tide_owner_release(struct tide_owner *owner);

/* Wait until no call is using the pool, and let none start. */
void tide_owner_disown(struct tide_owner *owner);

void tide_owner_listen(struct tide_owner *owner, struct tide_listener *listener);
void tide_owner_stop_listening(struct tide_owner *owner, struct tide_listener *listener);

/* After the change. A listener looks after it has joined, so it sees the one or gets the other. */
void tide_owner_alert(struct tide_owner *owner);

static inline bool tide_owner_is_short_of_workers(struct tide_owner *owner)
{
	return atomic_load(&owner->short_of_workers);
}

static inline void tide_owner_start_abandoning(struct tide_owner *owner)
{
	atomic_store(&owner->abandoning, true);
}

static inline bool tide_owner_is_abandoning(struct tide_owner *owner)
{
	return atomic_load(&owner->abandoning);
}

#endif
