/* SPDX-License-Identifier: MIT */
/* Text for a file descriptor, with no allocation and none of stdio's locks. */
#ifndef TIDE_PRINTER_H
#define TIDE_PRINTER_H

#include <stddef.h>

/* So many bytes of a name or a label are printed. */
#define TIDE_PRINTED_TEXT 64

/* Its thread's. It starts zeroed, but for the descriptor. */
struct tide_printer {
	int fd;
	int err; /* of the first write that failed; nothing is written after that */
	size_t used;
	char buffer[1024];
};

/* What one call prints is cut at a few hundred bytes. */
__attribute__((format(printf, 2, 3))) void tide_print(struct tide_printer *printer,
						      const char *format, ...);

/* The start of a user's text, in quotes, with nothing in it that would steer a terminal. */
void tide_print_quoted(struct tide_printer *printer, const char *text);

/* Its name if the dynamic linker knows it, or else its file and offset, or else its address. */
void tide_print_function(struct tide_printer *printer, void (*fn)(void *arg));

/* Returns 0, or the error of any write so far. */
int tide_printer_flush(struct tide_printer *printer);

#endif
