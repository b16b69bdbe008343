/* SPDX-License-Identifier: MIT */
/*
 * As blocks.h, with no lock: no thread can hold up another. Each spare has a slot of its own, and is
 * taken with an exchange, so that none is ever read before it is owned. Zeroed memory keeps nothing.
 */
#ifndef TIDE_SPARES_H
#define TIDE_SPARES_H

#include "blocks.h"

/* Enough for TIDE_STORE_KEEP_MAX items of up to 32 bytes. */
#define TIDE_MOST_SPARES (TIDE_STORE_KEEP_MAX * 32 / TIDE_BLOCK_BYTES + 4)

/* Atomic, with no lock. */
struct tide_spares {
	_Atomic size_t keep;
	void *_Atomic slots[TIDE_MOST_SPARES];
};

static inline void *tide_spares_take_slot(struct tide_spares *spares, size_t slot)
{
	return atomic_load(&spares->slots[slot]) ? atomic_exchange(&spares->slots[slot], NULL)
						 : NULL;
}

/* A block with any contents, or NULL. */
static inline void *tide_spares_get(struct tide_spares *spares)
{
	for (size_t slot = 0; slot < TIDE_MOST_SPARES; slot++) {
		void *block = tide_spares_take_slot(spares, slot);

		if (block)
			return block;
	}
	return tide_block_map();
}

/* One that overlaps a fall of keep may leave a block too many, until that is next taken. */
static inline void tide_spares_put(struct tide_spares *spares, void *block)
{
	for (size_t slot = 0; slot < atomic_load(&spares->keep); slot++) {
		void *none = NULL;

		if (!atomic_load(&spares->slots[slot]) &&
		    atomic_compare_exchange_strong(&spares->slots[slot], &none, block))
			return;
	}
	munmap(block, TIDE_BLOCK_BYTES);
}

/* Keep at most @keep spares, from now on. */
static inline void tide_spares_keep(struct tide_spares *spares, size_t keep)
{
	if (keep > TIDE_MOST_SPARES)
		keep = TIDE_MOST_SPARES;
	atomic_store(&spares->keep, keep);
	for (size_t slot = keep; slot < TIDE_MOST_SPARES; slot++) {
		void *block = tide_spares_take_slot(spares, slot);

		if (block)
			munmap(block, TIDE_BLOCK_BYTES);
	}
}

#endif
