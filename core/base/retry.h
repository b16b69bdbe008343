/* SPDX-License-Identifier: MIT */
/* The pauses between attempts at starting a worker. */
#ifndef TIDE_RETRY_H
#define TIDE_RETRY_H

#include <tidepool/base.h>

/* @last is 0 before the first. */
static inline int64_t tide_next_pause(int64_t last)
{
	if (!last)
		return TIDE_MS(1);
	return last < TIDE_MS(256) ? 2 * last : last;
}

#endif
