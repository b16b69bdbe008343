/* SPDX-License-Identifier: MIT */
/*
 * Objects of one size, carved from mapped blocks. A block whose objects are all back is given up,
 * where free() would keep the memory of a backlog for good.
 */
#ifndef TIDE_SLABS_H
#define TIDE_SLABS_H

#include <stdint.h>

#include "base/blocks.h"
#include "base/list.h"

/* The start of an object that is not in use. */
struct tide_spare_object {
	struct tide_spare_object *next;
};

struct tide_slabs {
	struct tide_lock lock;
	struct tide_list partial; /* under the lock: blocks that have some objects back, not all */
	size_t object_size, per_block; /* constant */
	struct tide_blocks empty;
};

/* What finds an object's block. It is never 0. */
typedef uint8_t tide_slab_tag;

void tide_slabs_init(struct tide_slabs *slabs, size_t object_size);

/* Keep the memory for so many objects, up to a few megabytes. */
void tide_slabs_keep(struct tide_slabs *slabs, size_t objects);

/* Every object that one partial block has back, as a chain, or NULL. */
struct tide_spare_object *tide_slabs_take(struct tide_slabs *slabs);

/* The objects of a new block, each passed to @prepare. NULL for lack of memory. */
struct tide_spare_object *
tide_slabs_grow(struct tide_slabs *slabs,
		void (*prepare)(void *object, tide_slab_tag tag, void *arg), void *arg);

/* True if that was the last of its block. */
bool tide_slabs_put(struct tide_slabs *slabs, struct tide_spare_object *object, tide_slab_tag tag);

#endif
