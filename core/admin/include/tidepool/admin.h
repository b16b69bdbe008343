/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_ADMIN_H
#define TIDEPOOL_ADMIN_H

#include <tidepool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tide_admin;

/**
 * enum tide_event_kind - what an event reports; later releases may add kinds
 * @TIDE_EVENT_ALARM: an alarm has started to fire, or still fires after a quiet period
 * @TIDE_EVENT_RECOVERY: an alarm that was reported has stopped firing
 * @TIDE_EVENT_CHANGE: a setting has changed
 * @TIDE_EVENT_FILE_ERROR: the watched file was not applied, or was with a warning
 * @TIDE_EVENT_WEBHOOK_ERROR: a webhook has started to fail
 * @TIDE_EVENT_DECISION: the tuner has chosen or advised a size, or has paused
 * @TIDE_EVENT_STORE_ERROR: the store could not be written, or a value in it was skipped or deleted
 * @TIDE_EVENT_THREAD_ERROR: a worker failed to start; at most one for a pool in each alarm.quiet
 */
enum tide_event_kind {
	TIDE_EVENT_ALARM,
	TIDE_EVENT_RECOVERY,
	TIDE_EVENT_CHANGE,
	TIDE_EVENT_FILE_ERROR,
	TIDE_EVENT_WEBHOOK_ERROR,
	TIDE_EVENT_DECISION,
	TIDE_EVENT_STORE_ERROR,
	TIDE_EVENT_THREAD_ERROR
};

/**
 * struct tide_event - something that an operator should know; valid during the callback only
 * @size: the size of this struct in the library's build
 * @kind: an enum tide_event_kind
 * @reserved: zero
 * @pool: the pool's name, or NULL if the event concerns no pool
 * @subject: the alarm's name, the setting's key, the decision's reason, the file's path,
 *	"webhook" or "thread"
 * @message: one line for a log
 * @json: the whole event, as in /events and for the webhook
 * @stats: the sample behind an alarm, a recovery, a decision or a failed start; otherwise NULL
 * @timing: the rest of that sample, or NULL
 */
struct tide_event {
	size_t size;
	uint32_t kind;
	uint32_t reserved;
	const char *pool;
	const char *subject;
	const char *message;
	const char *json;
	const struct tide_stats *stats;
	const struct tide_timing *timing;
};

typedef void tide_event_fn(void *context, const struct tide_event *event);

/**
 * tide_admin_create() - make an admin, which watches and changes the pools that are added to it
 * @admin: receives the admin, or NULL on failure
 *
 * It checks alarms on a thread of its own. Nothing listens until tide_admin_listen(). Any thread
 * may call an admin, and every call that fails leaves the reason in tide_last_error().
 *
 * Return: 0 on success.
 * * -EINVAL - @admin is NULL
 * * -ENOMEM - no memory, or no thread
 */
TIDE_API int tide_admin_create(struct tide_admin **admin);

/**
 * tide_admin_add() - put a pool under an admin, by its name, and turn its timing on
 * @admin: the admin
 * @pool: a pool whose name is 1 to 128 bytes of UTF-8, and neither "." nor ".."
 *
 * The pool gets [defaults], and any section or stored value that was waiting for its name. If it
 * refuses those of the watched file, that is a TIDE_EVENT_FILE_ERROR and no failure of this call.
 *
 * Return: 0 on success. After a failure the pool is untouched.
 * * -EEXIST - a pool of that name, in any letter case, is already here
 * * -EINVAL - an argument is NULL, the name is unfit, or the pool refuses what
 *   tide_admin_apply() has set for it
 * * -ENOMEM - no memory
 * * -ECHILD - the admin or the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_add(struct tide_admin *admin, struct tide_pool *pool);

/**
 * tide_admin_remove() - take a pool away from an admin, as is needed before destroying the pool
 * @admin: the admin
 * @pool: the pool
 *
 * On return the admin no longer touches the pool. Its alarms recover, and it keeps its settings,
 * except that timing goes off again if tide_admin_add() turned it on.
 *
 * Return: 0 on success.
 * * -ENOENT - the pool is not here
 * * -EINVAL - an argument is NULL
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_remove(struct tide_admin *admin, struct tide_pool *pool);

/**
 * tide_admin_apply() - change settings from text in the format of the config file, all or none
 * @admin: the admin
 * @ini_text: at most 1 MiB, naming only pools that have been added, unless unknown_pools is wait
 *
 * Keys that the text leaves out stay as they are. The values count as the program's own, to which
 * a key returns when it is removed from the watched file. After tide_admin_persist(), they rank
 * below those of the store and of that file, and come into force only where neither has the key.
 *
 * Return: 0 on success.
 * * -EINVAL - nothing has changed, and tide_last_error() names the line
 * * -ENOMEM - no memory
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_apply(struct tide_admin *admin, const char *ini_text);

/**
 * tide_admin_watch() - apply a config file now, and again whenever it changes
 * @admin: the admin
 * @ini_path: a regular file of at most 1 MiB, naming only pools that have been added, unless
 *	unknown_pools is wait
 *
 * The file may be rewritten, renamed over, or reached through a symlink that is swapped. A reload
 * applies only the keys that changed in the file. One that is refused changes nothing, and raises
 * a TIDE_EVENT_FILE_ERROR.
 *
 * Return: 0 on success, or the negative errno of opening or reading the file. After a failure
 * nothing has changed, and nothing is watched.
 * * -EINVAL - the file is refused, and tide_last_error() names the line
 * * -EALREADY - the admin already watches a file
 * * -ENOMEM - no memory, or no thread
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_watch(struct tide_admin *admin, const char *ini_path);

/**
 * tide_admin_limit() - bound what the watched file, HTTP and the tuner may set
 * @admin: the admin
 * @ini_text: the config file's sections and keys, each with a range as in "1..64", a list as in
 *	"reject, block", "fixed" for the program's own value, or "any"
 *
 * The program itself is not held to them. A key that no call has named is free, and a later call
 * replaces the limits of the keys that it names. A pool need not have been added yet. A value of
 * the file or of HTTP that is outside the new limits gives way to the one beneath it, with an event.
 *
 * Return: 0 on success.
 * * -EINVAL - nothing has changed, and tide_last_error() names the line
 * * -ENOMEM - no memory
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_limit(struct tide_admin *admin, const char *ini_text);

/**
 * tide_admin_persist() - keep changes made over HTTP in a file, and apply those that it has
 * @admin: the admin
 * @path: a file for this admin alone, which need not exist, in a folder that it may write to
 *
 * Stored values rank above the watched file's, and those above the program's, in whatever order
 * the calls are made. One that no longer fits is skipped, with a TIDE_EVENT_STORE_ERROR. A change
 * is on the disk before it is made and answered, and is refused if it cannot be written.
 *
 * Return: 0 on success, or the negative errno of reading the file or of reaching its folder. After
 * a failure nothing has changed, and the file is left as it is.
 * * -EINVAL - an argument is NULL, or it is the watched file, or tide_last_error() names a line
 * * -EALREADY - the admin already has a store
 * * -EBUSY - another program or admin has that file as its store
 * * -ENOMEM - no memory
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_persist(struct tide_admin *admin, const char *path);

/**
 * tide_admin_listen() - serve the page, the metrics and the JSON routes over HTTP
 * @admin: the admin
 * @address: such as "127.0.0.1:9180" or "[::1]:9180"; with port 0 the system chooses one
 * @token: 1 to 256 visible ASCII characters, which are copied; NULL to serve read-only
 *
 * A change needs the header "Authorization: Bearer TOKEN". On an address beyond loopback a read
 * needs it too, so @token cannot be NULL there.
 *
 * Return: 0 on success, or the negative errno of binding the address, such as -EADDRINUSE.
 * * -EINVAL - the address or the token is unfit
 * * -EALREADY - the admin already listens
 * * -ENOMEM - no memory, or no thread
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_listen(struct tide_admin *admin, const char *address, const char *token);

/**
 * tide_admin_port() - tell which port an admin listens on
 * @admin: the admin
 *
 * Return: the port, which is positive.
 * * -ENOTCONN - the admin does not listen
 * * -EINVAL - @admin is NULL
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_port(struct tide_admin *admin);

/**
 * tide_admin_on_event() - set the callback for alarms and changes
 * @admin: the admin
 * @fn: gets the events that happen from now on; NULL for none
 * @context: its first argument, which must stay valid until tide_admin_destroy() has returned
 *
 * Events arrive one at a time and in order, on a thread of the admin with no lock held. @fn may
 * call the pools and the admin, but not tide_admin_destroy(). A slow @fn delays nothing else; once
 * 1024 events are waiting for it, the oldest is dropped and counted in the metrics.
 *
 * Return: 0 on success.
 * * -EINVAL - @admin is NULL
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_on_event(struct tide_admin *admin, tide_event_fn *fn, void *context);

/**
 * tide_admin_metrics() - get the text of /metrics, for a program's own server
 * @admin: the admin
 * @text: receives a string to free(), or NULL on failure. Serve it with the content type
 *	"text/plain; version=0.0.4; charset=utf-8".
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL
 * * -ENOMEM - no memory
 * * -ECHILD - the admin was made before a fork(), and this is the child
 */
TIDE_API int tide_admin_metrics(struct tide_admin *admin, char **text);

/**
 * tide_admin_destroy() - stop listening and watching, let go of the pools, and free an admin
 * @admin: the admin, or NULL to do nothing
 *
 * The callback gets the events that are still waiting, and the webhooks have one second for theirs.
 * Every other call on the admin, except those of the callback, must have returned. In the child of
 * a fork() this does nothing.
 */
TIDE_API void tide_admin_destroy(struct tide_admin *admin);

#ifdef __cplusplus
}
#endif

#endif
