// SPDX-License-Identifier: MIT
#include "harness/allocations.h"

#include <stdatomic.h>
#include <sys/types.h>

static _Atomic uint64_t count;

/* The linker's --wrap sends the calls here; meson.build lists the same names. */
#define COUNT_CALLS(name, declared, passed)                                 \
	void *real_##name declared __asm__("__real_" #name);                \
	void *counted_##name declared __asm__("__wrap_" #name);             \
	void *counted_##name declared                                       \
	{                                                                   \
		atomic_fetch_add_explicit(&count, 1, memory_order_relaxed); \
		return real_##name passed;                                  \
	}

COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t items, size_t size), (items, size))
COUNT_CALLS(realloc, (void *old, size_t size), (old, size))
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNT_CALLS(mmap64, (void *at, size_t size, int access, int flags, int fd, off64_t offset),
	    (at, size, access, flags, fd, offset))

uint64_t allocation_count(void)
{
	return atomic_load_explicit(&count, memory_order_relaxed);
}
