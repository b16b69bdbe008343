/* SPDX-License-Identifier: MIT */
#include "http/dump.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* All that has been written to @fd, as a string to free(); or NULL. */
static char *read_back(int fd)
{
	off_t length = lseek(fd, 0, SEEK_CUR);
	char *text = length < 0 ? NULL : calloc(1, (size_t)length + 1);

	if (text && pread(fd, text, (size_t)length, 0) != length) {
		free(text);
		return NULL;
	}
	return text;
}

/* By way of a file in memory, so that a slow client keeps nobody waiting. */
struct tide_reply tide_dump_answer(const struct tide_call *call)
{
	int fd = memfd_create("tidepool-dump", MFD_CLOEXEC);
	int err = fd < 0 ? -errno : tide_pool_dump(call->monitored->member.pool, fd);
	char *text = err ? NULL : read_back(fd);

	if (fd >= 0)
		close(fd);
	if (!err)
		return (struct tide_reply){ MHD_HTTP_OK, "text/plain; charset=utf-8", text };
	errno = -err;
	tide_fail_errno("write", "the dump");
	return tide_reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR);
}
