/* SPDX-License-Identifier: MIT */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <tidepool/base.h>

static _Thread_local char last_error[512];
static _Thread_local int last_error_code;

int tide_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(last_error, sizeof(last_error), format, args);
	va_end(args);
	last_error_code = err;
	return err;
}

const char *tide_last_error(void)
{
	return last_error;
}

int tide_last_error_code(void)
{
	return last_error_code;
}

void tide_set_last_error(const char *text)
{
	size_t length = text ? strnlen(text, sizeof(last_error) - 1) : 0;

	if (length)
		memmove(last_error, text, length); /* it may be a part of the last one */
	last_error[length] = '\0';
	last_error_code = 0;
}

void tide_set_last_error_code(int code)
{
	last_error_code = code;
}
