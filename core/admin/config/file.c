/* SPDX-License-Identifier: MIT */
/*
 * The file is read by its path a few times a second, which follows any rename or symlink and works
 * on every filesystem. A text counts once it has stopped changing and its writer has closed it.
 */
#include "config/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/change.h"
#include "config/writers.h"

#define LOOKS_PER_INTERVAL 4

/* Looks that must find a text unchanged: any text, and one that a writer may have cut short. */
#define STEADY 1
#define STEADY_IF_SUSPECT 8

struct reading {
	int err;
	char *text;
	size_t length;
	bool ends_a_line;
};

struct tide_file {
	struct tide_admin *admin;      /* I */
	char *path;		       /* I: absolute, since the program may change directory */
	struct tide_loop loop;	       /* I */
	struct tide_section *document; /* L: the last that was applied */
	char error[TIDE_MESSAGE_SIZE]; /* L: why the present text is not, or "" */
	bool retry;		       /* L: a new pool may have made it acceptable */
	/* The rest is the loop's own. */
	struct tide_writers writers;
	struct reading last;
	unsigned int steady; /* looks since it changed */
	bool settled;	     /* it has been applied or refused */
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
	report.details = tide_file_json(file);
	tide_events_post(file->admin, &report);
}

/* On success the file takes *@document, and leaves the earlier one there to be freed. */
static int adopt(struct tide_file *file, struct tide_section **document)
{
	struct tide_section *earlier = file->document;
	int err;

	if (!*document && earlier)
		return tide_fail(-EINVAL, "it is empty; to remove every key, keep a heading");
	err = tide_document_apply(file->admin, *document, earlier, TIDE_BY_FILE);
	if (err)
		return err;
	file->document = *document;
	*document = earlier;
	file->error[0] = '\0';
	return 0;
}

static bool is_suspect(struct tide_file *file, const struct tide_section *document)
{
	return !document || !file->last.ends_a_line || tide_document_removes(file->admin, document);
}

static void judge(struct tide_file *file, bool being_written)
{
	struct tide_section *document = NULL;
	int err = being_written ? tide_fail(-EBUSY, "its writer has not closed it")
				: parse(&file->last, &document);

	pthread_mutex_lock(&file->admin->lock);
	if (!file->admin->closing &&
	    (file->steady >= STEADY_IF_SUSPECT || !is_suspect(file, document))) {
		if (!err)
			err = adopt(file, &document);
		if (err)
			complain(file);
		file->settled = err != -EBUSY && err != -ENOMEM;
	}
	pthread_mutex_unlock(&file->admin->lock);
	tide_document_free(document);
}

static int64_t look(void *arg)
{
	struct tide_file *file = arg;
	/* In this order, or a writer could finish in between and its half would pass for whole. */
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

	pthread_mutex_lock(&file->admin->lock);
	if (file->retry)
		file->settled = false;
	file->retry = false;
	interval = file->admin->self.settings.of[TIDE_KEY_INTERVAL];
	pthread_mutex_unlock(&file->admin->lock);
	return (interval < TIDE_SEC(1) ? interval : TIDE_SEC(1)) / LOOKS_PER_INTERVAL;
}

void tide_file_welcome(struct tide_admin *admin, struct tide_member *member)
{
	struct tide_file *file = admin->file;

	if (file->error[0])
		file->retry = true;
	if (tide_document_welcome(admin, file->document, member))
		complain(file);
}

bool tide_file_is_applied(const struct tide_file *file)
{
	return !file->error[0];
}

json_t *tide_file_json(const struct tide_file *file)
{
	return json_pack("{so so}", "path", tide_json_line(file->path), "error",
			 file->error[0] ? tide_json_line(file->error) : json_null());
}

void tide_file_stop(struct tide_file *file)
{
	if (file)
		tide_loop_stop(&file->loop);
}

void tide_file_free(struct tide_file *file)
{
	if (!file)
		return;
	tide_writers_close(&file->writers);
	tide_document_free(file->document);
	free(file->last.text);
	free(file->path);
	free(file);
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

/* The loop first waits for the lock, and looks only if the start has succeeded. */
static int64_t look_once_started(void *arg)
{
	struct tide_file *file = arg;
	bool started;

	pthread_mutex_lock(&file->admin->lock);
	started = file->admin->file == file;
	pthread_mutex_unlock(&file->admin->lock);
	return started ? look(file) : TIDE_FOREVER;
}

/* The thread comes first, because applying the file must be the last step that can fail. */
static int start(struct tide_file *file, struct tide_section **document)
{
	struct tide_admin *admin = file->admin;
	int err = tide_admin_enter(admin);

	if (err)
		return err;
	if (admin->file)
		err = tide_fail(-EALREADY, "the admin already watches %s", admin->file->path);
	if (!err)
		err = tide_loop_start(&file->loop, "tide-file");
	if (!err)
		err = adopt(file, document);
	if (!err)
		admin->file = file;
	pthread_mutex_unlock(&admin->lock);
	return err;
}

int tide_admin_watch(struct tide_admin *admin, const char *ini_path)
{
	struct tide_section *document = NULL;
	struct tide_file *file;
	int err;

	if (!ini_path)
		return tide_fail(-EINVAL, "ini_path is NULL");
	file = calloc(1, sizeof(*file));
	if (!file)
		return tide_no_memory();
	file->admin = admin;
	file->loop = (struct tide_loop){ .step = look_once_started, .arg = file, .fd = -1 };
	file->settled = true;
	err = tide_writers_open(&file->writers);
	if (!err)
		err = set_path(file, ini_path);
	if (!err) {
		tide_writers_busy(&file->writers, file->path);
		file->last = read_file(file->path);
		err = parse(&file->last, &document);
	}
	if (!err)
		err = start(file, &document);
	tide_document_free(document);
	if (err) {
		tide_file_stop(file);
		tide_file_free(file);
	}
	return err;
}
