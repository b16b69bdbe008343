/* SPDX-License-Identifier: MIT */
/*
 * Dealing out the pieces of a loop.
 *
 * The range is cut into shares, one for each thread that may come. A thread takes pieces from the
 * front of its own share, which costs no cache miss, and then from the others. No thread holds more
 * than the piece that it runs, so it can get stuck or leave without stranding any.
 */
#ifndef TIDE_LOOP_H
#define TIDE_LOOP_H

#include <tidepool/parallel.h>

#include "base/list.h"
#include "sched/seat.h"
#include "sched/slots.h"

/* A loop is on its caller's stack, so beyond this threads go several to a share. */
#define TIDE_MOST_SHARES 16

/* In grains. */
struct tide_share {
	_Alignas(TIDE_LINE / 2) _Atomic size_t next; /* no lock */
	size_t end;				     /* constant */
};

/* Constant, but for the offer and the shares. */
struct tide_loop {
	_Alignas(TIDE_LINE / 2) struct tide_offer offer;
	tide_range_fn *fn;
	struct tide_slots *slots; /* if not NULL, its function is called instead */
	size_t begin, end;
	size_t grain; /* 0: a piece is a fraction of what its share has left */
	unsigned int share_count;
	unsigned int fraction_shift;
	size_t grains; /* the last takes in the remainder */
	struct tide_share shares[TIDE_MOST_SHARES];
};

/* One thread's way through the shares. */
struct tide_loop_cursor {
	struct tide_loop *loop;
	unsigned int share, shares_left;
	unsigned int slot; /* that it holds, or TIDE_NO_SLOT */
};

/* For a loop whose fn, slots, begin, end and grain are set, and that is not empty. */
void tide_loop_share_out(struct tide_loop *loop, void *arg, unsigned int threads);

/* For one more thread. Once false, it stays so, unless a slot is vacated. */
bool tide_loop_has_piece(struct tide_loop *loop, unsigned int seat_number);

/* In a loop with slots it takes one. If none is vacant, it gets no piece. */
struct tide_loop_cursor tide_loop_enter(struct tide_loop *loop, unsigned int seat_number);

/* A thread that has found no piece left keeps its slot, since nobody can use it any more. */
static inline void tide_loop_leave(struct tide_loop_cursor *cursor)
{
	if (cursor->slot != TIDE_NO_SLOT && cursor->shares_left)
		tide_slots_vacate(cursor->loop->slots, cursor->slot);
}

/* False if none was left. */
bool tide_loop_run_piece(struct tide_loop_cursor *cursor);

static inline struct tide_loop *tide_loop_of(struct tide_offer *offer)
{
	return tide_container_of(offer, struct tide_loop, offer);
}

#endif
