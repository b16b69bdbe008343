/* SPDX-License-Identifier: MIT */
/* The one way in which a thread of this library sleeps. */
#ifndef TIDE_FUTEX_H
#define TIDE_FUTEX_H

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/race.h"

/* Spelt out, since a C library may come without the kernel's headers. */
#define TIDE_FUTEX_WAIT_PRIVATE 128
#define TIDE_FUTEX_WAKE_PRIVATE 129
#define TIDE_FUTEX_WAIT_BITSET_PRIVATE 137

/*
 * The futex call, and the type of both halves of its timeout, which time_t says nothing about.
 * Newer 32-bit CPUs, such as riscv32, have only the 64-bit call. x32 has x86-64's.
 */
#if defined(SYS_futex_time64) && (!defined(SYS_futex) || SYS_futex == SYS_futex_time64)
#define TIDE_SYS_FUTEX SYS_futex_time64
typedef int64_t tide_futex_time;
#elif defined(__x86_64__)
#define TIDE_SYS_FUTEX SYS_futex
typedef int64_t tide_futex_time;
#else
#define TIDE_SYS_FUTEX SYS_futex
typedef long tide_futex_time;
#endif

/*
 * Sleep while *word is @value, up to @deadline. It may return for no reason. Condition variables
 * are no option: before glibc 2.41 they can lose a wake-up (glibc bug 25847).
 *
 * Under libfaketime, tide_now() is not the kernel's time, and may stand still. So the kernel is
 * given a span, and the result is true if that has run out, whatever tide_now() says.
 */
static inline bool tide_futex_wait(_Atomic uint32_t *word, uint32_t value, int64_t deadline)
{
	int64_t span = INT64_MAX;
	tide_futex_time timeout[2];

	if (deadline != INT64_MAX) {
		int64_t now = tide_now();

		if (deadline == 0 || deadline <= now)
			return true;
		span = tide_time_add(deadline, -now);
	}
	if (tide_wakes_early())
		return false;
	timeout[0] = (tide_futex_time)(span / TIDE_NS_PER_SEC);
	timeout[1] = (tide_futex_time)(span % TIDE_NS_PER_SEC);
	return syscall(TIDE_SYS_FUTEX, word, TIDE_FUTEX_WAIT_PRIVATE, value,
		       span / TIDE_NS_PER_SEC < INT32_MAX ? timeout : NULL, NULL, 0) &&
	       errno == ETIMEDOUT;
}

/* Uses only the address, so the word may be gone: at worst, some sleeper wakes for no reason. */
static inline void tide_futex_wake(_Atomic uint32_t *word, int count)
{
	syscall(TIDE_SYS_FUTEX, word, TIDE_FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

#endif
