/* SPDX-License-Identifier: MIT */
#include "sync/store.h"

#include <errno.h>

bool tide_store_take_slow(struct tide_store *store, struct tide_item *item)
{
	unsigned int tries = 0;
	enum tide_pop result;

	do {
		tide_race("store: pop must retry");
		tide_back_off(&tries);
		result = tide_store_pop(store, item);
	} while (result == TIDE_POP_RETRY);
	return result == TIDE_POP_ITEM;
}

#pragma weak tide_store_push_many

size_t tide_store_put_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	size_t (*push_many)(struct tide_store *, const struct tide_item *, size_t) =
		tide_store_push_many;
	size_t pushed = 0;

	if (push_many)
		return push_many(store, items, count);
	while (pushed < count && !tide_store_push(store, items[pushed]))
		pushed++;
	return pushed;
}

#pragma weak tide_store_sweep_some

void tide_store_sweep_step(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context)
{
	void (*sweep_some)(struct tide_store *, bool (*)(struct tide_item, void *), void *) =
		tide_store_sweep_some;

	(sweep_some ? sweep_some : tide_store_sweep)(store, reap, context);
}

#pragma weak tide_store_peek

int tide_store_try_peek(struct tide_store *store,
			bool (*visit)(struct tide_item item, void *context), void *context)
{
	bool (*peek)(struct tide_store *, bool (*)(struct tide_item, void *), void *) =
		tide_store_peek;

	if (!peek)
		return -ENOSYS;
	return peek(store, visit, context) ? 0 : -EBUSY;
}
