/* SPDX-License-Identifier: MIT */
/* Arithmetic on counts, where SIZE_MAX stands for "no limit". */
#ifndef TIDE_SIZES_H
#define TIDE_SIZES_H

#include <stddef.h>
#include <stdint.h>

static inline size_t tide_least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t tide_most(size_t a, size_t b)
{
	return a > b ? a : b;
}

/* By how much @a exceeds @b, or 0. */
static inline size_t tide_excess(size_t a, size_t b)
{
	return a > b ? a - b : 0;
}

static inline size_t tide_size_add(size_t a, size_t b)
{
	return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t tide_round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

#endif
