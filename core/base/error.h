/* SPDX-License-Identifier: MIT */
/* The text behind tide_last_error(). */
#ifndef TIDE_ERROR_H
#define TIDE_ERROR_H

#include <errno.h>

/* Say why a call fails. Returns @err. */
int tide_fail(int err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Say why an argument is refused. Returns -EINVAL. */
#define tide_refuse(...) tide_fail(-EINVAL, __VA_ARGS__)

#endif
