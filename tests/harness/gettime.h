/* SPDX-License-Identifier: MIT */
/* For a program that is linked with clock_gettime() wrapped, and defines fake_gettime(). */
#ifndef TEST_GETTIME_H
#define TEST_GETTIME_H

#include <time.h>

/* A 32-bit target with a 64-bit time_t renames the function. */
#if (defined(__USE_TIME_BITS64) && __TIMESIZE == 32) || (defined(_REDIR_TIME64) && _REDIR_TIME64)
#define GETTIME "__clock_gettime64"
#else
#define GETTIME "clock_gettime"
#endif

int real_gettime(clockid_t clock, struct timespec *time) __asm__("__real_" GETTIME);
int fake_gettime(clockid_t clock, struct timespec *time) __asm__("__wrap_" GETTIME);

#endif
