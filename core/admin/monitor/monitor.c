/* SPDX-License-Identifier: MIT */
#include "monitor/monitor.h"

#include <stdlib.h>

static void check_pool(struct tide_monitored_pool *monitored, int64_t interval)
{
	tide_member_sync(&monitored->member);
	monitored->checks.previous = monitored->checks.latest;
	tide_member_sample(&monitored->member, &monitored->checks.latest);
	tide_quota_changes_check(&monitored->quota_changes, &monitored->member,
				 &monitored->checks.latest);
	tide_tuner_check(&monitored->tuner, interval);
	tide_alarms_check(&monitored->alarms);
	tide_blame_check(&monitored->blame, monitored->member.pool,
			 monitored->checks.latest.timing.longest_running != 0,
			 tide_history_slowest(&monitored->history));
	tide_history_add(&monitored->history, &monitored->checks, &monitored->member.settings,
			 interval, tide_alarms_firing(&monitored->alarms));
}

static int64_t check_when_due(void *arg)
{
	struct tide_monitor *monitor = arg;
	struct tide_admin_lock *lock = monitor->lock;
	int64_t now, interval, timeout;

	pthread_mutex_lock(&lock->mutex);
	now = tide_uptime();
	interval = tide_registry_admin_settings(monitor->registry)->of[TIDE_KEY_INTERVAL];
	if (!lock->closing && now - monitor->checked_at >= interval) {
		for (struct tide_monitored_pool *each = monitor->pools; each; each = each->next)
			check_pool(each, interval);
		monitor->checked_at = now;
	}
	timeout = lock->closing ? TIDE_FOREVER : monitor->checked_at + interval - now;
	pthread_mutex_unlock(&lock->mutex);
	return timeout;
}

int tide_monitor_start(struct tide_monitor *monitor, struct tide_admin_lock *lock,
		       struct tide_registry *registry, struct tide_events *events)
{
	*monitor = (struct tide_monitor){
		.lock = lock,
		.registry = registry,
		.events = events,
		.loop = { .step = check_when_due, .arg = monitor, .fd = -1 },
	};
	return tide_loop_start(&monitor->loop, "tide-admin");
}

void tide_monitor_wake(struct tide_monitor *monitor)
{
	tide_loop_wake(&monitor->loop);
}

struct tide_monitored_pool *tide_monitor_first(const struct tide_monitor *monitor)
{
	return monitor->pools;
}

struct tide_monitored_pool *tide_monitor_find(const struct tide_monitor *monitor, const char *name)
{
	struct tide_monitored_pool *monitored = monitor->pools;

	while (monitored && !tide_same_word(monitored->member.name, name))
		monitored = monitored->next;
	return monitored;
}

/* The link that points to the entry for @pool, or else the NULL at the end of the list. */
static struct tide_monitored_pool **link_to(struct tide_monitor *monitor,
					    const struct tide_pool *pool)
{
	struct tide_monitored_pool **link = &monitor->pools;

	while (*link && (*link)->member.pool != pool)
		link = &(*link)->next;
	return link;
}

static void set_timing(struct tide_pool *pool, bool on)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.timing = on;
	tide_pool_configure(pool, &config, TIDE_SET_TIMING);
}

int tide_monitor_add(struct tide_monitor *monitor, struct tide_pool *pool,
		     const struct tide_config *config, struct tide_member **member)
{
	struct tide_monitored_pool *twin = tide_monitor_find(monitor, config->name), *fresh;
	struct tide_config timed = *config;

	if (twin)
		return tide_fail(-EEXIST, "there is already a pool \"%s\"", twin->member.name);
	fresh = calloc(1, sizeof(*fresh));
	if (!fresh)
		return tide_no_memory();
	fresh->had_timing = config->timing;
	timed.timing = true;
	set_timing(pool, true);

	tide_member_init(&fresh->member, pool, &timed, monitor->events,
			 tide_tuner_observer(&fresh->tuner));
	tide_tuner_init(&fresh->tuner, &fresh->member, monitor->events, &fresh->checks.latest);
	tide_alarms_init(&fresh->alarms, &fresh->member, &fresh->checks, &fresh->tuner,
			 monitor->events);
	tide_member_sample(&fresh->member, &fresh->checks.latest);
	fresh->checks.previous = fresh->checks.latest;
	tide_quota_changes_check(&fresh->quota_changes, &fresh->member, &fresh->checks.latest);
	tide_blame_init(&fresh->blame, pool);
	tide_history_init(&fresh->history, &fresh->checks.latest);

	*link_to(monitor, pool) = fresh;
	tide_registry_add(monitor->registry, &fresh->member);
	*member = &fresh->member;
	return 0;
}

static void release(struct tide_monitor *monitor, struct tide_monitored_pool **link)
{
	struct tide_monitored_pool *monitored = *link;

	*link = monitored->next;
	tide_registry_remove(monitor->registry, &monitored->member);
	tide_journal_forget(&monitor->events->journal, monitored->member.name);
	if (!monitored->had_timing)
		set_timing(monitored->member.pool, false);
	tide_alarms_free(&monitored->alarms);
	free(monitored);
}

int tide_monitor_remove(struct tide_monitor *monitor, struct tide_pool *pool)
{
	struct tide_monitored_pool **link = link_to(monitor, pool);

	if (!*link)
		return tide_fail(-ENOENT, "the pool has not been added");
	tide_alarms_end(&(*link)->alarms);
	release(monitor, link);
	return 0;
}

void tide_monitor_stop(struct tide_monitor *monitor)
{
	tide_loop_stop(&monitor->loop);
	while (monitor->pools)
		release(monitor, &monitor->pools);
}
