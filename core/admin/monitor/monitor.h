/* SPDX-License-Identifier: MIT */
/* The admin's pools, and the thread that samples each, runs its tuner and judges its alarms. */
#ifndef TIDE_ADMIN_MONITOR_H
#define TIDE_ADMIN_MONITOR_H

#include "common/loop.h"
#include "config/registry.h"
#include "monitor/alarms.h"
#include "monitor/history.h"
#include "monitor/quota_changes.h"
#include "tuner/tuner.h"

/* The parts that serve one pool. Use each through its own functions, under the lock. */
struct tide_monitored_pool {
	struct tide_member member;
	struct tide_tuner tuner;
	struct tide_alarms alarms;
	struct tide_blame blame;
	struct tide_history history;
	struct tide_quota_changes quota_changes;
	/* Only monitor.c writes the rest. */
	struct tide_sample_pair checks;	  /* L */
	bool had_timing;		  /* I: timing was on before the pool was added */
	struct tide_monitored_pool *next; /* L: in the order of adding */
};

/* Only monitor.c touches the fields. */
struct tide_monitor {
	struct tide_admin_lock *lock;	   /* I */
	struct tide_registry *registry;	   /* I */
	struct tide_events *events;	   /* I */
	struct tide_loop loop;		   /* I */
	struct tide_monitored_pool *pools; /* L */
	int64_t checked_at;		   /* L */
};

/* These are called without the lock. */

int tide_monitor_start(struct tide_monitor *monitor, struct tide_admin_lock *lock,
		       struct tide_registry *registry, struct tide_events *events);

/* End the thread and let go of every pool, with no event. No other thread may still use them. */
void tide_monitor_stop(struct tide_monitor *monitor);

/* These need the lock. */

/* Turn on the timing of @pool, whose present config is @config, and put it in the registry. */
int tide_monitor_add(struct tide_monitor *monitor, struct tide_pool *pool,
		     const struct tide_config *config, struct tide_member **member);
int tide_monitor_remove(struct tide_monitor *monitor, struct tide_pool *pool);

/* Have the thread work out again when the next check is due. */
void tide_monitor_wake(struct tide_monitor *monitor);

/* These two return NULL if there is none. A name matches in any letter case. */
struct tide_monitored_pool *tide_monitor_first(const struct tide_monitor *monitor);
struct tide_monitored_pool *tide_monitor_find(const struct tide_monitor *monitor, const char *name);

#endif
