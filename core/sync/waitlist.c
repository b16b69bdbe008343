/* SPDX-License-Identifier: MIT */
#include "sync/waitlist.h"

/*
 * A searcher looks seldom, since each look takes cache lines from the thread that it waits for.
 * It gives up in less time than sleeping and being woken would cost.
 */
#define SEARCH_PAUSE 2000
#define SEARCH_LOOKS 2

enum {
	WAITER_ASLEEP,
	WAITER_POKED,
	WAITER_CHOSEN /* and unlinked; the list does not touch the waiter again */
};

struct waiter {
	struct tide_list link; /* under the list's lock */
	_Atomic uint32_t word; /* others write it under the lock; its owner only clears a poke */
};

void tide_waitlist_init(struct tide_waitlist *list, unsigned int flags)
{
	atomic_init(&list->state, 0);
	atomic_init(&list->lock.word, TIDE_UNLOCKED);
	list->flags = flags;
	tide_list_init(&list->sleepers);
}

static void stop_being(struct tide_waitlist *list, uint64_t role)
{
	atomic_fetch_sub(&list->state, role);
	/* Pairs with the signallers that saw us on our way: our next look finds their things. */
	tide_waitlist_barrier();
}

static bool search(struct tide_waitlist *list, tide_until_fn *until, void *context)
{
	bool found = false;

	if (atomic_fetch_or(&list->state, TIDE_SEARCHING) & TIDE_SEARCHING)
		return false;
	for (int look = 0; look < SEARCH_LOOKS && !found; look++) {
		tide_spin(SEARCH_PAUSE);
		found = until(context) == 0;
	}
	tide_race("waitlist: search is over");
	stop_being(list, TIDE_SEARCHING);
	return found;
}

static void lie_down(struct tide_waitlist *list, struct waiter *waiter)
{
	tide_lock(&list->lock);
	tide_list_append(&list->sleepers, &waiter->link);
	atomic_fetch_add(&list->state, TIDE_ONE_ASLEEP);
	tide_unlock(&list->lock);
	/* Pairs with each signaller's: it sees us asleep, or our next look finds its thing. */
	tide_waitlist_barrier();
}

static bool is_chosen(struct waiter *waiter)
{
	return atomic_load(&waiter->word) == WAITER_CHOSEN;
}

static void get_up(struct tide_waitlist *list, struct waiter *waiter)
{
	bool chosen = is_chosen(waiter);

	if (!chosen) {
		tide_lock(&list->lock);
		chosen = is_chosen(waiter);
		if (!chosen) {
			tide_list_remove(&waiter->link);
			atomic_fetch_sub(&list->state, TIDE_ONE_ASLEEP);
		}
		tide_unlock(&list->lock);
	}
	if (chosen)
		stop_being(list, TIDE_ONE_CHOSEN);
}

void tide_waitlist_wait(struct tide_waitlist *list, tide_until_fn *until, void *context)
{
	/* Not on the stack: a chooser's wake can follow our return, and memcheck checks its word. */
	static _Thread_local struct waiter waiter;

	if ((list->flags & TIDE_SEARCH_FIRST) && search(list, until, context))
		return;

	atomic_store_explicit(&waiter.word, WAITER_ASLEEP, memory_order_relaxed);
	tide_race("waitlist: about to lie down");
	lie_down(list, &waiter);
	while (!is_chosen(&waiter)) {
		uint32_t poked = WAITER_POKED;
		int64_t deadline;

		/* Before asking, so that a poke that comes later keeps us from sleeping. */
		atomic_compare_exchange_strong(&waiter.word, &poked, WAITER_ASLEEP);
		deadline = until(context);
		if (tide_has_passed(deadline))
			break;
		tide_race("waitlist: about to sleep");
		tide_futex_wait(&waiter.word, WAITER_ASLEEP, deadline);
	}
	tide_race("waitlist: about to get up");
	get_up(list, &waiter);
}

static size_t on_their_way(uint64_t state)
{
	return (size_t)((state & ~TIDE_SEARCHING) / TIDE_ONE_CHOSEN + state / TIDE_SEARCHING);
}

/* The word to wake, or NULL if nobody sleeps or @count are on their way. */
static _Atomic uint32_t *choose(struct tide_waitlist *list, size_t count)
{
	_Atomic uint32_t *word = NULL;

	tide_lock(&list->lock);
	if (tide_waitlist_has_sleepers(list) && on_their_way(atomic_load(&list->state)) < count) {
		struct tide_list *link =
			list->flags & TIDE_WAKE_NEWEST ? list->sleepers.prev : list->sleepers.next;

		tide_list_remove(link);
		atomic_fetch_add(&list->state, TIDE_ONE_CHOSEN - TIDE_ONE_ASLEEP);
		word = &((struct waiter *)link)->word;
		atomic_store(word, WAITER_CHOSEN);
	}
	tide_unlock(&list->lock);
	return word;
}

void tide_waitlist_wake(struct tide_waitlist *list, size_t count)
{
	/* Bounded by the sleepers of now, or those that lie down again could keep us here. */
	size_t asleep = (size_t)(atomic_load(&list->state) % TIDE_ONE_CHOSEN);
	_Atomic uint32_t *word;

	for (size_t left = count < asleep ? count : asleep; left && (word = choose(list, count));
	     left--) {
		tide_race("waitlist: has chosen, not woken");
		tide_futex_wake(word, 1);
	}
}

void tide_waitlist_poke(struct tide_waitlist *list, size_t count)
{
	if (!tide_waitlist_has_sleepers(list))
		return;

	tide_lock(&list->lock);
	for (struct tide_list *link = list->sleepers.next; count && link != &list->sleepers;
	     link = link->next, count--) {
		struct waiter *waiter = (struct waiter *)link;

		if (atomic_exchange(&waiter->word, WAITER_POKED) == WAITER_ASLEEP)
			tide_futex_wake(&waiter->word, 1);
	}
	tide_unlock(&list->lock);
}
