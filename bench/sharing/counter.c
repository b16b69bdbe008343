// SPDX-License-Identifier: MIT
/* Linked in place of ThreadSanitizer's runtime. Each function does what is asked, and counts it. */
#include "counter.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE 64
#define MOST_THREADS 128
#define SLOT_BITS 17
#define SLOTS (1u << SLOT_BITS)

struct count {
	uintptr_t line, site;
	uint32_t writes, visits;
	uint64_t stretch; /* in which the line was last written */
};

/* One thread's. A stretch ends at each step, and at the start and end of a hold of a lock. */
struct table {
	struct count slots[SLOTS];
	unsigned int used;
	uint64_t stretch;
	const void *lock; /* the outermost that it holds */
};

static struct table tables[MOST_THREADS];
static atomic_uint threads;
static atomic_bool counting;

void die(const char *why)
{
	fprintf(stderr, "%s\n", why);
	_Exit(1);
}

static struct table *own_table(void)
{
	static _Thread_local struct table *own;
	unsigned int number;

	if (own)
		return own;
	number = atomic_fetch_add(&threads, 1);
	if (number >= MOST_THREADS)
		die("too many threads to count");
	own = &tables[number];
	own->stretch = 1;
	return own;
}

static struct count *find(struct table *table, uintptr_t line, uintptr_t site)
{
	uint64_t slot = (line + 31 * site) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);

	for (;; slot = (slot + 1) % SLOTS) {
		struct count *count = &table->slots[slot];

		if (count->line == line && count->site == site)
			return count;
		if (count->line)
			continue;
		if (++table->used > SLOTS / 4 * 3)
			die("too many lines to count: raise SLOT_BITS");
		*count = (struct count){ .line = line, .site = site };
		return count;
	}
}

static void note(const void *address, size_t size, bool is_update, const void *site)
{
	uintptr_t start = (uintptr_t)address;
	struct table *table = own_table();

	if (!atomic_load(&counting))
		return;
	for (uintptr_t line = start / LINE; line * LINE < start + size; line++) {
		struct count *total = find(table, line, 0);

		total->writes++;
		if (total->stretch == table->stretch && (!is_update || table->lock))
			continue;
		total->stretch = table->stretch;
		total->visits++;
		find(table, line, (uintptr_t)site)->visits++;
	}
}

void counter_step(void)
{
	struct table *table = own_table();

	table->lock = NULL;
	table->stretch++;
}

/* A lock is known by its shape: an acquiring compare-and-swap from 0 to 1, and later a store. */
static void note_lock(const void *lock)
{
	if (own_table()->lock)
		return;
	counter_step();
	own_table()->lock = lock;
}

static void note_unlock(const void *lock)
{
	if (own_table()->lock == lock)
		counter_step();
}

void counter_start(void)
{
	atomic_store(&counting, true);
}

void counter_stop(void)
{
	atomic_store(&counting, false);
}

void counter_print(bool with_sites)
{
	for (unsigned int thread = 0; thread < atomic_load(&threads); thread++) {
		for (unsigned int slot = 0; slot < SLOTS; slot++) {
			const struct count *count = &tables[thread].slots[slot];

			if (count->line && (with_sites || !count->site))
				printf("%u %" PRIuPTR " %" PRIuPTR " %" PRIu32 " %" PRIu32 "\n",
				       thread, count->line, count->site, count->writes,
				       count->visits);
		}
	}
}

/* The compiler chooses these names. Every atomic operation is done in the strongest order. */
// NOLINTBEGIN(bugprone-reserved-identifier, misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define CALLER __builtin_return_address(0)

#define PLAIN(name, size, ...)                 \
	void __tsan_read##name(__VA_ARGS__)    \
	{                                      \
	}                                      \
	void __tsan_write##name(__VA_ARGS__)   \
	{                                      \
		note(at, size, false, CALLER); \
	}

#define UPDATE(bits, name)                                                           \
	uint##bits##_t __tsan_atomic##bits##_##name(_Atomic uint##bits##_t *at,      \
						    uint##bits##_t value, int order) \
	{                                                                            \
		note((void *)at, sizeof(value), true, CALLER);                       \
		return atomic_##name(at, value);                                     \
	}

#define COMPARE(bits, strength)                                                                   \
	bool __tsan_atomic##bits##_compare_exchange_##strength(                                   \
		_Atomic uint##bits##_t *at, uint##bits##_t *old, uint##bits##_t value, int order, \
		int failure_order)                                                                \
	{                                                                                         \
		if (!atomic_compare_exchange_strong(at, old, value))                              \
			return false;                                                             \
		if (*old == 0 && value == 1 && order == memory_order_acquire)                     \
			note_lock((void *)at);                                                    \
		note((void *)at, sizeof(value), true, CALLER);                                    \
		return true;                                                                      \
	}

#define ATOMICS(bits)                                                                      \
	uint##bits##_t __tsan_atomic##bits##_load(_Atomic uint##bits##_t *at, int order)   \
	{                                                                                  \
		return atomic_load(at);                                                    \
	}                                                                                  \
	void __tsan_atomic##bits##_store(_Atomic uint##bits##_t *at, uint##bits##_t value, \
					 int order)                                        \
	{                                                                                  \
		note((void *)at, sizeof(value), false, CALLER);                            \
		note_unlock((void *)at);                                                   \
		atomic_store(at, value);                                                   \
	}                                                                                  \
	UPDATE(bits, exchange)                                                             \
	UPDATE(bits, fetch_add)                                                            \
	UPDATE(bits, fetch_sub)                                                            \
	UPDATE(bits, fetch_and)                                                            \
	UPDATE(bits, fetch_or)                                                             \
	UPDATE(bits, fetch_xor)                                                            \
	COMPARE(bits, strong)                                                              \
	COMPARE(bits, weak)

PLAIN(1, 1, void *at)
PLAIN(2, 2, void *at)
PLAIN(4, 4, void *at)
PLAIN(8, 8, void *at)
PLAIN(16, 16, void *at)
PLAIN(_range, size, void *at, size_t size)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(int order)
{
	atomic_thread_fence(memory_order_seq_cst);
}

void __tsan_atomic_signal_fence(int order)
{
}

void __tsan_init(void)
{
}
// NOLINTEND(bugprone-reserved-identifier, misc-unused-parameters)
