/* SPDX-License-Identifier: MIT */
/* The text behind tide_last_error(). */
#ifndef TIDE_ERROR_H
#define TIDE_ERROR_H

/* Record why an argument is refused. Returns -EINVAL. */
int tide_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
