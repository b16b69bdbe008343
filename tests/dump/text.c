/* SPDX-License-Identifier: MIT */
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

static char text[1 << 17];

const char *take_dump(void)
{
	uint64_t allocations = fallible_calls();
	int fd = memfd_create("dump", 0);
	ssize_t length;

	CHECK_OK(tide_pool_dump(pool, fd));
	CHECK_EQ(fallible_calls(), allocations);
	length = pread(fd, text, sizeof(text), 0);
	CHECK(length > 0 && (size_t)length < sizeof(text));
	text[length] = '\0';
	close(fd);
	return text;
}

void check_dump_has(const char *file, int line, const char *format, ...)
{
	char words[512];
	va_list args;

	va_start(args, format);
	vsnprintf(words, sizeof(words), format, args);
	va_end(args);
	if (strstr(text, words))
		return;
	fputs(text, stderr);
	test_fail(file, line, "the dump lacks \"%s\"", words);
}
