/* SPDX-License-Identifier: MIT */
/*
 * A linked queue with one lock for each end.
 *
 * The links join segments of some thousand items. The ends meet only in the count of pushes, which
 * consumers read again when they have used up what they last saw of it.
 */
#include <errno.h>

#include "blocks.h"
#include "hot_lock.h"

#define SEGMENT_ITEMS (TIDE_BLOCK_BYTES / sizeof(struct tide_item) - 1)

struct segment {
	struct tide_item items[SEGMENT_ITEMS];
	struct segment *next; /* set before the push that fills its first slot is counted */
};

/* The next slot. At the end of a segment it stays there until the next one is needed. */
struct cursor {
	struct segment *segment;
	size_t index;
};

/* H: head_lock. T: tail_lock, which nests inside it. The counts are also read with no lock. */
struct tide_store {
	TIDE_OWN_LINE struct tide_hot_lock head_lock;
	struct cursor head;    /* H */
	size_t pushed_seen;    /* H: may lag behind pushed, never lead it */
	_Atomic size_t popped; /* H */

	TIDE_OWN_LINE struct tide_hot_lock tail_lock;
	struct cursor tail;    /* T; no segment before the first push */
	struct segment *first; /* T: set by a push that finds no segment */
	_Atomic size_t pushed; /* T */

	TIDE_OWN_LINE struct tide_blocks blocks;
};

const char *tide_store_name(void)
{
	return "mutex";
}

/* The link to the segment after the cursor's. */
static struct segment **next_link(struct tide_store *store, const struct cursor *cursor)
{
	return cursor->segment ? &cursor->segment->next : &store->first;
}

/* Step over a slot, in a segment that is known to exist. */
static struct tide_item *advance(struct tide_store *store, struct cursor *cursor)
{
	if (tide_unlikely(cursor->index == SEGMENT_ITEMS))
		*cursor = (struct cursor){ *next_link(store, cursor), 0 };
	return &cursor->segment->items[cursor->index++];
}

static void release_chain(struct tide_store *store, struct segment *segment)
{
	while (segment) {
		struct segment *next = segment->next;

		tide_blocks_put(&store->blocks, segment);
		segment = next;
	}
}

struct tide_store *tide_store_create(void)
{
	struct tide_store *store = tide_alloc_lines(sizeof(*store));

	if (!store)
		return NULL;
	store->head.index = SEGMENT_ITEMS;
	store->tail.index = SEGMENT_ITEMS;
	store->pushed = store->popped = store->pushed_seen = tide_origin(1);
	tide_store_resize(store, SIZE_MAX);
	return store;
}

void tide_store_destroy(struct tide_store *store)
{
	tide_blocks_keep(&store->blocks, 0);
	release_chain(store, store->head.segment ? store->head.segment : store->first);
	free(store);
}

static TIDE_COLD bool link_segment(struct tide_store *store)
{
	struct segment *segment = tide_blocks_get(&store->blocks);

	if (!segment)
		return false;
	segment->next = NULL;
	*next_link(store, &store->tail) = segment;
	return true;
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	size_t pushed;

	tide_hot_lock(&store->tail_lock);
	if (tide_unlikely(store->tail.index == SEGMENT_ITEMS) && !link_segment(store)) {
		tide_hot_unlock(&store->tail_lock);
		return -ENOMEM;
	}
	*advance(store, &store->tail) = item;
	pushed = atomic_load_explicit(&store->pushed, memory_order_relaxed);
	tide_race("push: stored, not counted");
	/* Publishes the item and the link; pairs with the acquire in tide_store_pop(). */
	atomic_store_explicit(&store->pushed, pushed + 1, memory_order_release);
	tide_hot_unlock(&store->tail_lock);
	return 0;
}

size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	size_t stored = 0, pushed;

	tide_hot_lock(&store->tail_lock);
	while (stored < count && (store->tail.index != SEGMENT_ITEMS || link_segment(store))) {
		struct tide_item *slot = advance(store, &store->tail);
		size_t run = SEGMENT_ITEMS - store->tail.index + 1;

		if (run > count - stored)
			run = count - stored;
		memcpy(slot, items + stored, run * sizeof(*items));
		store->tail.index += run - 1;
		stored += run;
	}
	pushed = atomic_load_explicit(&store->pushed, memory_order_relaxed);
	/* Publishes the items and the links; pairs with the acquire in tide_store_pop(). */
	atomic_store_explicit(&store->pushed, pushed + stored, memory_order_release);
	tide_hot_unlock(&store->tail_lock);
	return stored;
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	struct segment *used_up;
	size_t popped;

	tide_hot_lock(&store->head_lock);
	popped = atomic_load_explicit(&store->popped, memory_order_relaxed);
	if (popped == store->pushed_seen) {
		/* Pairs with the release in tide_store_push(). */
		store->pushed_seen = atomic_load_explicit(&store->pushed, memory_order_acquire);
		if (popped == store->pushed_seen) {
			tide_hot_unlock(&store->head_lock);
			return TIDE_POP_EMPTY;
		}
	}
	used_up = store->head.index == SEGMENT_ITEMS ? store->head.segment : NULL;
	*item = *advance(store, &store->head);
	tide_race("pop: read, not counted");
	/* Pairs with the acquire in tide_store_is_empty(), which must not see an older pushed. */
	atomic_store_explicit(&store->popped, popped + 1, memory_order_release);
	tide_hot_unlock(&store->head_lock);

	if (tide_unlikely(used_up))
		tide_blocks_put(&store->blocks, used_up);
	return TIDE_POP_ITEM;
}

bool tide_store_is_empty(struct tide_store *store)
{
	/* Pairs with the release in tide_store_pop(). */
	size_t popped = atomic_load_explicit(&store->popped, memory_order_acquire);

	tide_race("is_empty: between the counts");
	return popped == atomic_load_explicit(&store->pushed, memory_order_relaxed);
}

void tide_store_resize(struct tide_store *store, size_t capacity)
{
	tide_blocks_fit(&store->blocks, capacity, SEGMENT_ITEMS);
}

/* Survivors close up towards the head, and the tail moves back to meet them. */
void tide_store_sweep(struct tide_store *store, bool (*reap)(struct tide_item item, void *context),
		      void *context)
{
	struct segment *emptied;
	struct cursor from;
	size_t end;

	tide_hot_lock(&store->head_lock);
	tide_hot_lock(&store->tail_lock);
	from = store->tail = store->head;
	end = atomic_load(&store->popped);
	for (size_t left = atomic_load(&store->pushed) - end; left; left--) {
		struct tide_item item = *advance(store, &from);

		if (!reap(item, context)) {
			*advance(store, &store->tail) = item;
			end++;
		}
	}
	tide_race("sweep: closed up, not counted");
	emptied = *next_link(store, &store->tail);
	*next_link(store, &store->tail) = NULL;
	store->pushed_seen = end;
	atomic_store(&store->pushed, end);
	tide_hot_unlock(&store->tail_lock);
	tide_hot_unlock(&store->head_lock);

	release_chain(store, emptied);
}
