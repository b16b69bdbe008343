/* SPDX-License-Identifier: MIT */
#include "sync/store.h"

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
