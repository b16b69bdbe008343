/* SPDX-License-Identifier: MIT */
#include "base/printer.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/sizes.h"

#define MOST_AT_ONCE 256

/* Before glibc 2.34 it is in libdl, which a program need not link for our sake. */
#pragma weak dladdr

int tide_printer_flush(struct tide_printer *printer)
{
	for (size_t sent = 0; !printer->err && sent < printer->used;) {
		ssize_t written = write(printer->fd, printer->buffer + sent, printer->used - sent);

		if (written > 0)
			sent += (size_t)written;
		else if (!written || errno != EINTR)
			printer->err = written ? -errno : -EIO;
	}
	printer->used = 0;
	return printer->err;
}

void tide_print(struct tide_printer *printer, const char *format, ...)
{
	va_list args;
	int length;

	if (sizeof(printer->buffer) - printer->used < MOST_AT_ONCE)
		tide_printer_flush(printer);
	va_start(args, format);
	length = vsnprintf(printer->buffer + printer->used, MOST_AT_ONCE, format, args);
	va_end(args);
	if (length > 0)
		printer->used += tide_least((size_t)length, MOST_AT_ONCE - 1);
}

void tide_print_quoted(struct tide_printer *printer, const char *text)
{
	size_t length = strnlen(text, TIDE_PRINTED_TEXT);

	tide_print(printer, "\"");
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)text[i];

		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			tide_print(printer, "\\x%02x", byte);
		else
			tide_print(printer, "%c", byte);
	}
	tide_print(printer, "\"%s", text[length] ? "..." : "");
}

void tide_print_function(struct tide_printer *printer, void (*fn)(void *arg))
{
	int (*look_up)(const void *, Dl_info *) = dladdr;
	uintptr_t address = (uintptr_t)fn;
	const char *slash;
	Dl_info info;

	if (!look_up || !look_up((const void *)address, &info) || !info.dli_fname) {
		tide_print(printer, "%#" PRIxPTR, address);
	} else if (info.dli_sname && (uintptr_t)info.dli_saddr == address) {
		tide_print(printer, "%.128s", info.dli_sname);
	} else {
		slash = strrchr(info.dli_fname, '/');
		tide_print(printer, "%#" PRIxPTR " (%.64s+%#" PRIxPTR ")", address,
			   slash ? slash + 1 : info.dli_fname, address - (uintptr_t)info.dli_fbase);
	}
}
