/* SPDX-License-Identifier: MIT */
/* The backend's store, as the pool and the blocking queue both use it. */
#ifndef TIDE_STORE_H
#define TIDE_STORE_H

#include "backend.h"
#include "base/spin.h"

bool tide_store_take_slow(struct tide_store *store, struct tide_item *item);

/* Pop, waiting out threads that are in mid-operation. False if the store is empty. */
static inline bool tide_store_take(struct tide_store *store, struct tide_item *item)
{
	enum tide_pop result = tide_store_pop(store, item);

	if (tide_unlikely(result == TIDE_POP_RETRY))
		return tide_store_take_slow(store, item);
	return result == TIDE_POP_ITEM;
}

/* Push, with the moments before and after it marked for the tests. */
static inline int tide_store_put(struct tide_store *store, struct tide_item item)
{
	int err;

	tide_race("store: has a place, not pushed");
	err = tide_store_push(store, item);
	tide_race("store: pushed, nobody told");
	return err;
}

/* As tide_store_sweep_some(), or a whole sweep if the backend lacks that. */
void tide_store_sweep_step(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context);

/* As tide_store_peek(). Returns 0, -EBUSY, or -ENOSYS if the backend lacks that. */
int tide_store_try_peek(struct tide_store *store,
			bool (*visit)(struct tide_item item, void *context), void *context);

/* As tide_store_push_many(), whether or not the backend has that. */
size_t tide_store_put_many(struct tide_store *store, const struct tide_item *items, size_t count);

#endif
