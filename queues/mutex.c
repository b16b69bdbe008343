/* SPDX-License-Identifier: MIT */
/*
 * A linked queue with one lock for each end.
 *
 * The links join segments of some thousand items. The ends meet only in the count of pushes, which
 * consumers read again when they have used up what they last saw of it.
 */
#include <errno.h>

#include "blocks.h"
#include "lock.h"

#define SEGMENT_ITEMS (TIDE_BLOCK_BYTES / sizeof(struct tide_item) - 1)

struct segment {
	struct tide_item items[SEGMENT_ITEMS];
	struct segment *next; /* set before the push that fills its first slot is counted */
	size_t first;	      /* likewise: its first slot in use, which a sweep's step may raise */
};

/* The next slot. At the end of a segment it stays there until the next one is needed. */
struct cursor {
	struct segment *segment;
	size_t index;
};

/* H: head_lock. T: tail_lock, which nests inside it. The counts are also read with no lock. */
struct tide_store {
	TIDE_OWN_LINE struct tide_lock head_lock;
	struct cursor head;    /* H */
	size_t pushed_seen;    /* H: may lag behind pushed, never lead it */
	_Atomic size_t popped; /* H */
	struct segment *swept; /* H: the next step is in the one after this; NULL for the head's */
	size_t swept_up_to;    /* H: and from this slot on */

	TIDE_OWN_LINE struct tide_lock tail_lock;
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
	if (tide_unlikely(cursor->index == SEGMENT_ITEMS)) {
		struct segment *next = *next_link(store, cursor);

		*cursor = (struct cursor){ next, next->first };
	}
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
	segment->first = 0;
	*next_link(store, &store->tail) = segment;
	return true;
}

int tide_store_push(struct tide_store *store, struct tide_item item)
{
	struct tide_item *slot;
	size_t pushed;

	tide_lock(&store->tail_lock);
	if (tide_unlikely(store->tail.index == SEGMENT_ITEMS) && !link_segment(store)) {
		tide_unlock(&store->tail_lock);
		return -ENOMEM;
	}
	slot = advance(store, &store->tail);
	*slot = item;
	tide_prefetch_ahead_of(slot);
	pushed = atomic_load_explicit(&store->pushed, memory_order_relaxed);
	tide_race("push: stored, not counted");
	/* Publishes the item and the link; pairs with the acquire in tide_store_pop(). */
	atomic_store_explicit(&store->pushed, pushed + 1, memory_order_release);
	tide_unlock(&store->tail_lock);
	return 0;
}

size_t tide_store_push_many(struct tide_store *store, const struct tide_item *items, size_t count)
{
	size_t stored = 0, pushed;

	tide_lock(&store->tail_lock);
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
	tide_unlock(&store->tail_lock);
	return stored;
}

static void restart_steps(struct tide_store *store)
{
	store->swept = NULL;
	store->swept_up_to = 0;
}

static void prefetch_next(const struct cursor *head)
{
	if (head->index != SEGMENT_ITEMS && !head->segment->items[head->index].fn)
		tide_prefetch_record(head->segment->items[head->index].arg);
}

enum tide_pop tide_store_pop(struct tide_store *store, struct tide_item *item)
{
	struct segment *used_up;
	size_t popped;

	tide_lock(&store->head_lock);
	popped = atomic_load_explicit(&store->popped, memory_order_relaxed);
	if (popped == store->pushed_seen) {
		/* Pairs with the release in tide_store_push(). */
		store->pushed_seen = atomic_load_explicit(&store->pushed, memory_order_acquire);
		if (popped == store->pushed_seen) {
			tide_unlock(&store->head_lock);
			return TIDE_POP_EMPTY;
		}
	}
	used_up = store->head.index == SEGMENT_ITEMS ? store->head.segment : NULL;
	if (tide_unlikely(used_up) && (!store->swept || store->swept == used_up))
		restart_steps(store);
	*item = *advance(store, &store->head);
	if (!item->fn && store->pushed_seen - popped > TIDE_BACKLOG_TO_PREFETCH)
		prefetch_next(&store->head);
	tide_race("pop: read, not counted");
	/* Pairs with the acquire in tide_store_is_empty(), which must not see an older pushed. */
	atomic_store_explicit(&store->popped, popped + 1, memory_order_release);
	tide_unlock(&store->head_lock);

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

	tide_lock(&store->head_lock);
	tide_lock(&store->tail_lock);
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
	restart_steps(store);
	store->pushed_seen = end;
	atomic_store(&store->pushed, end);
	tide_unlock(&store->tail_lock);
	tide_unlock(&store->head_lock);

	release_chain(store, emptied);
}

static void move_items(struct tide_item *to, const struct tide_item *from, size_t count)
{
	memmove(to, from, count * sizeof(*to));
}

/* Survivors close up towards the segment's end. Returns how many were reaped. */
static size_t sweep_slots(struct segment *segment, size_t from, size_t end,
			  bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct tide_item *items = segment->items;
	size_t kept = from, first = segment->first;

	for (size_t i = from; i < end; i++) {
		if (!reap(items[i], context))
			items[kept++] = items[i];
	}
	segment->first += end - kept;
	if (kept != end)
		move_items(items + segment->first, items + first, kept - first);
	return end - kept;
}

/* Unlink the segment after @before, if its items fit into that. Nothing is moved under the head. */
static bool absorb_next(struct tide_store *store, struct segment *before)
{
	struct segment *segment = before->next;
	size_t count = SEGMENT_ITEMS - segment->first;

	if (count) {
		if (before == store->head.segment || before->first < count)
			return false;
		move_items(before->items + before->first - count, before->items + before->first,
			   SEGMENT_ITEMS - before->first);
		move_items(before->items + segment->first, segment->items + segment->first, count);
		before->first -= count;
	}
	before->next = segment->next;
	return true;
}

/* It leaves out the segments of the head and of the tail. */
void tide_store_sweep_some(struct tide_store *store,
			   bool (*reap)(struct tide_item item, void *context), void *context)
{
	struct segment *before, *segment, *emptied = NULL;
	size_t from, end;

	tide_lock(&store->head_lock);
	tide_lock(&store->tail_lock);
	before = store->swept ? store->swept : store->head.segment;
	if (!before)
		before = store->first;
	segment = before ? before->next : NULL;
	if (!segment || segment == store->tail.segment) {
		restart_steps(store);
		goto out;
	}
	from = store->swept_up_to > segment->first ? store->swept_up_to : segment->first;
	end = SEGMENT_ITEMS - from > TIDE_SWEEP_STEP ? from + TIDE_SWEEP_STEP : SEGMENT_ITEMS;
	store->pushed_seen =
		atomic_load(&store->pushed) - sweep_slots(segment, from, end, reap, context);
	atomic_store(&store->pushed, store->pushed_seen);
	store->swept_up_to = end % SEGMENT_ITEMS;
	if (end != SEGMENT_ITEMS)
		goto out;
	if (absorb_next(store, before))
		emptied = segment;
	else
		store->swept = segment;
out:
	tide_unlock(&store->tail_lock);
	tide_unlock(&store->head_lock);
	if (emptied)
		tide_blocks_put(&store->blocks, emptied);
}

bool tide_store_peek(struct tide_store *store, bool (*visit)(struct tide_item item, void *context),
		     void *context)
{
	struct cursor next;
	size_t left;

	if (!tide_trylock(&store->head_lock))
		return false;
	next = store->head;
	/* As in a pop, this load makes the items and the links that it counts visible. */
	left = atomic_load(&store->pushed) - atomic_load(&store->popped);
	while (left-- && visit(*advance(store, &next), context))
		;
	tide_unlock(&store->head_lock);
	return true;
}
