/* SPDX-License-Identifier: MIT */
/*
 * The file is read by its path a few times a second, which follows any rename or symlink and works
 * on every filesystem. A text counts once it has stopped changing and its writer has closed it.
 */
#include "config/reloader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/loop.h"
#include "config/writers.h"

#define LOOKS_PER_INTERVAL 4

/* How many looks must find a text unchanged; more if a writer may have left it unfinished. */
#define STEADY 1
#define STEADY_IF_SUSPECT 8

struct reading {
	int err;
	char *text;
	size_t length;
	bool ends_a_line;
};

struct tide_file {
	struct tide_reloader *reloader; /* I */
	char *path;			/* I: absolute, since the program may change directory */
	struct tide_loop loop;		/* I */
	struct tide_section
		*unapplied; /* the opener's: parsed, until tide_reloader_watch() takes it */
	struct tide_section *document; /* L: the last that was applied */
	char error[TIDE_MESSAGE_SIZE]; /* L: why the present text was refused, or "" */
	bool retry; /* L: a pool was added, which may make that text acceptable */
	/* Once the loop has started, only its thread touches the rest. */
	struct tide_writers writers;
	struct reading last;
	unsigned int steady; /* looks since the text last changed */
	bool settled;	     /* the text has been applied or refused */
};

static int read_all(int fd, const char *path, struct reading *reading)
{
	struct stat status;
	ssize_t got = 1;
	size_t size;

	if (fstat(fd, &status))
		return tide_fail_errno("read", path);
	if (!S_ISREG(status.st_mode))
		return tide_fail(-EINVAL, "%s is not a regular file", path);
	if (status.st_size > (off_t)TIDE_DOCUMENT_MAX)
		return tide_fail(-EINVAL, "%s is larger than 1 MiB", path);
	size = (size_t)status.st_size;
	reading->text = malloc(size + 1);
	if (!reading->text)
		return tide_no_memory();
	while (reading->length < size &&
	       (got = read(fd, reading->text + reading->length, size - reading->length)) > 0)
		reading->length += (size_t)got;
	reading->ends_a_line = reading->length && reading->text[reading->length - 1] == '\n';
	return got < 0 ? tide_fail_errno("read", path) : 0;
}

static struct reading read_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK); /* a FIFO would block */
	struct reading reading = { 0 };

	if (fd < 0) {
		reading.err = tide_fail_errno("open", path);
		return reading;
	}
	reading.err = read_all(fd, path, &reading);
	close(fd);
	return reading;
}

static bool same_reading(const struct reading *one, const struct reading *other)
{
	return one->err == other->err && one->length == other->length &&
	       (!one->length || memcmp(one->text, other->text, one->length) == 0);
}

static int parse(const struct reading *reading, struct tide_section **document)
{
	*document = NULL;
	return reading->err ? reading->err
			    : tide_document_parse(document, reading->text, reading->length);
}

static json_t *file_json(const struct tide_file *file)
{
	return json_pack("{so so}", "path", tide_json_line(file->path), "error",
			 file->error[0] ? tide_json_line(file->error) : json_null());
}

/* Report tide_last_error(), unless that is what the operator was told last. */
static void complain(struct tide_file *file)
{
	char message[TIDE_MESSAGE_SIZE];
	struct tide_report report = {
		.kind = TIDE_EVENT_FILE_ERROR,
		.subject = file->path,
		.message = message,
	};

	if (strcmp(file->error, tide_last_error()) == 0)
		return;
	snprintf(file->error, sizeof(file->error), "%s", tide_last_error());
	snprintf(message, sizeof(message), "%.180s was not applied: %.300s", file->path,
		 file->error);
	report.details = file_json(file);
	tide_events_post(file->reloader->events, &report);
}

/* On success the file takes *@document, and leaves the earlier one there to be freed. */
static int adopt(struct tide_file *file, struct tide_section **document)
{
	struct tide_section *earlier = file->document;
	int err;

	if (!*document && earlier)
		return tide_fail(-EINVAL, "it is empty; to remove every key, keep a heading");
	err = tide_registry_apply(file->reloader->registry, *document, earlier, TIDE_BY_FILE);
	if (err)
		return err;
	file->document = *document;
	*document = earlier;
	file->error[0] = '\0';
	return 0;
}

/* An unfinished text is likely to be empty, to stop within a line, or to lack keys. */
static bool is_suspect(struct tide_file *file, const struct tide_section *document)
{
	return !document || !file->last.ends_a_line ||
	       tide_registry_would_unset(file->reloader->registry, document);
}

static void judge(struct tide_file *file, bool being_written)
{
	struct tide_reloader *reloader = file->reloader;
	struct tide_section *document = NULL;
	int err = being_written ? tide_fail(-EBUSY, "its writer has not closed it")
				: parse(&file->last, &document);

	pthread_mutex_lock(&reloader->lock->mutex);
	if (!reloader->lock->closing &&
	    (file->steady >= STEADY_IF_SUSPECT || !is_suspect(file, document))) {
		if (!err)
			err = adopt(file, &document);
		if (err)
			complain(file);
		file->settled = err != -EBUSY && err != -ENOMEM;
	}
	pthread_mutex_unlock(&reloader->lock->mutex);
	tide_document_free(document);
}

static int64_t look(struct tide_file *file)
{
	struct tide_reloader *reloader = file->reloader;
	/* Ask before reading, or half a text would pass if its writer closed it just after. */
	bool being_written = tide_writers_busy(&file->writers, file->path);
	struct reading reading = read_file(file->path);
	int64_t interval;

	if (!same_reading(&reading, &file->last)) {
		file->steady = 0;
		file->settled = false;
	} else if (file->steady < STEADY_IF_SUSPECT) {
		file->steady++;
	}
	free(file->last.text);
	file->last = reading;
	if (!file->settled && file->steady >= STEADY)
		judge(file, being_written);

	pthread_mutex_lock(&reloader->lock->mutex);
	if (file->retry)
		file->settled = false;
	file->retry = false;
	interval = tide_registry_admin_settings(reloader->registry)->of[TIDE_KEY_INTERVAL];
	pthread_mutex_unlock(&reloader->lock->mutex);
	return (interval < TIDE_SEC(1) ? interval : TIDE_SEC(1)) / LOOKS_PER_INTERVAL;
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

static int set_path(struct tide_file *file, const char *path)
{
	char folder[PATH_MAX] = "";

	if (*path != '/' && !getcwd(folder, sizeof(folder)))
		return tide_fail_errno("find", path);
	if (asprintf(&file->path, "%s%s%s", folder, *folder ? "/" : "", path) >= 0)
		return 0;
	file->path = NULL;
	return tide_no_memory();
}

static void free_file(struct tide_file *file)
{
	tide_writers_close(&file->writers);
	tide_document_free(file->unapplied);
	tide_document_free(file->document);
	free(file->last.text);
	free(file->path);
	free(file);
}

int tide_file_open(struct tide_file **file, const char *path)
{
	struct tide_file *fresh = calloc(1, sizeof(*fresh));
	int err;

	if (!fresh)
		return tide_no_memory();
	fresh->loop = (struct tide_loop){ .step = look_if_watched, .arg = fresh, .fd = -1 };
	fresh->settled = true;
	err = tide_writers_open(&fresh->writers);
	if (!err)
		err = set_path(fresh, path);
	if (!err) {
		/* This sets the inotify watches, so that no write after the read is missed. */
		tide_writers_busy(&fresh->writers, fresh->path);
		fresh->last = read_file(fresh->path);
		err = parse(&fresh->last, &fresh->unapplied);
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
			struct tide_registry *registry, struct tide_events *events)
{
	*reloader = (struct tide_reloader){ .lock = lock, .registry = registry, .events = events };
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
		err = adopt(file, &file->unapplied);
	if (!err)
		reloader->file = file;
	return err;
}

void tide_reloader_add_member(struct tide_reloader *reloader, struct tide_member *member)
{
	struct tide_file *file = reloader->file;

	if (!file)
		return;
	if (file->error[0])
		file->retry = true;
	if (tide_registry_apply_section(member, file->document))
		complain(file);
}

enum tide_file_state tide_reloader_state(const struct tide_reloader *reloader)
{
	if (!reloader->file)
		return TIDE_FILE_NONE;
	return reloader->file->error[0] ? TIDE_FILE_REFUSED : TIDE_FILE_APPLIED;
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
