/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>

#include "faults.h"

struct fault memory_fault = { .last_good_call = UINT64_MAX };
struct fault thread_fault = { .last_good_call = UINT64_MAX };

void fault_arm(struct fault *fault, uint64_t successes)
{
	fault->last_good_call = fault->calls + successes;
}

void fault_disarm(struct fault *fault)
{
	fault->last_good_call = UINT64_MAX;
}

static bool fault_strikes(struct fault *fault)
{
	if (atomic_fetch_add_explicit(&fault->calls, 1, memory_order_relaxed) <
	    atomic_load_explicit(&fault->last_good_call, memory_order_relaxed))
		return false;
	errno = ENOMEM;
	return true;
}

/* Each name here is also in the list of wrapped functions in meson.build. */
#define WRAP_ALLOCATOR(name, failure, parameters, arguments)                             \
	void *real_##name parameters __asm__("__real_" #name);                           \
	void *wrap_##name parameters __asm__("__wrap_" #name);                           \
	void *wrap_##name parameters                                                     \
	{                                                                                \
		return fault_strikes(&memory_fault) ? (failure) : real_##name arguments; \
	}

WRAP_ALLOCATOR(malloc, NULL, (size_t size), (size))
WRAP_ALLOCATOR(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(realloc, NULL, (void *old, size_t size), (old, size))
WRAP_ALLOCATOR(aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, NULL, (const char *text), (text))

/* Meson asks for 64-bit file offsets, under which glibc renames mmap. */
WRAP_ALLOCATOR(mmap64, MAP_FAILED, (void *at, size_t size, int prot, int flags, int fd, off_t from),
	       (at, size, prot, flags, fd, from))

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*fn)(void *arg),
			void *arg) __asm__("__wrap_pthread_create");

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*fn)(void *arg),
			void *arg)
{
	return fault_strikes(&thread_fault) ? EAGAIN : real_pthread_create(thread, attr, fn, arg);
}
