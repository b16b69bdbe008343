/* SPDX-License-Identifier: MIT */
/* Which of the library's locks each thread holds, for the assertions of queues/race.h. */
#include "races.h"

static _Thread_local const void *locks[32];
static _Thread_local size_t lock_count;
static _Thread_local uint64_t ever_taken;

/* lock_count if it is not held. */
static size_t position_of(const void *lock)
{
	size_t position = 0;

	while (position < lock_count && locks[position] != lock)
		position++;
	return position;
}

void lock_taken(const void *lock)
{
	CHECK(lock_count < ARRAY_SIZE(locks));
	locks[lock_count++] = lock;
	ever_taken++;
	race_visit();
}

uint64_t locks_taken(void)
{
	return ever_taken;
}

void lock_released(const void *lock)
{
	size_t position = position_of(lock);

	CHECK(position < lock_count);
	locks[position] = locks[--lock_count];
}

void check_lock_is_held(const void *lock, const char *file, int line)
{
	if (position_of(lock) == lock_count)
		test_fail(file, line, "the lock is not held");
}

void check_no_lock_is_held(const char *file, int line)
{
	if (lock_count)
		test_fail(file, line, "a lock is held");
}
