/* SPDX-License-Identifier: MIT */
/*
 * The check that every task ran exactly once.
 *
 * Each thread counts the tokens that it sent and those that it ran, and adds up a 64-bit hash of
 * each, on a cache line of its own. Over all threads the two sides must agree: a loss or a repeat
 * changes the count, and one that hides the other changes the sum.
 */
#ifndef BENCH_LEDGER_H
#define BENCH_LEDGER_H

#include <stdalign.h>

#include "harness/thread.h"

/* Written by its own thread only. The count publishes the sum and the task's effects. */
struct tally {
	_Atomic uint64_t count;
	_Atomic uint64_t sum;
};

struct account {
	alignas(128) struct tally sent;
	struct tally ran;
	struct account *next; /* fixed before the account is published */
};

extern _Thread_local struct account *own_account;

/* Posted when a thread first sends or runs a task, and when such a thread exits. */
extern struct event thread_arrived, thread_left;

struct account *ledger_open_account(void);

static inline struct account *ledger_account(void)
{
	return own_account ? own_account : ledger_open_account();
}

static inline void tally_add(struct tally *tally, uint64_t token)
{
	uint64_t count = atomic_load_explicit(&tally->count, memory_order_relaxed);
	uint64_t sum = atomic_load_explicit(&tally->sum, memory_order_relaxed);
	uint64_t hash = token * UINT64_C(0x9e3779b97f4a7c15);

	/* Not linear, or repeating one token twice would make up for losing its neighbours. */
	hash *= hash >> 32 | 1;
	atomic_store_explicit(&tally->sum, sum + hash, memory_order_relaxed);
	atomic_store_explicit(&tally->count, count + 1, memory_order_release);
}

/* Tasks sent that have not run. It may be too high while tasks run, but never too low. */
int64_t ledger_pending(void);

/* Once nothing more is being sent: waits for every task, and fails unless each ran once. */
void ledger_settle(void);

#endif
