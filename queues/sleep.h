/* SPDX-License-Identifier: MIT */
/* The clock, and ways to pass time. Shared by the backends and the core. */
#ifndef TIDE_SLEEP_H
#define TIDE_SLEEP_H

#include <errno.h>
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

#define TIDE_NS_PER_SEC INT64_C(1000000000)

/* In nanoseconds: a pause and a reading of the clock take longer than this anywhere. */
#define TIDE_SHORTEST_TURN 10

/* The most that Linux can be built for. */
#define TIDE_CPUS_MAX 8192

static inline int64_t tide_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * TIDE_NS_PER_SEC + now.tv_nsec;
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

/* Spin, touching no shared memory. By the clock, as a pause lasts from 1 to 140 cycles. */
static inline void tide_spin(int64_t span)
{
	int64_t end = tide_now() + span;

	/* The count matters only if the clock stands still. */
	do
		tide_cpu_relax();
	while (tide_now() < end && (span -= TIDE_SHORTEST_TURN) > 0);
}

/* The one CPU that this thread may run on, counting from 1, or 0 if it has several. */
static inline unsigned int tide_only_cpu(void)
{
	unsigned long mask[TIDE_CPUS_MAX / (CHAR_BIT * sizeof(long))];
	long bytes = syscall(SYS_sched_getaffinity, 0, sizeof(mask), mask);
	unsigned int cpu = 0;

	for (long i = 0; i < bytes / (long)sizeof(long); i++) {
		if (!mask[i])
			continue;
		if (cpu || (mask[i] & (mask[i] - 1)))
			return 0;
		cpu = (unsigned int)(i * CHAR_BIT * sizeof(long) + __builtin_ctzl(mask[i])) + 1;
	}
	return cpu;
}

/*
 * Whether a thread that we contend with can run while we spin. It can if we may use several CPUs,
 * or if contenders are pinned to different ones. A yes is remembered, to save the system call.
 */
static inline bool tide_rival_can_run(void)
{
	/* Relaxed, with no lock: a wrong answer costs only time. */
	static _Atomic int64_t yes_until = INT64_MIN;
	static _Atomic unsigned int last_asked_on;
	int64_t now = tide_now();
	unsigned int cpu, last;

	if (now < atomic_load_explicit(&yes_until, memory_order_relaxed))
		return true;
	cpu = tide_only_cpu();
	last = atomic_exchange_explicit(&last_asked_on, cpu, memory_order_relaxed);
	if (cpu && (!last || last == cpu))
		return false;
	atomic_store_explicit(&yes_until, now + TIDE_NS_PER_SEC / 100, memory_order_relaxed);
	return true;
}

/* Spin, so that a rival gets on undisturbed. False at once if it could not run meanwhile. */
static inline bool tide_give_way(int64_t span)
{
	if (!tide_rival_can_run())
		return false;
	tide_race("spin: for a rival");
	tide_spin(span);
	return true;
}

/* Wait for a thread that may be preempted: spin once, then yield, then nap. Start *tries at 0. */
static inline void tide_back_off(unsigned int *tries)
{
	_Atomic uint32_t nobody = 0;

	if (*tries == 0)
		tide_give_way(1000);
	else if (*tries < 8)
		sched_yield();
	else
		tide_futex_wait(&nobody, 0, tide_deadline(INT64_C(100) << *tries));
	if (*tries < 13)
		++*tries;
}

#endif
