/* SPDX-License-Identifier: MIT */
/* For a linked backend: the core's cache of mapped blocks, and how many of them to keep. */
#ifndef TIDE_BACKEND_BLOCKS_H
#define TIDE_BACKEND_BLOCKS_H

#include "backend.h"
#include "base/blocks.h"

/* So many that a backlog of up to @capacity items, which starts in mid-block, maps nothing. */
static inline size_t tide_blocks_for(size_t capacity, size_t per_block)
{
	return (capacity < TIDE_STORE_KEEP_MAX ? capacity : TIDE_STORE_KEEP_MAX) / per_block + 2;
}

/* A small fall is ignored, or a capacity that swings to and fro would map and unmap each time. */
static inline size_t tide_blocks_to_keep(size_t so_far, size_t needed)
{
	return needed < so_far && needed >= so_far / 4 ? so_far : needed;
}

static inline void tide_blocks_fit(struct tide_blocks *blocks, size_t capacity, size_t per_block)
{
	size_t so_far;

	tide_lock(&blocks->lock);
	so_far = blocks->keep;
	tide_unlock(&blocks->lock);
	tide_blocks_keep(blocks, tide_blocks_to_keep(so_far, tide_blocks_for(capacity, per_block)));
}

#endif
