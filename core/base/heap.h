/* SPDX-License-Identifier: MIT */
/*
 * Timers, by when they are due. Room is reserved beforehand, so that arming one cannot fail.
 * Zeroed memory is an empty heap, and a timer that is not armed. The caller supplies the lock.
 */
#ifndef TIDE_HEAP_H
#define TIDE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tide_timer {
	size_t position; /* from 1, so that disarming is no search */
	uint64_t order;	 /* of its arming, which settles ties */
	bool is_of_work; /* constant: it is part of a work item, and not of a job */
};

/* The time is here and not in the timer, so that comparisons stay within the array. */
struct tide_heap_entry {
	int64_t due;
	struct tide_timer *timer;
};

struct tide_heap {
	struct tide_heap_entry *entries;
	size_t count, reserved, room;
	uint64_t armings;
};

/* Room for one more timer. False for lack of memory. */
bool tide_heap_reserve(struct tide_heap *heap);
void tide_heap_unreserve(struct tide_heap *heap);

void tide_heap_destroy(struct tide_heap *heap);

/* Either does the right thing whether or not the timer is armed. */
void tide_heap_arm(struct tide_heap *heap, struct tide_timer *timer, int64_t due);
void tide_heap_disarm(struct tide_heap *heap, struct tide_timer *timer);

static inline bool tide_timer_is_armed(const struct tide_timer *timer)
{
	return timer->position != 0;
}

static inline int64_t tide_heap_due(const struct tide_heap *heap, const struct tide_timer *timer)
{
	return heap->entries[timer->position - 1].due;
}

/* The one that is due first, if it is by @now. */
static inline struct tide_timer *tide_heap_first(const struct tide_heap *heap, int64_t now)
{
	return heap->count && heap->entries->due <= now ? heap->entries->timer : NULL;
}

static inline int64_t tide_heap_next_due(const struct tide_heap *heap)
{
	return heap->count ? heap->entries->due : INT64_MAX;
}

#endif
