/* SPDX-License-Identifier: MIT */
/* What an admin holds. */
#ifndef TIDE_ADMIN_STATE_H
#define TIDE_ADMIN_STATE_H

/*
 * Who may touch what:
 *
 *   I  set before any other thread can see it, and then constant
 *   L  admin->lock, which is taken before a pool's own and is never held across I/O or the
 *      callback. No submit or task ever takes it, so nothing here can hold up a pool.
 *   A  atomic
 *
 * Functions that take a member, or that post an event, need the lock.
 */
#include <pthread.h>
#include <tidepool/admin.h>

#include "common/loop.h"
#include "config/document.h"
#include "events/events.h"
#include "monitor/alarms.h"
#include "tuner/tuner.h"

/* L: a pool under the admin. The admin's own settings are in one too, with no pool or name. */
struct tide_member {
	struct tide_member *next;
	struct tide_pool *pool;
	char name[TIDE_NAME_MAX + 1];
	bool had_timing;
	struct tide_values settings;	     /* in force */
	struct tide_values own;		     /* as the program last set them */
	struct tide_values filed;	     /* as the watched file last set them */
	struct tide_sample previous, latest; /* of the last two checks */
	struct tide_alarm alarms[TIDE_ALARMS];
	struct tide_tuner tuner;
};

struct tide_admin {
	pthread_mutex_t lock;
	struct tide_member self; /* L: the pools follow it, in the order of adding */
	struct tide_events events;
	struct tide_loop checker;   /* I */
	int64_t checked_at;	    /* L */
	struct tide_file *file;	    /* L: NULL unless watching */
	struct tide_server *server; /* L: NULL unless listening */
	bool closing; /* L: events may no longer arrive, so only the callback makes changes */
};

#define for_each_member(member, admin) \
	for ((member) = (admin)->self.next; (member); (member) = (member)->next)

/* Take the lock for a public call, unless @admin is NULL or belongs to a parent process. */
int tide_admin_enter(struct tide_admin *admin);

/* The name "" finds the admin's own. */
struct tide_member *tide_member_find(struct tide_admin *admin, const char *name);

#endif
