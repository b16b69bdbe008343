/* SPDX-License-Identifier: MIT */
/* What the compiler and the processor need to be told. */
#ifndef TIDE_CPU_H
#define TIDE_CPU_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define tide_likely(x) __builtin_expect(!!(x), 1)
#define tide_unlikely(x) __builtin_expect(!!(x), 0)

/* Keeps a slow path out of its caller, which then needs no stack frame for it. */
#define TIDE_COLD __attribute__((noinline))

/* Two cache lines, as processors prefetch them in pairs. */
#define TIDE_LINE 128
#define TIDE_OWN_LINE _Alignas(TIDE_LINE)

/* calloc() for a struct that has a TIDE_OWN_LINE member. */
static inline void *tide_alloc_lines(size_t size)
{
	void *memory = aligned_alloc(TIDE_LINE, size);

	return memory ? memset(memory, 0, size) : NULL;
}

static inline void tide_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

static inline void tide_prefetch_for_write(const void *address)
{
#ifdef __x86_64__
	/* Unless told the CPU's model, compilers would fetch it for reading only. */
	__asm__("prefetchw %0" : : "m"(*(const char *)address));
#else
	__builtin_prefetch(address, 1);
#endif
}

/*
 * For a producer that fills memory which a consumer has had last. Its next atomic operation would
 * otherwise wait for each cache line. Memory beyond the end does no harm, as nothing is accessed.
 */
static inline void tide_prefetch_ahead_of(const void *slot)
{
	tide_prefetch_for_write((const void *)((uintptr_t)slot + 1024));
}

/* For an object that another CPU has had last. Asking for all of it saves a wait for each line. */
static inline void tide_prefetch_whole(const void *object, size_t size)
{
	for (size_t offset = 0; offset < size; offset += TIDE_LINE / 2)
		tide_prefetch_for_write((const char *)object + offset);
	tide_prefetch_for_write((const char *)object + size - 1);
}

#if defined(__SANITIZE_THREAD__)
#define TIDE_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TIDE_TSAN 1
#endif
#endif

/* With fewer queued, a consumer that prefetched would catch up with its producer, and slow both. */
#define TIDE_BACKLOG_TO_PREFETCH 16

/* For a consumer: what the item after its own points to, which its producer has had last. */
static inline void tide_prefetch_record(const void *record)
{
	for (size_t offset = 0; offset <= TIDE_LINE; offset += TIDE_LINE / 2)
		__builtin_prefetch((const char *)record + offset);
}

#endif
