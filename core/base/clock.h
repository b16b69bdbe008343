/* SPDX-License-Identifier: MIT */
/* The monotonic clock, in nanoseconds, and deadlines on it. */
#ifndef TIDE_CLOCK_H
#define TIDE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define TIDE_NS_PER_SEC INT64_C(1000000000)

static inline int64_t tide_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * TIDE_NS_PER_SEC + now.tv_nsec;
}

static inline int64_t tide_now(void)
{
	return tide_read_clock(CLOCK_MONOTONIC);
}

/* Up to a few milliseconds behind, and several times cheaper. */
static inline int64_t tide_coarse_now(void)
{
	return tide_read_clock(CLOCK_MONOTONIC_COARSE);
}

/* @time may be negative, if the program fakes its clock. */
static inline int64_t tide_time_add(int64_t time, int64_t span)
{
	int64_t sum;

	return span == INT64_MAX || __builtin_add_overflow(time, span, &sum) ? INT64_MAX : sum;
}

static inline int64_t tide_earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

/* When a relative timeout ends. Neither "never" nor "now" costs a clock read. */
static inline int64_t tide_deadline(int64_t timeout)
{
	if (timeout <= 0)
		return 0;
	return timeout == INT64_MAX ? INT64_MAX : tide_time_add(tide_now(), timeout);
}

static inline bool tide_has_passed(int64_t deadline)
{
	return deadline != INT64_MAX && (deadline == 0 || tide_now() >= deadline);
}

#endif
