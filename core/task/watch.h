/* SPDX-License-Identifier: MIT */
/*
 * How a wait hears that something which it depends on has changed. It has a watch on each such
 * thing, and looks only at those that have news, so its cost is that of the changes.
 */
#ifndef TIDE_WATCH_H
#define TIDE_WATCH_H

#include "base/list.h"
#include "base/lock.h"

/* The watches of one wait. */
struct tide_watcher {
	struct tide_lock lock;	      /* nests inside the lock of any watched thing */
	struct tide_list news, quiet; /* under the lock */
	_Atomic bool is_in_doubt;     /* no lock: it may have lost the reason for some watch */
	void (*alert)(struct tide_watcher *watcher); /* constant: called when news begins */
};

struct tide_watch {
	struct tide_list on_thing;    /* under the lock of what it watches */
	struct tide_list on_watcher;  /* under the watcher's lock */
	struct tide_watcher *watcher; /* constant */
	_Atomic bool has_news;	      /* written under the watcher's lock */
};

void tide_watcher_init(struct tide_watcher *watcher, void (*alert)(struct tide_watcher *watcher));

/* The watch whose news is the latest, which now counts as seen. NULL if none has any. */
struct tide_watch *tide_watcher_next(struct tide_watcher *watcher);

/* Any of its watches, or NULL. */
struct tide_watch *tide_watcher_any(struct tide_watcher *watcher);

/* Have tide_watcher_next() give this watch again. */
void tide_watch_revisit(struct tide_watch *watch);

/* The rest need the lock of the thing whose list @watches is. */

struct tide_watch *tide_watch_find(struct tide_list *watches, const struct tide_watcher *watcher);

/* It begins with news. */
void tide_watch_begin(struct tide_watch *watch, struct tide_list *watches,
		      struct tide_watcher *watcher);
void tide_watch_end(struct tide_watch *watch);

/* With @casts_doubt, the news is that a task which the thing held back has been dropped. */
void tide_watches_notify(struct tide_list *watches, bool casts_doubt);

#endif
