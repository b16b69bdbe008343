/* SPDX-License-Identifier: MIT */
/* An admin's life, its pools, and the regular check of them. */
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "config/change.h"
#include "config/file.h"
#include "http/server.h"

static int check_origin(struct tide_pool *pool, struct tide_config *config)
{
	int err = tide_pool_get_config(pool, config);

	return err == -ECHILD ? tide_fail(err, "it was made before a fork(), in the parent") : err;
}

int tide_admin_enter(struct tide_admin *admin)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	int err;

	if (!admin)
		return tide_fail(-EINVAL, "admin is NULL");
	err = check_origin(admin->events.callback.thread, &config);
	if (!err)
		pthread_mutex_lock(&admin->lock);
	return err;
}

struct tide_member *tide_member_find(struct tide_admin *admin, const char *name)
{
	struct tide_member *member = &admin->self;

	while (member && !tide_same_word(member->name, name))
		member = member->next;
	return member;
}

static void check_member(struct tide_admin *admin, struct tide_member *member)
{
	tide_member_sync(admin, member);
	member->previous = member->latest;
	tide_sample_take(&member->latest, member->pool, &member->settings);
	tide_tuner_check(admin, member);
	tide_alarms_check(admin, member);
}

static int64_t check_when_due(void *arg)
{
	struct tide_admin *admin = arg;
	struct tide_member *member;
	int64_t now, interval, timeout;

	pthread_mutex_lock(&admin->lock);
	now = tide_uptime();
	interval = admin->self.settings.of[TIDE_KEY_INTERVAL];
	if (!admin->closing && now - admin->checked_at >= interval) {
		for_each_member(member, admin)
			check_member(admin, member);
		admin->checked_at = now;
	}
	timeout = admin->closing ? TIDE_FOREVER : admin->checked_at + interval - now;
	pthread_mutex_unlock(&admin->lock);
	return timeout;
}

int tide_admin_create(struct tide_admin **admin)
{
	struct tide_admin *fresh;
	int err;

	if (!admin)
		return tide_fail(-EINVAL, "admin is NULL");
	*admin = NULL;
	fresh = calloc(1, sizeof(*fresh));
	if (!fresh || curl_global_init(CURL_GLOBAL_DEFAULT)) {
		free(fresh);
		return tide_no_memory();
	}
	pthread_mutex_init(&fresh->lock, NULL);
	tide_values_preset(&fresh->self.settings);
	fresh->self.own = fresh->self.settings;
	fresh->checker = (struct tide_loop){ .step = check_when_due, .arg = fresh, .fd = -1 };

	err = tide_events_open(&fresh->events);
	if (err)
		goto free_admin;
	err = tide_loop_start(&fresh->checker, "tide-admin");
	if (err)
		goto close_events;
	*admin = fresh;
	return 0;

close_events:
	tide_events_close(&fresh->events);
free_admin:
	curl_global_cleanup();
	free(fresh);
	return err;
}

static void set_timing(struct tide_pool *pool, bool on)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.timing = on;
	tide_pool_configure(pool, &config, TIDE_SET_TIMING);
}

/* A browser rewrites "." and ".." in a URL, however they are encoded. */
static int check_name(const char *name)
{
	json_t *string;

	if (!*name || strlen(name) > TIDE_NAME_MAX)
		return tide_fail(-EINVAL, "a pool's name must have 1 to %d bytes", TIDE_NAME_MAX);
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return tide_fail(-EINVAL, "a pool named \"%s\" would have no URL", name);
	string = json_string(name);
	if (!string)
		return tide_fail(-EINVAL, "a pool's name must be UTF-8");
	json_decref(string);
	return 0;
}

/* The link that points to the pool's member, or else the NULL at the end of the list. */
static struct tide_member **link_to(struct tide_admin *admin, const struct tide_pool *pool)
{
	struct tide_member **link = &admin->self.next;

	while (*link && (*link)->pool != pool)
		link = &(*link)->next;
	return link;
}

static int enrol(struct tide_admin *admin, struct tide_pool *pool, struct tide_config *config)
{
	struct tide_member *member = tide_member_find(admin, config->name);

	if (member)
		return tide_fail(-EEXIST, "there is already a pool \"%s\"", member->name);
	member = calloc(1, sizeof(*member));
	if (!member)
		return tide_no_memory();
	member->pool = pool;
	snprintf(member->name, sizeof(member->name), "%s", config->name);
	member->had_timing = config->timing;
	config->timing = true;
	set_timing(pool, true);
	tide_values_preset(&member->settings);
	tide_values_from_config(&member->settings, config);
	member->own = member->settings;
	tide_tuner_init(member);
	tide_sample_take(&member->latest, pool, &member->settings);
	member->previous = member->latest;
	*link_to(admin, pool) = member;
	if (admin->file)
		tide_file_welcome(admin, member);
	return 0;
}

int tide_admin_add(struct tide_admin *admin, struct tide_pool *pool)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	int err = pool ? check_origin(pool, &config) : tide_fail(-EINVAL, "pool is NULL");

	if (!err)
		err = check_name(config.name);
	if (!err)
		err = tide_admin_enter(admin);
	if (err)
		return err;
	err = enrol(admin, pool, &config);
	pthread_mutex_unlock(&admin->lock);
	return err;
}

static void dismiss(struct tide_member **link)
{
	struct tide_member *member = *link;

	*link = member->next;
	if (!member->had_timing)
		set_timing(member->pool, false);
	tide_alarms_free(member);
	free(member);
}

int tide_admin_remove(struct tide_admin *admin, struct tide_pool *pool)
{
	int err = pool ? tide_admin_enter(admin) : tide_fail(-EINVAL, "pool is NULL");
	struct tide_member **link;

	if (err)
		return err;
	link = link_to(admin, pool);
	if (*link) {
		tide_alarms_end(admin, *link);
		dismiss(link);
	} else {
		err = tide_fail(-ENOENT, "the pool has not been added");
	}
	pthread_mutex_unlock(&admin->lock);
	return err;
}

void tide_admin_destroy(struct tide_admin *admin)
{
	if (!admin || tide_admin_enter(admin))
		return;
	admin->closing = true;
	pthread_mutex_unlock(&admin->lock);
	/* First, since the callback may still call the admin, even to listen or to watch. */
	tide_events_flush(&admin->events);
	tide_server_stop(admin->server);
	tide_file_stop(admin->file);
	tide_loop_stop(&admin->checker);

	while (admin->self.next)
		dismiss(&admin->self.next);
	tide_file_free(admin->file);
	tide_events_close(&admin->events);
	pthread_mutex_destroy(&admin->lock);
	curl_global_cleanup();
	free(admin);
}
