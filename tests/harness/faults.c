/* SPDX-License-Identifier: MIT */
#include <sys/mman.h>

#include "faults.h"
#include "harness.h"
#include "threads.h"

struct fault memory_fault, thread_fault, advice_fault;

static _Atomic uint64_t blocks, mapped_bytes, threads;
static _Thread_local uint64_t own_calls;

static void arm(struct fault *fault, uint64_t successes, uint64_t failures, uint64_t chances)
{
	uint64_t last_good_call = fault->calls + successes;

	fault_disarm(fault);
	fault->last_good_call = last_good_call;
	fault->last_bad_call = last_good_call + failures;
	fault->one_in = chances;
}

void fault_arm(struct fault *fault, uint64_t successes)
{
	arm(fault, successes, INT64_MAX, 1);
}

void fault_arm_once(struct fault *fault, uint64_t successes)
{
	arm(fault, successes, 1, 1);
}

void fault_arm_at_random(struct fault *fault, uint64_t chances)
{
	arm(fault, 0, INT64_MAX, chances);
}

void fault_disarm(struct fault *fault)
{
	fault->one_in = 0;
}

uint64_t fallible_calls(void)
{
	return own_calls;
}

static bool fault_strikes(struct fault *fault)
{
	uint64_t call = tally(&fault->calls, 1), chances = peek(&fault->one_in);
	uint64_t sequence = test_options.seed + call;

	own_calls++;
	if (!chances || call <= peek(&fault->last_good_call) ||
	    call > peek(&fault->last_bad_call) || random_below(&sequence, chances))
		return false;
	tally(&fault->strikes, 1);
	errno = ENOMEM;
	return true;
}

static atomic_bool stall_next_creation;
static struct latch creation_stalled, creation_resumed;

void call_start_creating(struct call *call, int (*fn)(void *arg), void *arg)
{
	stall_next_creation = true;
	call_start(call, fn, arg);
	latch_wait(&creation_stalled, creation_resumed.count + 1);
}

void creation_resume(void)
{
	latch_add(&creation_resumed, 1);
}

static void stall_if_told(void)
{
	if (atomic_exchange_explicit(&stall_next_creation, false, memory_order_relaxed))
		latch_wait(&creation_resumed, latch_add(&creation_stalled, 1));
}

struct holdings holdings(void)
{
	return (struct holdings){ (int64_t)blocks, (int64_t)mapped_bytes, (int64_t)threads };
}

void check_nothing_leaked(struct holdings before)
{
	struct holdings after = holdings();

	CHECK_EQ(after.blocks - before.blocks, 0);
	CHECK_EQ(after.mapped_bytes - before.mapped_bytes, 0);
	CHECK_EQ(after.threads - before.threads, 0);
}

/* Each name here is also in the list of wrapped functions in meson.build. */
#define WRAP(type, name, parameters)                          \
	type real_##name parameters __asm__("__real_" #name); \
	type wrap_##name parameters __asm__("__wrap_" #name); \
	type wrap_##name parameters

static void *count_block(void *block)
{
	tally(&blocks, block != NULL);
	return block;
}

WRAP(void *, malloc, (size_t size))
{
	return fault_strikes(&memory_fault) ? NULL : count_block(real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
	return fault_strikes(&memory_fault) ? NULL : count_block(real_calloc(count, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
	return fault_strikes(&memory_fault) ? NULL
					    : count_block(real_aligned_alloc(alignment, size));
}

WRAP(void *, strdup, (const char *text))
{
	return fault_strikes(&memory_fault) ? NULL : count_block(real_strdup(text));
}

WRAP(void *, realloc, (void *old, size_t size))
{
	if (fault_strikes(&memory_fault))
		return NULL;
	return old ? real_realloc(old, size) : count_block(real_malloc(size));
}

WRAP(void, free, (void *block))
{
	tally(&blocks, -(block != NULL));
	real_free(block);
}

static void *count_mapping(void *at, size_t size)
{
	if (at != MAP_FAILED)
		tally(&mapped_bytes, (int64_t)size);
	return at;
}

/* Meson asks for 64-bit file offsets, under which glibc renames mmap, and musl does not. */
#ifdef __GLIBC__
WRAP(void *, mmap64, (void *at, size_t size, int prot, int flags, int fd, off_t from))
#define real_mmap real_mmap64
#else
WRAP(void *, mmap, (void *at, size_t size, int prot, int flags, int fd, off_t from))
#endif
{
	if (fault_strikes(&memory_fault))
		return MAP_FAILED;
	return count_mapping(real_mmap(at, size, prot, flags, fd, from), size);
}

WRAP(int, munmap, (void *at, size_t size))
{
	tally(&mapped_bytes, -(int64_t)size);
	return real_munmap(at, size);
}

WRAP(int, madvise, (void *at, size_t size, int advice))
{
	return fault_strikes(&advice_fault) ? -1 : real_madvise(at, size, advice);
}

/* NOLINTBEGIN(readability-redundant-declaration): the header has the real ones too */
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attr, void *(*fn)(void *arg), void *arg))
{
	int error;

	stall_if_told();
	error = fault_strikes(&thread_fault) ? EAGAIN : real_pthread_create(thread, attr, fn, arg);
	tally(&threads, !error);
	return error;
}

WRAP(int, pthread_join, (pthread_t thread, void **result))
{
	int error = real_pthread_join(thread, result);

	tally(&threads, -!error);
	return error;
}
/* NOLINTEND(readability-redundant-declaration) */
