/* SPDX-License-Identifier: MIT */
/*
 * Entries by a 64-bit number, for things that come and go: keys, and tenants. The first few thousand
 * come from malloc() and are kept, and the memory of more goes back. The caller supplies the lock.
 */
#ifndef TIDE_TABLE_H
#define TIDE_TABLE_H

#include "task/slabs.h"

/* Of 2^64. A product with it spreads a run of numbers evenly over its top bits. */
#define TIDE_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The start of each. */
struct tide_entry {
	union {
		struct tide_entry *next; /* in its bucket */
		struct tide_spare_object spare;
	};
	uint64_t number;
	tide_slab_tag slab_tag; /* 0 if it is from malloc() */
};

struct tide_table {
	struct tide_entry **buckets;
	size_t bucket_count; /* 0, or a power of two */
	size_t count;
	size_t from_malloc;
	size_t worth_keeping; /* so many entries, so that a steady load allocates nothing */
	struct tide_spare_object *spares; /* from malloc() */
	struct tide_spare_object *stock;  /* the rest of a slab */
	struct tide_slabs slabs;
};

/* It is one of @parts, which share what may be kept. */
void tide_table_init(struct tide_table *table, size_t entry_size, size_t parts);

/* It is empty. */
void tide_table_destroy(struct tide_table *table);

/* Or NULL. */
struct tide_entry *tide_table_find(struct tide_table *table, uint64_t number);

/* For a number that it lacks. The rest of the entry is zeroed. NULL for lack of memory. */
struct tide_entry *tide_table_add(struct tide_table *table, uint64_t number);

void tide_table_remove(struct tide_table *table, struct tide_entry *entry);

#endif
