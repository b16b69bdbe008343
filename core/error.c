/* SPDX-License-Identifier: MIT */
#include "error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <tidepool/base.h>

static _Thread_local char last_error[160];

int tide_refuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(last_error, sizeof(last_error), format, args);
	va_end(args);
	return -EINVAL;
}

const char *tide_last_error(void)
{
	return last_error;
}
