/* SPDX-License-Identifier: MIT */
/* The clock, and ways to pass time. Shared by the backends and the core. */
#ifndef TIDE_SLEEP_H
#define TIDE_SLEEP_H

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cpu.h"
#include "race.h"

/* Spelt out, since a C library may come without the kernel's headers. */
#define TIDE_FUTEX_WAKE_PRIVATE 129
#define TIDE_FUTEX_WAIT_BITSET_PRIVATE 137

#define TIDE_NS_PER_SEC INT64_C(1000000000)

static inline int64_t tide_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * TIDE_NS_PER_SEC + now.tv_nsec;
}

static inline int64_t tide_time_add(int64_t time, int64_t span)
{
	return span > INT64_MAX - time ? INT64_MAX : time + span;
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

/*
 * Sleep while *word is @value, up to @deadline. It may return for no reason. Condition variables
 * are no option: before glibc 2.41 they can lose a wake-up (glibc bug 25847).
 */
static inline void tide_futex_wait(_Atomic uint32_t *word, uint32_t value, int64_t deadline)
{
	/* The system call takes two longs, even where the C library has a wider time_t. */
	long until[2] = { (long)(deadline / TIDE_NS_PER_SEC), (long)(deadline % TIDE_NS_PER_SEC) };

	if (tide_wakes_early())
		return;
	syscall(SYS_futex, word, TIDE_FUTEX_WAIT_BITSET_PRIVATE, value,
		deadline / TIDE_NS_PER_SEC < INT32_MAX ? until : NULL, NULL, ~0U);
}

/* Uses only the address, so the word may be gone: at worst, some sleeper wakes for no reason. */
static inline void tide_futex_wake(_Atomic uint32_t *word, int count)
{
	syscall(SYS_futex, word, TIDE_FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/* Spin, touching no shared memory. By the clock, as a pause lasts from 1 to 140 cycles. */
static inline void tide_spin(int64_t span)
{
	int64_t end = tide_now() + span;

	do
		tide_cpu_relax();
	while (tide_now() < end);
}

/* Wait for a thread that may be preempted: spin once, then yield, then nap. Start *tries at 0. */
static inline void tide_back_off(unsigned int *tries)
{
	_Atomic uint32_t nobody = 0;

	if (*tries == 0)
		tide_spin(1000);
	else if (*tries < 8)
		sched_yield();
	else
		tide_futex_wait(&nobody, 0, tide_deadline(INT64_C(100) << *tries));
	if (*tries < 13)
		++*tries;
}

#endif
