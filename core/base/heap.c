/* SPDX-License-Identifier: MIT */
#include "base/heap.h"

#include <stdlib.h>

#include "base/sizes.h"

/* Four children fill a cache line, and halve the depth. */
#define ARITY 4

#define FIRST_ROOM 16

/* A heap of up to this size is kept, so that a steady load allocates nothing. */
#define ROOM_WORTH_KEEPING 65536

static bool resize_heap(struct tide_heap *heap, size_t room)
{
	struct tide_heap_entry *entries = realloc(heap->entries, room * sizeof(*entries));

	if (!entries)
		return false;
	heap->entries = entries;
	heap->room = room;
	return true;
}

bool tide_heap_reserve(struct tide_heap *heap)
{
	if (heap->reserved == heap->room &&
	    !resize_heap(heap, tide_most(2 * heap->room, FIRST_ROOM)))
		return false;
	heap->reserved++;
	return true;
}

void tide_heap_unreserve(struct tide_heap *heap)
{
	if (--heap->reserved < heap->room / 4 && heap->room > ROOM_WORTH_KEEPING)
		resize_heap(heap, heap->room / 2);
}

void tide_heap_destroy(struct tide_heap *heap)
{
	free(heap->entries);
}

static bool precedes(struct tide_heap_entry a, struct tide_heap_entry b)
{
	return a.due != b.due ? a.due < b.due : a.timer->order < b.timer->order;
}

static void put_at(struct tide_heap *heap, size_t index, struct tide_heap_entry entry)
{
	heap->entries[index] = entry;
	entry.timer->position = index + 1;
}

/* Each moves the hole at @index to where @entry belongs, and returns that. */
static size_t sift_up(struct tide_heap *heap, size_t index, struct tide_heap_entry entry)
{
	while (index) {
		size_t parent = (index - 1) / ARITY;

		if (!precedes(entry, heap->entries[parent]))
			break;
		put_at(heap, index, heap->entries[parent]);
		index = parent;
	}
	return index;
}

static size_t sift_down(struct tide_heap *heap, size_t index, struct tide_heap_entry entry)
{
	while (index * ARITY + 1 < heap->count) {
		size_t first = index * ARITY + 1, end = tide_least(first + ARITY, heap->count);

		for (size_t child = first + 1; child < end; child++) {
			if (precedes(heap->entries[child], heap->entries[first]))
				first = child;
		}
		if (!precedes(heap->entries[first], entry))
			break;
		put_at(heap, index, heap->entries[first]);
		index = first;
	}
	return index;
}

static void fill_hole(struct tide_heap *heap, size_t index, struct tide_heap_entry entry)
{
	size_t risen = sift_up(heap, index, entry);

	put_at(heap, risen != index ? risen : sift_down(heap, index, entry), entry);
}

void tide_heap_arm(struct tide_heap *heap, struct tide_timer *timer, int64_t due)
{
	size_t index = timer->position ? timer->position - 1 : heap->count++;

	timer->order = heap->armings++;
	fill_hole(heap, index, (struct tide_heap_entry){ due, timer });
}

void tide_heap_disarm(struct tide_heap *heap, struct tide_timer *timer)
{
	size_t position = timer->position;

	if (!position)
		return;
	timer->position = 0;
	if (position <= --heap->count)
		fill_hole(heap, position - 1, heap->entries[heap->count]);
}
