/* SPDX-License-Identifier: MIT */
#include "sched/loop.h"

#include "base/sizes.h"

/* An eighth: few pieces, yet the first is small, and the last ones even out the threads' ends. */
#define FRACTION_SHIFT 3

void tide_loop_share_out(struct tide_loop *loop, void *arg, unsigned int threads)
{
	size_t length = loop->end - loop->begin;
	size_t grains = loop->grain > 1 ? tide_most(length / loop->grain, 1) : length;
	unsigned int count = (unsigned int)tide_least(tide_most(tide_least(threads, grains), 1),
						      TIDE_MOST_SHARES);
	size_t each = grains / count, longer = grains % count, next = 0;

	tide_offer_init(&loop->offer, NULL, arg);
	loop->grains = grains;
	loop->share_count = count;
	loop->fraction_shift = FRACTION_SHIFT;
	for (unsigned int crowd = threads; crowd > TIDE_MOST_SHARES; crowd /= 2)
		loop->fraction_shift += loop->fraction_shift < 2 * FRACTION_SHIFT;
	for (unsigned int i = 0; i < count; i++) {
		atomic_init(&loop->shares[i].next, next);
		next += each + (i < longer);
		loop->shares[i].end = next;
	}
}

static struct tide_loop_cursor cursor_at(struct tide_loop *loop, unsigned int seat_number)
{
	unsigned int count = loop->share_count;

	return (struct tide_loop_cursor){ loop,
					  seat_number < count ? seat_number : seat_number % count,
					  count, TIDE_NO_SLOT };
}

struct tide_loop_cursor tide_loop_enter(struct tide_loop *loop, unsigned int seat_number)
{
	struct tide_loop_cursor cursor = cursor_at(loop, seat_number);

	if (loop->slots) {
		cursor.slot = tide_slots_take(loop->slots);
		if (cursor.slot == TIDE_NO_SLOT)
			cursor.shares_left = 0;
	}
	return cursor;
}

/*
 * The share that has the next piece, which begins at *@next, or NULL. Shares order nothing: the
 * offer does that, and ThreadSanitizer should see no order between two pieces.
 */
static struct tide_share *find_share(struct tide_loop_cursor *cursor, size_t *next)
{
	for (; cursor->shares_left; cursor->shares_left--) {
		struct tide_share *share = &cursor->loop->shares[cursor->share];

		*next = atomic_load_explicit(&share->next, memory_order_relaxed);
		if (*next != share->end)
			return share;
		if (++cursor->share == cursor->loop->share_count)
			cursor->share = 0;
	}
	return NULL;
}

bool tide_loop_has_piece(struct tide_loop *loop, unsigned int seat_number)
{
	struct tide_loop_cursor cursor;

	/* The caller wrote it last, and this thread is likely to be the next. */
	tide_prefetch_for_write(&loop->shares[seat_number % TIDE_MOST_SHARES]);
	if (loop->slots && !tide_slots_have_vacancy(loop->slots))
		return false;
	cursor = cursor_at(loop, seat_number);
	return find_share(&cursor, &(size_t){ 0 }) != NULL;
}

static size_t index_of(const struct tide_loop *loop, size_t grain)
{
	return grain == loop->grains ? loop->end : loop->begin + grain * tide_most(loop->grain, 1);
}

bool tide_loop_run_piece(struct tide_loop_cursor *cursor)
{
	struct tide_loop *loop = cursor->loop;
	struct tide_share *share;
	size_t from, to;

	do {
		share = find_share(cursor, &from);
		if (!share)
			return false;
		to = from + 1 + (loop->grain ? 0 : (share->end - from - 1) >> loop->fraction_shift);
		tide_race("loop: piece chosen, not taken");
	} while (!atomic_compare_exchange_weak_explicit(
		&share->next, &from, to, memory_order_relaxed, memory_order_relaxed));
	from = index_of(loop, from);
	to = index_of(loop, to);
	if (loop->slots)
		loop->slots->fn(loop->offer.arg, cursor->slot, from, to);
	else
		loop->fn(loop->offer.arg, from, to);
	return true;
}
