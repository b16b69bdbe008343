/* SPDX-License-Identifier: MIT */
/*
 * A program may be built with ThreadSanitizer and the library without. The sanitizer then sees none
 * of our atomics, so it is told of each ordering that the program may rely on, and of those between
 * our own calls of malloc() and free(). What came before a release on an address comes before all that
 * follows a later acquire on it. In any other program, each costs one test of a constant, and
 * the paths of a plain task have none: under the sanitizer it takes the long way.
 */
#ifndef TIDE_SANITIZER_H
#define TIDE_SANITIZER_H

#include "base/cpu.h"

#ifdef TIDE_TSAN
#define tide_has_sanitizer() 0
#define tide_sanitizer_release(address) ((void)(address))
#define tide_sanitizer_acquire(address) ((void)(address))
#else
static void tide_tsan_release(void *address) __attribute__((weakref("__tsan_release")));
static void tide_tsan_acquire(void *address) __attribute__((weakref("__tsan_acquire")));

static inline int tide_has_sanitizer(void)
{
	return tide_tsan_release != NULL;
}

static inline void tide_sanitizer_release(void *address)
{
	if (tide_unlikely(tide_tsan_release))
		tide_tsan_release(address);
}

static inline void tide_sanitizer_acquire(void *address)
{
	if (tide_unlikely(tide_tsan_acquire))
		tide_tsan_acquire(address);
}
#endif

#endif
