/* SPDX-License-Identifier: MIT */
/* The public functions. Each checks its arguments and calls the parts, which are joined here. */
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <tidepool/admin.h>

#include "common/lock.h"
#include "config/apply.h"
#include "config/document.h"
#include "config/hooks.h"
#include "config/reloader.h"
#include "events/events.h"
#include "http/server.h"
#include "monitor/metrics.h"
#include "monitor/monitor.h"

/* Each part says what protects its own fields. */
struct tide_admin {
	struct tide_admin_lock lock;
	struct tide_events events;
	struct tide_registry registry;
	struct tide_store store;
	struct tide_reloader reloader;
	struct tide_monitor monitor;
	struct tide_server *server; /* L: NULL until it listens, and then constant */
};

static int refuse_in_child(void)
{
	return tide_fail(-ECHILD, "it was made before a fork(), in the parent");
}

/* In the child of a fork(), the lock may be held by a thread that is not there. */
static int check_admin(const struct tide_admin *admin)
{
	if (!admin)
		return tide_fail(-EINVAL, "admin is NULL");
	return tide_events_are_inherited(&admin->events) ? refuse_in_child() : 0;
}

/* On success, the caller holds the lock. */
static int enter(struct tide_admin *admin)
{
	int err = check_admin(admin);

	if (!err)
		pthread_mutex_lock(&admin->lock.mutex);
	return err;
}

static void leave(struct tide_admin *admin)
{
	pthread_mutex_unlock(&admin->lock.mutex);
}

/* A call that succeeds leaves tide_last_error() alone, whatever it has tried on the way. */
struct last_error {
	char text[TIDE_MESSAGE_SIZE];
};

static struct last_error save_last_error(void)
{
	struct last_error saved;

	snprintf(saved.text, sizeof(saved.text), "%s", tide_last_error());
	return saved;
}

static int finish(const struct last_error *saved, int err)
{
	if (!err)
		tide_set_last_error(saved->text);
	return err;
}

static int64_t request_timeout(const struct tide_admin *admin)
{
	return tide_registry_admin_settings(&admin->registry)->of[TIDE_KEY_REQUEST_TIMEOUT];
}

static void set_webhook_times(struct tide_admin *admin)
{
	const struct tide_values *settings = tide_registry_admin_settings(&admin->registry);

	tide_notifier_set_times(&admin->events.notifier, settings->of[TIDE_KEY_WEBHOOK_TIMEOUT],
				tide_registry_beat(&admin->registry));
}

/* Pass a change under [admin] on to the parts that it concerns. */
static void follow_change(void *context, const struct tide_change *change, uint64_t changed)
{
	struct tide_admin *admin = context;

	(void)change;
	if (changed & TIDE_KEY_BIT(TIDE_KEY_INTERVAL))
		tide_monitor_wake(&admin->monitor);
	if ((changed & TIDE_KEY_BIT(TIDE_KEY_REQUEST_TIMEOUT)) && admin->server)
		tide_server_set_timeout(admin->server, request_timeout(admin));
	if (changed & (TIDE_KEY_BIT(TIDE_KEY_INTERVAL) | TIDE_KEY_BIT(TIDE_KEY_WEBHOOK_TIMEOUT)))
		set_webhook_times(admin);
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
	pthread_mutex_init(&fresh->lock.mutex, NULL);
	err = tide_events_open(&fresh->events, &fresh->lock);
	if (err)
		goto free_admin;
	tide_registry_init(
		&fresh->registry, &fresh->events,
		(struct tide_member_observer){ .applied = follow_change, .context = fresh });
	set_webhook_times(fresh);
	tide_store_init(&fresh->store, &fresh->lock, &fresh->registry);
	tide_reloader_init(&fresh->reloader, &fresh->lock, &fresh->registry, &fresh->store,
			   &fresh->events);
	err = tide_monitor_start(&fresh->monitor, &fresh->lock, &fresh->registry, &fresh->events);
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

/* A name goes into JSON and into URLs, where a browser rewrites "." and ".." even if encoded. */
static int check_name(const char *name)
{
	if (!*name || strlen(name) > TIDE_NAME_MAX)
		return tide_fail(-EINVAL, "a pool's name must have 1 to %d bytes", TIDE_NAME_MAX);
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return tide_fail(-EINVAL, "a pool named \"%s\" would have no URL", name);
	return tide_is_utf8(name) ? 0 : tide_fail(-EINVAL, "a pool's name must be UTF-8");
}

int tide_admin_add(struct tide_admin *admin, struct tide_pool *pool)
{
	struct last_error saved = save_last_error();
	struct tide_config config = TIDE_CONFIG_INIT;
	int err = pool ? tide_pool_get_config(pool, &config) : tide_fail(-EINVAL, "pool is NULL");
	struct tide_member *member;

	if (err == -ECHILD)
		return refuse_in_child();
	if (!err)
		err = check_name(config.name);
	if (!err)
		err = enter(admin);
	if (err)
		return err;
	err = tide_monitor_add(&admin->monitor, pool, &config, &member);
	if (!err && (err = tide_reloader_welcome(&admin->reloader, member)))
		tide_monitor_remove(&admin->monitor, pool);
	leave(admin);
	return finish(&saved, err);
}

int tide_admin_remove(struct tide_admin *admin, struct tide_pool *pool)
{
	int err = pool ? enter(admin) : tide_fail(-EINVAL, "pool is NULL");

	if (err)
		return err;
	err = tide_monitor_remove(&admin->monitor, pool);
	leave(admin);
	return err;
}

static size_t length_of(const char *ini_text)
{
	return strnlen(ini_text, TIDE_FILE_MAX + 1);
}

int tide_admin_apply(struct tide_admin *admin, const char *ini_text)
{
	struct last_error saved = save_last_error();
	struct tide_section *document;
	bool deleted = false;
	int err;

	if (!ini_text)
		return tide_fail(-EINVAL, "ini_text is NULL");
	err = tide_document_parse(&document, ini_text, length_of(ini_text), TIDE_PROGRAM_TEXT);
	if (!err)
		err = tide_document_find_secrets(document, NULL);
	if (!err)
		err = enter(admin);
	if (!err) {
		size_t stored = tide_registry_count_stored(&admin->registry);

		err = tide_apply_program(&admin->registry, &document);
		deleted = tide_registry_count_stored(&admin->registry) < stored;
		leave(admin);
	}
	/* It has ended a tuner's pause. No other text needs to wait for the disk. */
	if (deleted)
		tide_store_save(&admin->store);
	tide_document_free(document);
	return finish(&saved, err);
}

int tide_admin_limit(struct tide_admin *admin, const char *ini_text)
{
	struct last_error saved = save_last_error();
	struct tide_section *limits;
	int err;

	if (!ini_text)
		return tide_fail(-EINVAL, "ini_text is NULL");
	err = tide_document_parse(&limits, ini_text, length_of(ini_text), TIDE_LIMITS_TEXT);
	if (!err)
		err = enter(admin);
	if (err) {
		tide_document_free(limits);
		return err;
	}
	tide_registry_limit(&admin->registry, limits);
	err = tide_hooks_update(&admin->registry, TIDE_BY_PROGRAM);
	leave(admin);
	return finish(&saved, err);
}

/* The store is rewritten, so it must not be the file that people edit. */
static int check_apart(struct tide_admin *admin, const char *path, bool to_watch)
{
	int err = enter(admin);
	const char *other;

	if (err)
		return err;
	other = to_watch ? tide_store_path(&admin->store) : tide_reloader_path(&admin->reloader);
	leave(admin);
	if (other && tide_same_file(path, other))
		return tide_fail(-EINVAL, "%s cannot be both the watched file and the store", path);
	return 0;
}

int tide_admin_persist(struct tide_admin *admin, const char *path)
{
	struct last_error saved = save_last_error();
	int err = path && *path ? check_apart(admin, path, false)
				: tide_fail(-EINVAL, "path is NULL or empty");

	return finish(&saved, err ? err : tide_store_open(&admin->store, path));
}

int tide_admin_watch(struct tide_admin *admin, const char *ini_path)
{
	struct last_error saved = save_last_error();
	struct tide_file *file;
	int err = ini_path ? check_apart(admin, ini_path, true)
			   : tide_fail(-EINVAL, "ini_path is NULL");

	if (!err)
		err = tide_file_open(&file, ini_path);
	if (err)
		return err;
	err = enter(admin);
	if (!err) {
		err = tide_reloader_watch(&admin->reloader, file);
		leave(admin);
	}
	if (err)
		tide_file_close(file);
	return finish(&saved, err);
}

static int enter_unless_listening(struct tide_admin *admin)
{
	int err = enter(admin);

	if (err || !admin->server)
		return err;
	leave(admin);
	return tide_fail(-EALREADY, "the admin already listens");
}

int tide_admin_listen(struct tide_admin *admin, const char *address, const char *token)
{
	int err = enter_unless_listening(admin);
	struct tide_route_context routes;
	struct tide_server *server;
	int64_t timeout;

	if (err)
		return err;
	routes = (struct tide_route_context){
		.lock = &admin->lock,
		.events = &admin->events,
		.registry = &admin->registry,
		.store = &admin->store,
		.reloader = &admin->reloader,
		.monitor = &admin->monitor,
	};
	timeout = request_timeout(admin);
	leave(admin);
	err = tide_server_start(&server, address, token, &routes, timeout);
	if (err)
		return err;

	/* While the lock was free, another thread may have listened or changed the timeout. */
	err = enter_unless_listening(admin);
	if (err) {
		tide_server_stop(server);
		return err;
	}
	admin->server = server;
	tide_server_set_timeout(server, request_timeout(admin));
	leave(admin);
	return 0;
}

int tide_admin_port(struct tide_admin *admin)
{
	int result = enter(admin);

	if (result)
		return result;
	result = admin->server ? tide_server_port(admin->server)
			       : tide_fail(-ENOTCONN, "nothing listens");
	leave(admin);
	return result;
}

int tide_admin_on_event(struct tide_admin *admin, tide_event_fn *fn, void *context)
{
	int err = enter(admin);

	if (err)
		return err;
	tide_events_set_callback(&admin->events, fn, context);
	leave(admin);
	return 0;
}

int tide_admin_metrics(struct tide_admin *admin, char **text)
{
	int err;

	if (!text)
		return tide_fail(-EINVAL, "text is NULL");
	*text = NULL;
	err = check_admin(admin);
	if (err)
		return err;
	return tide_metrics_write(&admin->lock, &admin->monitor, &admin->reloader, &admin->store,
				  &admin->events, text);
}

void tide_admin_destroy(struct tide_admin *admin)
{
	if (!admin || enter(admin))
		return;
	admin->lock.closing = true;
	leave(admin);
	/* First, since the callback may still call the admin, even to listen or to watch. */
	tide_events_flush(&admin->events);
	tide_server_stop(admin->server);
	tide_reloader_stop(&admin->reloader);
	tide_monitor_stop(&admin->monitor);

	tide_reloader_free(&admin->reloader);
	tide_store_free(&admin->store);
	tide_registry_free(&admin->registry);
	tide_events_close(&admin->events);
	pthread_mutex_destroy(&admin->lock.mutex);
	curl_global_cleanup();
	free(admin);
}
