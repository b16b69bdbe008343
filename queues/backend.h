/* SPDX-License-Identifier: MIT */
/*
 * What a queue backend provides: a multi-producer, multi-consumer FIFO of items held by value.
 *
 * A backend only stores. Capacity, sleeping and waking belong to the core. Exactly one backend is
 * linked in, so these are direct calls. All but create and destroy may overlap freely.
 */
#ifndef TIDE_BACKEND_H
#define TIDE_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Opaque to the backend: any two words are an item, zeroes too. If fn is NULL, the consumer will
 * probably read what arg points to, so it pays to prefetch that.
 */
struct tide_item {
	void (*fn)(void *arg);
	void *arg;
};

enum tide_pop {
	TIDE_POP_ITEM,
	TIDE_POP_EMPTY, /* every push that returned before the call has been taken */
	TIDE_POP_RETRY, /* another thread is in mid-operation, and may be hiding items */
};

/* Storage for more than this many items is given back as it empties, whatever the capacity. */
#define TIDE_STORE_KEEP_MAX ((size_t)1 << 18)

/* About how many items tide_store_sweep_some() offers. */
#define TIDE_SWEEP_STEP 256

struct tide_store;

/* What tide_backend() returns. */
const char *tide_store_name(void);

/* An empty store that costs little, or NULL for lack of memory. */
struct tide_store *tide_store_create(void);

/* Items that remain are forgotten. */
void tide_store_destroy(struct tide_store *store);

/*
 * Append, growing the storage if need be. Returns 0, or -ENOMEM with nothing changed. If one push
 * returns before another starts, its item comes out first. A push releases, and the pop or sweep
 * that meets its item acquires.
 */
int tide_store_push(struct tide_store *store, struct tide_item item);

/*
 * Optional: without it the core pushes one at a time. Append the first so many of @count items, in
 * order, and return how many. That is fewer only for lack of memory.
 */
size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count);

/* Take the oldest item. *item is meaningful only with TIDE_POP_ITEM. */
enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item);

/*
 * True only if, at some instant of the call, every push that had returned had been taken. It may
 * be wrongly false while another call is in progress, and from the step of a sweep until a pop
 * finds the store empty, but not otherwise. Idle workers poll it, so it writes nothing.
 */
bool tide_store_is_empty(struct tide_store *store);

/*
 * Advice: no more than @capacity items are expected from now on. Give back storage beyond that,
 * now or as the backlog drains. It neither limits pushes nor loses items, and its cost should not
 * grow with the backlog. Until the first call, the advice is SIZE_MAX.
 */
void tide_store_resize(struct tide_store *store, size_t capacity);

/*
 * Offer @reap each item whose push returned before the call and that is not popped meanwhile.
 * Remove those for which it returns true, and keep the order of the rest. Cannot fail. @reap may
 * run under the store's locks, so it does not call the store.
 */
void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context);

/*
 * Optional: without it the core sweeps in full. One step of a sweep, whose cost does not grow with
 * the backlog. It goes on from where the last step stopped, and starts over at the end. Enough steps
 * offer @reap every item, but for some thousands at either end of each stretch of storage.
 */
void tide_store_sweep_some(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context);

/*
 * Optional: without it tide_pool_dump() cannot list the store's tasks. Show @visit the items, the oldest
 * first, until it returns false. None is popped while it is shown, and @visit does not call the store.
 * It neither waits nor allocates: if a lock is taken, it shows nothing and returns false.
 */
bool tide_store_peek(struct tide_store *store, bool (*visit)(struct tide_item item, void *context),
		     void *context);

#endif
