/* SPDX-License-Identifier: MIT */
/*
 * Entries by a 64-bit number, for things that come and go: keys, and tenants. The first few thousand
 * come from malloc() and are kept, and the memory of more goes back. The caller supplies the lock.
 */
#ifndef TIDE_TABLE_H
#define TIDE_TABLE_H

#include "task/slabs.h"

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
	struct tide_spare_object *spares; /* from malloc() */
	struct tide_spare_object *stock;  /* the rest of a slab */
	struct tide_slabs slabs;
};

void tide_table_init(struct tide_table *table, size_t entry_size);

/* It is empty. */
void tide_table_destroy(struct tide_table *table);

/* Or NULL. */
struct tide_entry *tide_table_find(struct tide_table *table, uint64_t number);

/* For a number that it lacks. The rest of the entry is zeroed. NULL for lack of memory. */
struct tide_entry *tide_table_add(struct tide_table *table, uint64_t number);

void tide_table_remove(struct tide_table *table, struct tide_entry *entry);

#endif
