/* SPDX-License-Identifier: MIT */
/*
 * Threads that wait for something that any one of them can use: a task, an item, or room.
 *
 * A system call for each such thing would cost a hundred times the thing itself. So a signal wakes
 * a sleeper only if no waiter is already on its way, by searching (spinning briefly) or by having
 * been chosen. In return, whoever comes out of tide_waitlist_wait() must signal again if any is
 * left, before it does anything that may take long. That is called the relay.
 *
 * No wake-up is lost, because each side writes and then reads across a full barrier:
 *
 *	signaller			waiter
 *	provides the thing		changes the list's state
 *	barrier				barrier
 *	reads the list's state		looks for the thing
 */
#ifndef TIDE_WAITLIST_H
#define TIDE_WAITLIST_H

#include "base/list.h"
#include "lock.h"

/* The state: a count of sleepers, a count of those chosen and not yet running, and a searcher. */
#define TIDE_ONE_ASLEEP UINT64_C(1)
#define TIDE_ONE_CHOSEN (UINT64_C(1) << 32)
#define TIDE_SEARCHING (UINT64_C(1) << 63)

enum {
	TIDE_WAKE_NEWEST = 1 << 0, /* rather than the oldest */
	TIDE_SEARCH_FIRST = 1 << 1,
};

struct tide_waitlist {
	_Atomic uint64_t state; /* its count of sleepers changes under the lock */
	struct tide_lock lock;
	unsigned int flags;	   /* constant */
	struct tide_list sleepers; /* under the lock; oldest first */
};

/* When a waiter wants to stop waiting, as things stand: 0 for now. Called with no lock held. */
typedef int64_t tide_until_fn(void *context);

void tide_waitlist_init(struct tide_waitlist *list, unsigned int flags);

/* Wait until chosen, or until the time that @until gives. It is asked again after each poke. */
void tide_waitlist_wait(struct tide_waitlist *list, tide_until_fn *until, void *context);

/* Choose sleepers until @count waiters are on their way. */
void tide_waitlist_wake(struct tide_waitlist *list, size_t count);

/* Have the @count oldest sleepers ask their @until again. They keep their turn. */
void tide_waitlist_poke(struct tide_waitlist *list, size_t count);

static inline bool tide_waitlist_has_sleepers(struct tide_waitlist *list)
{
	return atomic_load(&list->state) % TIDE_ONE_CHOSEN != 0;
}

/* Some sleep, and none is on its way. The caller supplies the signaller's barrier. */
static inline bool tide_waitlist_needs_signal(struct tide_waitlist *list)
{
	return atomic_load(&list->state) - 1 < TIDE_ONE_CHOSEN - 1;
}

static inline void tide_waitlist_signal(struct tide_waitlist *list)
{
	if (tide_unlikely(tide_waitlist_needs_signal(list)))
		tide_waitlist_wake(list, 1);
}

/* The barrier of the table above, for a side whose write or read is not sequentially consistent. */
static inline void tide_waitlist_barrier(void)
{
#ifdef TIDE_TSAN
	/* gcc refuses a fence here. The sanitizer does a real swap, which orders as much. */
	_Atomic int unshared = 0;

	atomic_exchange(&unshared, 1);
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

#endif
