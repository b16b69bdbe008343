// SPDX-License-Identifier: MIT
/* What a runner's tasks compute. Work.java and work.go have a copy. */
#include "subjects/runner.h"

/* Five cycles each. Reading a clock would take much of the time, and more in some languages. */
#define STEPS 64

uint64_t task_work(uint64_t seed)
{
	for (int i = 0; i < STEPS; i++)
		seed = (seed ^ seed >> 29) * UINT64_C(0x5851f42d4c957f2d);
	return seed;
}

static bool is_safe(uint64_t board, unsigned int rows, unsigned int column)
{
	for (unsigned int distance = 1; distance <= rows; distance++, board >>= 4) {
		unsigned int other = board & 15;

		if (other == column || other + distance == column || column + distance == other)
			return false;
	}
	return true;
}

unsigned int queens_next(uint64_t board, unsigned int rows, unsigned int size, uint64_t *boards)
{
	unsigned int count = 0;

	for (unsigned int column = 0; column < size; column++)
		if (is_safe(board, rows, column))
			boards[count++] = board << 4 | column;
	return count;
}
