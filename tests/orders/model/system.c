/* SPDX-License-Identifier: MIT */
/* The C library and the kernel, as the code under test sees them. The script links each STAND_IN. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "model.h"

#define STAND_IN(result, name, parameters)                          \
	result stand_in_##name parameters __asm__("__wrap_" #name); \
	result stand_in_##name parameters

/* For calls that have no bearing on memory. */
#define DOES_NOTHING(name)           \
	STAND_IN(long, name, (void)) \
	{                            \
		return 0;            \
	}

#define SECOND INT64_C(1000000000)
#define PAGE 4096
#define MOST_LOCALS 16

/* The longest that a store stays unseen. lock.c counts on less than a millisecond. */
#define SETTLING_TIME (SECOND / 2000)

/* How the compiler describes a thread-local variable under -femulated-tls. */
struct local {
	size_t size, alignment;
	size_t number; /* ours; 0 at first */
	const void *initial;
};

static void *locals[MODEL_THREADS][MOST_LOCALS];
static int64_t now, tick, settled_at;

void system_reset(void)
{
	memset(locals, 0, sizeof(locals));
	settled_at = now += SECOND;
	/* Polls and spins end by the clock, so this makes them a few looks long, or one. */
	tick = model_random(2) ? 10000 : 50000;
}

static void pass_time(int64_t span)
{
	now += span;
	if (now - settled_at >= SETTLING_TIME) {
		model_settle();
		settled_at = now;
	}
}

void *address_of_local(struct local *local) __asm__("__emutls_get_address");
void *address_of_local(struct local *local)
{
	static size_t count;
	void **copy;

	if (!local->number)
		local->number = ++count;
	if (local->number >= MOST_LOCALS)
		report_failure("too many thread-local variables for the model", NULL);
	copy = &locals[model_self()][local->number];
	if (!*copy) {
		*copy = memory_allocate(local->size, local->alignment);
		if (local->initial)
			memcpy(*copy, local->initial, local->size);
	}
	return *copy;
}

STAND_IN(int, clock_gettime, (clockid_t clock, struct timespec *time))
{
	(void)clock;
	model_preempt();
	pass_time(tick);
	*time = (struct timespec){ now / SECOND, now % SECOND };
	return 0;
}

static long futex(struct access word, int operation, uint32_t value, const long *timeout)
{
	int64_t end = timeout ? now + timeout[0] * SECOND + timeout[1] : 0;
	int err;

	if (operation == FUTEX_WAKE_PRIVATE) {
		model_futex_wake(word, (int)value);
		return 0;
	}
	if (operation != FUTEX_WAIT_PRIVATE)
		report_failure("a futex operation that the model lacks", word.code);
	err = model_futex_wait(word, value, timeout != NULL);
	if (err == ETIMEDOUT && end > now)
		pass_time(end - now);
	errno = err;
	return err ? -1 : 0;
}

STAND_IN(long, syscall, (long number, ...))
{
	long arg[4];
	va_list list;

	switch (number) {
	case SYS_futex:
		va_start(list, number);
		for (int i = 0; i < 4; i++)
			arg[i] = va_arg(list, long);
		va_end(list);
		return futex(ACCESS(arg[0], sizeof(uint32_t)), (int)arg[1], (uint32_t)arg[2],
			     (const long *)arg[3]);
	case SYS_gettid:
		return model_self() + 1;
	case SYS_sched_getaffinity: /* an empty answer reads as several CPUs */
	case SYS_sched_getscheduler:
	case SYS_sched_getparam:
		return 0;
	default:
		report_failure("a system call that the model lacks", __builtin_return_address(0));
	}
}

STAND_IN(int, sched_getaffinity, (pid_t thread, size_t size, cpu_set_t *set))
{
	(void)thread;
	CPU_ZERO_S(size, set);
	for (int cpu = 0; cpu < MODEL_THREADS; cpu++)
		CPU_SET_S(cpu, size, set);
	return 0;
}

STAND_IN(int, sched_yield, (void))
{
	model_yield();
	return 0;
}

STAND_IN(int, pthread_create,
	 (pthread_t * thread, const pthread_attr_t *attr, void *(*body)(void *arg), void *arg))
{
	(void)attr;
	*thread = (pthread_t)model_spawn(body, arg);
	return 0;
}

STAND_IN(int, pthread_join, (pthread_t thread, void **result))
{
	(void)result;
	model_join((void *)thread);
	return 0;
}

STAND_IN(pthread_t, pthread_self, (void))
{
	return (pthread_t)model_this_thread();
}

DOES_NOTHING(__pthread_register_cancel)
DOES_NOTHING(__pthread_unregister_cancel)
DOES_NOTHING(fopen)
DOES_NOTHING(getpriority)
DOES_NOTHING(prctl)
DOES_NOTHING(pthread_sigmask)

STAND_IN(void *, malloc, (size_t size))
{
	return memory_allocate(size, 1);
}

STAND_IN(void *, calloc, (size_t count, size_t size))
{
	return memory_allocate(count * size, 1);
}

STAND_IN(void *, aligned_alloc, (size_t alignment, size_t size))
{
	return memory_allocate(size, alignment);
}

STAND_IN(char *, strdup, (const char *text))
{
	size_t size = strlen(text) + 1;

	return memcpy(memory_allocate(size, 1), text, size);
}

STAND_IN(void *, realloc, (void *block, size_t size))
{
	size_t old_size = memory_size_of(block);
	void *moved = memory_allocate(size, 1);

	if (block)
		memcpy(moved, block, old_size < size ? old_size : size);
	memory_free(ACCESS(block, old_size));
	return moved;
}

STAND_IN(void, free, (void *block))
{
	memory_free(ACCESS(block, memory_size_of(block)));
}

STAND_IN(void *, mmap, (void *address, size_t size))
{
	(void)address;
	return memory_allocate(size, PAGE);
}

STAND_IN(int, munmap, (void *address, size_t size))
{
	memory_free(ACCESS(address, size));
	return 0;
}

STAND_IN(int, madvise, (void *address, size_t size, int advice))
{
	if (advice == MADV_DONTNEED)
		memory_discard(ACCESS(address, size));
	return 0;
}

STAND_IN(void *, memset, (void *to, int byte, size_t size))
{
	memory_write(ACCESS(to, size));
	return memset(to, byte, size);
}

STAND_IN(void *, memmove, (void *to, const void *from, size_t size))
{
	memory_read(ACCESS(from, size));
	memory_write(ACCESS(to, size));
	return memmove(to, from, size);
}

void *stand_in_memcpy(void *to, const void *from, size_t size) __asm__("__wrap_memcpy")
	__attribute__((alias("__wrap_memmove")));
