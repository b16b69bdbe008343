/* SPDX-License-Identifier: MIT */
/* Whether someone is in the middle of writing a file, which its text cannot tell. */
#ifndef TIDE_ADMIN_WRITERS_H
#define TIDE_ADMIN_WRITERS_H

#include <limits.h>
#include <stdbool.h>

struct tide_writers {
	int inotify;
	int file, folder;      /* watch descriptors, or -1 */
	char target[PATH_MAX]; /* the path without its symlinks */
	bool busy;	       /* written, and not closed since */
};

int tide_writers_open(struct tide_writers *writers);
void tide_writers_close(struct tide_writers *writers);

/* Whether the file that @path now leads to has been written and not closed since. */
bool tide_writers_busy(struct tide_writers *writers, const char *path);

#endif
