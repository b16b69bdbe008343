/* SPDX-License-Identifier: MIT */
#include "config/writers.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "common/text.h"

#define WRITES (IN_MODIFY | IN_CLOSE_WRITE)

int tide_writers_open(struct tide_writers *writers)
{
	*writers = (struct tide_writers){ .file = -1, .folder = -1 };
	writers->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	return writers->inotify < 0 ? tide_fail_errno("make", "an inotify instance") : 0;
}

void tide_writers_close(struct tide_writers *writers)
{
	if (writers->inotify >= 0)
		close(writers->inotify);
}

static void move_watch(struct tide_writers *writers, int *watch, const char *path, uint32_t mask)
{
	int fresh = inotify_add_watch(writers->inotify, path, mask);

	if (*watch >= 0 && *watch != fresh)
		inotify_rm_watch(writers->inotify, *watch);
	*watch = fresh;
}

/*
 * Watch both: only the folder's watch sees the first writes to a new file, and only the file's sees
 * writes through a bind mount.
 */
static void follow(struct tide_writers *writers, const char *path)
{
	char target[PATH_MAX];

	if (!realpath(path, target))
		return;
	if (strcmp(target, writers->target) != 0)
		writers->busy = false;
	snprintf(writers->target, sizeof(writers->target), "%s", target);
	move_watch(writers, &writers->file, target, WRITES);
	strrchr(target, '/')[1] = '\0';
	move_watch(writers, &writers->folder, target,
		   WRITES | IN_MOVED_TO | IN_DELETE | IN_EXCL_UNLINK);
}

static void hear(struct tide_writers *writers, const struct inotify_event *event)
{
	bool named = event->wd == writers->folder && event->len &&
		     strcmp(event->name, basename(writers->target)) == 0;

	/* If inotify's queue overflowed, the close may be lost, so stop waiting for it. */
	if (named || event->wd == writers->file || (event->mask & IN_Q_OVERFLOW))
		writers->busy = event->mask & IN_MODIFY;
}

bool tide_writers_busy(struct tide_writers *writers, const char *path)
{
	alignas(struct inotify_event) char events[4096];
	ssize_t length;

	follow(writers, path);
	while ((length = read(writers->inotify, events, sizeof(events))) > 0) {
		for (const char *next = events; next < events + length;) {
			const struct inotify_event *event = (const void *)next;

			if (!(event->mask & IN_IGNORED))
				hear(writers, event);
			next += sizeof(*event) + event->len;
		}
	}
	return writers->busy;
}
