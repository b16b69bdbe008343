/* SPDX-License-Identifier: MIT */
/*
 * The file is read by its path a few times a second, which follows any rename or symlink and works
 * on every filesystem. A text counts once it has stopped changing and its writer has closed it. The
 * verdict on it depends on the pools and their settings, so it is judged again when those change.
 */
#include "config/reloader.h"

#include <stdlib.h>
#include <string.h>

#include "common/loop.h"
#include "config/apply.h"
#include "config/document.h"
#include "config/hooks.h"
#include "config/writers.h"

#define LOOKS_PER_BEAT 4

/* How many looks must find a text unchanged; more if a writer may have left it unfinished. */
#define STEADY 1
#define STEADY_IF_SUSPECT 8

struct tide_file {
	struct tide_reloader *reloader; /* I */
	char *path;			/* I: absolute, since the program may change directory */
	struct tide_loop loop;		/* I */
	struct tide_section *applied;	/* L: the last text that was; the registry refers to it */
	struct tide_section *pending;	/* L: the present text, if it parses and is not applied */
	char error[TIDE_MESSAGE_SIZE];	/* L: why the present text was refused, or "" */
	/* L: two warnings, each "" or: why the applied text would not start, and what it has lost */
	char warning[TIDE_MESSAGE_SIZE], loss[TIDE_MESSAGE_SIZE];
	/* Once the loop has started, only its thread touches the rest. */
	struct tide_writers writers;
	struct tide_contents last;
	unsigned int steady; /* looks since the text last changed */
	enum {
		UNREAD, /* nothing is known of the present text yet */
		BROKEN, /* it is refused, whatever the settings are */
		PARSED, /* it is the pending document, or else the applied one */
	} state;
	uint64_t judged_at; /* the registry's version when a parsed text was last judged */
};

static bool same_contents(const struct tide_contents *one, const struct tide_contents *other)
{
	return one->err == other->err && one->length == other->length &&
	       (!one->length || memcmp(one->text, other->text, one->length) == 0);
}

/* Sets *@lasting if the same text would fail again. */
static int parse(const struct tide_file *file, struct tide_section **document, bool *lasting)
{
	int err = file->last.err;

	*document = NULL;
	if (!err)
		err = tide_document_parse(document, file->last.text, file->last.length,
					  TIDE_FILE_TEXT);
	*lasting = err && err != -ENOMEM;
	return err ? err : tide_document_find_secrets(*document, file->path);
}

static json_t *file_json(const struct tide_file *file)
{
	return json_pack("{so so so sb}", "path", tide_json_line(file->path), "error",
			 tide_json_line_or_null(file->error), "warning",
			 tide_json_line_or_null(*file->warning ? file->warning : file->loss),
			 "starts", !*file->error && !*file->warning);
}

/* Keep tide_last_error() in @kept and report it, unless that is what the operator was told last. */
static void tell(struct tide_file *file, char kept[TIDE_MESSAGE_SIZE], const char *verdict)
{
	char message[TIDE_MESSAGE_SIZE];
	struct tide_report report = {
		.kind = TIDE_EVENT_FILE_ERROR,
		.subject = file->path,
		.message = message,
	};

	if (strcmp(kept, tide_last_error()) == 0)
		return;
	snprintf(kept, TIDE_MESSAGE_SIZE, "%s", tide_last_error());
	snprintf(message, sizeof(message), "%.160s %.44s: %.300s", file->path, verdict, kept);
	report.details = file_json(file);
	tide_events_post(file->reloader->events, &report);
}

static void complain(struct tide_file *file)
{
	file->warning[0] = '\0';
	tell(file, file->error, "was not applied");
}

/* Apply the pending document, or else the applied one again. */
static int adopt(struct tide_file *file)
{
	struct tide_registry *registry = file->reloader->registry;
	bool loses = file->pending && tide_file_loses_sections(registry, file->pending);
	char loss[TIDE_MESSAGE_SIZE];
	int err;

	snprintf(loss, sizeof(loss), "%s", tide_last_error());
	err = tide_apply_file(registry, file->pending ? file->pending : file->applied);
	if (err)
		return err;
	if (file->pending) {
		tide_document_free(file->applied);
		file->applied = file->pending;
		file->pending = NULL;
		file->loss[0] = '\0';
	}
	file->error[0] = '\0';
	if (loses) {
		tide_explain("%s", loss);
		tell(file, file->loss, "is applied, with a warning");
	}
	return 0;
}

static int follow_adoption(struct tide_file *file)
{
	struct tide_registry *registry = file->reloader->registry;
	int err = tide_hooks_update(registry, TIDE_BY_FILE);

	if (tide_file_check_alone(registry))
		tell(file, file->warning, "is applied, but will not start by itself");
	else
		file->warning[0] = '\0';
	return err;
}

static void judge(struct tide_file *file)
{
	int err = adopt(file);

	if (err)
		complain(file);
	else
		err = follow_adoption(file);
	if (err != -ENOMEM)
		file->judged_at = tide_registry_version(file->reloader->registry);
}

/* An unfinished text is likely to be empty, to stop within a line, or to lack keys. */
static bool is_suspect(struct tide_file *file, const struct tide_section *document)
{
	return !document || file->last.text[file->last.length - 1] != '\n' ||
	       !tide_writers_are_seen(&file->writers) ||
	       tide_file_would_unset(file->reloader->registry, document);
}

/* Parse a text that has been steady for a look, and make it the pending one if it counts. */
static void take_text(struct tide_file *file, bool being_written)
{
	struct tide_reloader *reloader = file->reloader;
	struct tide_section *document = NULL;
	bool lasting = false, counts;
	int err = being_written ? tide_fail(-EBUSY, "its writer has not closed it")
				: parse(file, &document, &lasting);

	pthread_mutex_lock(&reloader->lock->mutex);
	if (!err && !document && file->applied) {
		err = tide_fail(-EINVAL, "it is empty; to remove every key, keep a heading");
		lasting = true;
	}
	counts = !reloader->lock->closing &&
		 (file->steady >= STEADY_IF_SUSPECT || !is_suspect(file, document));
	if (counts && err) {
		complain(file);
		file->state = lasting ? BROKEN : UNREAD;
	} else if (counts) {
		tide_document_free(file->pending);
		file->pending = document;
		document = NULL;
		file->state = PARSED;
		file->judged_at = UINT64_MAX;
	}
	pthread_mutex_unlock(&reloader->lock->mutex);
	tide_document_free(document);
}

static void read_again(struct tide_file *file)
{
	/* Ask before reading, or half a text would pass if its writer closed it just after. */
	bool being_written = tide_writers_busy(&file->writers, file->path);
	struct tide_contents contents = tide_file_read(file->path, file->path);

	if (!same_contents(&contents, &file->last)) {
		file->steady = 0;
		file->state = UNREAD;
	} else if (file->steady < STEADY_IF_SUSPECT) {
		file->steady++;
	}
	free(file->last.text);
	file->last = contents;
	if (file->state == UNREAD && file->steady >= STEADY)
		take_text(file, being_written);
}

static int64_t look(struct tide_file *file)
{
	struct tide_reloader *reloader = file->reloader;
	bool judges, saves;
	int64_t beat;

	read_again(file);
	pthread_mutex_lock(&reloader->lock->mutex);
	judges = !reloader->lock->closing && file->state == PARSED &&
		 file->judged_at != tide_registry_version(reloader->registry);
	if (judges)
		judge(file);
	saves = judges || tide_store_is_failing(reloader->store);
	beat = tide_registry_beat(reloader->registry);
	pthread_mutex_unlock(&reloader->lock->mutex);
	if (saves)
		tide_store_save(reloader->store);
	return beat / LOOKS_PER_BEAT;
}

/* The thread starts before the file is applied, so it must not look if that then failed. */
static int64_t look_if_watched(void *arg)
{
	struct tide_file *file = arg;
	struct tide_reloader *reloader = file->reloader;
	bool watched;

	pthread_mutex_lock(&reloader->lock->mutex);
	watched = reloader->file == file;
	pthread_mutex_unlock(&reloader->lock->mutex);
	return watched ? look(file) : TIDE_FOREVER;
}

static void free_file(struct tide_file *file)
{
	tide_writers_close(&file->writers);
	tide_document_free(file->pending);
	tide_document_free(file->applied);
	free(file->last.text);
	free(file->path);
	free(file);
}

int tide_file_open(struct tide_file **file, const char *path)
{
	struct tide_file *fresh = calloc(1, sizeof(*fresh));
	bool lasting;
	int err;

	if (!fresh)
		return tide_no_memory();
	fresh->loop = (struct tide_loop){ .step = look_if_watched, .arg = fresh, .fd = -1 };
	fresh->state = PARSED;
	fresh->judged_at = UINT64_MAX;
	tide_writers_init(&fresh->writers);
	err = tide_path_resolve(&fresh->path, path, NULL);
	if (!err) {
		/* This sets the inotify watches, so that no write after the read is missed. */
		tide_writers_busy(&fresh->writers, fresh->path);
		fresh->last = tide_file_read(fresh->path, fresh->path);
		err = parse(fresh, &fresh->pending, &lasting);
	}
	if (err)
		free_file(fresh);
	else
		*file = fresh;
	return err;
}

void tide_file_close(struct tide_file *file)
{
	tide_loop_stop(&file->loop);
	free_file(file);
}

void tide_reloader_init(struct tide_reloader *reloader, struct tide_admin_lock *lock,
			struct tide_registry *registry, struct tide_store *store,
			struct tide_events *events)
{
	*reloader = (struct tide_reloader){ lock, registry, store, events, NULL };
}

int tide_reloader_watch(struct tide_reloader *reloader, struct tide_file *file)
{
	int err;

	if (reloader->file)
		return tide_fail(-EALREADY, "the admin already watches %s", reloader->file->path);
	file->reloader = reloader;
	/* The thread comes first, because applying the file must be the last step that can fail. */
	err = tide_loop_start(&file->loop, "tide-file");
	if (!err)
		err = adopt(file);
	if (err)
		return err;
	reloader->file = file;
	follow_adoption(file); /* the first look does it again, should memory be short now */
	return 0;
}

int tide_reloader_welcome(struct tide_reloader *reloader, struct tide_member *member)
{
	struct tide_file *file = reloader->file;
	struct tide_section *section;
	bool refused;
	int err = tide_registry_welcome(reloader->registry, member, &refused);

	if (err || !file)
		return err;
	section = tide_document_find(file->pending, TIDE_POOL_SECTION, member->name);
	if (section)
		section->had_pool = true;
	if (refused)
		complain(file);
	return 0;
}

const char *tide_reloader_path(const struct tide_reloader *reloader)
{
	return reloader->file ? reloader->file->path : NULL;
}

enum tide_file_state tide_reloader_state(const struct tide_reloader *reloader)
{
	if (!reloader->file)
		return TIDE_FILE_NONE;
	if (reloader->file->error[0])
		return TIDE_FILE_REFUSED;
	return reloader->file->warning[0] ? TIDE_FILE_LEANS : TIDE_FILE_APPLIED;
}

json_t *tide_reloader_json(const struct tide_reloader *reloader)
{
	return reloader->file ? file_json(reloader->file) : json_null();
}

void tide_reloader_stop(struct tide_reloader *reloader)
{
	if (reloader->file)
		tide_loop_stop(&reloader->file->loop);
}

void tide_reloader_free(struct tide_reloader *reloader)
{
	if (reloader->file)
		free_file(reloader->file);
}
