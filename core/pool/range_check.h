/* SPDX-License-Identifier: MIT */
/* What every kind of loop checks of its range. */
#ifndef TIDE_RANGE_CHECK_H
#define TIDE_RANGE_CHECK_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

static inline int tide_range_check(size_t begin, size_t end)
{
	if (end > PTRDIFF_MAX)
		return tide_refuse("end (%zu) is over PTRDIFF_MAX, as if it were %td", end,
				   (ptrdiff_t)end);
	if (begin > end)
		return tide_refuse("begin (%zu) is over end (%zu)", begin, end);
	return 0;
}

#endif
