/* SPDX-License-Identifier: MIT */
/* A backend of one's own: a circular array that doubles, under one lock. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend.h"

#define FIRST_SLOTS 256

struct tide_store {
	pthread_mutex_t lock;	 /* protects the rest */
	struct tide_item *items; /* mapped, since free() may keep what it is given */
	size_t slots;		 /* 0, or a power of two */
	size_t head;
	size_t keep;	      /* items for which an empty store keeps room */
	_Atomic size_t count; /* also read with no lock */
};

static struct tide_item *nth_item(struct tide_store *store, size_t n)
{
	return &store->items[(store->head + n) & (store->slots - 1)];
}

static void replace_array(struct tide_store *store, struct tide_item *items, size_t slots)
{
	if (store->items)
		munmap(store->items, store->slots * sizeof(*items));
	store->items = items;
	store->slots = slots;
	store->head = 0;
}

static int double_array(struct tide_store *store)
{
	size_t slots = store->slots ? 2 * store->slots : FIRST_SLOTS;
	struct tide_item *items = mmap(NULL, slots * sizeof(*items), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (items == MAP_FAILED)
		return -ENOMEM;
	for (size_t n = 0; n < store->count; n++)
		items[n] = *nth_item(store, n);
	replace_array(store, items, slots);
	return 0;
}

static void drop_surplus_array(struct tide_store *store)
{
	if (store->count == 0 && store->slots > FIRST_SLOTS && store->slots / 2 >= store->keep)
		replace_array(store, NULL, 0);
}

const char *tide_store_name(void)
{
	return "simple";
}

struct tide_store *tide_store_create(void)
{
	struct tide_store *store = calloc(1, sizeof(*store));

	if (!store)
		return NULL;
	pthread_mutex_init(&store->lock, NULL);
	store->keep = TIDE_STORE_KEEP_MAX;
	return store;
}

void tide_store_destroy(struct tide_store *store)
{
	replace_array(store, NULL, 0);
	pthread_mutex_destroy(&store->lock);
	free(store);
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	int err = 0;

	pthread_mutex_lock(&store->lock);
	if (store->count == store->slots)
		err = double_array(store);
	if (!err)
		*nth_item(store, store->count++) = item;
	pthread_mutex_unlock(&store->lock);
	return err;
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	enum tide_pop result = TIDE_POP_EMPTY;

	pthread_mutex_lock(&store->lock);
	if (store->count) {
		*item = *nth_item(store, 0);
		store->head++;
		store->count--;
		drop_surplus_array(store);
		result = TIDE_POP_ITEM;
	}
	pthread_mutex_unlock(&store->lock);
	return result;
}

bool tide_store_is_empty(struct tide_store *store)
{
	return store->count == 0;
}

void tide_store_resize(struct tide_store *store, size_t capacity)
{
	pthread_mutex_lock(&store->lock);
	store->keep = capacity < TIDE_STORE_KEEP_MAX ? capacity : TIDE_STORE_KEEP_MAX;
	drop_surplus_array(store);
	pthread_mutex_unlock(&store->lock);
}

void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context)
{
	size_t kept = 0;

	pthread_mutex_lock(&store->lock);
	for (size_t n = 0; n < store->count; n++) {
		if (!reap(*nth_item(store, n), context))
			*nth_item(store, kept++) = *nth_item(store, n);
	}
	store->count = kept;
	drop_surplus_array(store);
	pthread_mutex_unlock(&store->lock);
}
