/* SPDX-License-Identifier: MIT */
/*
 * A cache of page-aligned blocks. Zeroed memory is a cache that keeps nothing.
 *
 * Blocks are mapped, since free() keeps most of what a FIFO gives back to it.
 */
#ifndef TIDE_BLOCKS_H
#define TIDE_BLOCKS_H

#include <sys/mman.h>

#include "base/lock.h"

#define TIDE_BLOCK_BYTES ((size_t)64 * 1024)

struct tide_spare {
	struct tide_spare *next;
};

struct tide_blocks {
	struct tide_lock lock; /* protects the rest */
	struct tide_spare *spares;
	size_t count;
	size_t keep;
};

/* The newest spare, if there are more than @floor. */
static inline void *tide_blocks_take(struct tide_blocks *blocks, size_t floor)
{
	struct tide_spare *spare = NULL;

	tide_lock(&blocks->lock);
	if (blocks->count > floor) {
		spare = blocks->spares;
		blocks->spares = spare->next;
		blocks->count--;
	}
	tide_unlock(&blocks->lock);
	return spare;
}

/* A new block, or NULL. */
static inline void *tide_block_map(void)
{
	/* One call to populate is several times cheaper than a fault for each page. */
	void *block = mmap(NULL, TIDE_BLOCK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	return block == MAP_FAILED ? NULL : block;
}

/* A block with any contents, or NULL. */
static inline void *tide_blocks_get(struct tide_blocks *blocks)
{
	void *block = tide_blocks_take(blocks, 0);

	return block ? block : tide_block_map();
}

static inline void tide_blocks_put(struct tide_blocks *blocks, void *block)
{
	struct tide_spare *spare = block;
	bool kept;

	tide_lock(&blocks->lock);
	kept = blocks->count < blocks->keep;
	if (kept) {
		spare->next = blocks->spares;
		blocks->spares = spare;
		blocks->count++;
	}
	tide_unlock(&blocks->lock);
	if (!kept)
		munmap(block, TIDE_BLOCK_BYTES);
}

/* Keep at most @keep spares, from now on. */
static inline void tide_blocks_keep(struct tide_blocks *blocks, size_t keep)
{
	void *block;

	tide_lock(&blocks->lock);
	blocks->keep = keep;
	tide_unlock(&blocks->lock);
	while ((block = tide_blocks_take(blocks, keep)))
		munmap(block, TIDE_BLOCK_BYTES);
}

#endif
