/* SPDX-License-Identifier: MIT */
/*
 * The keys that have tasks. An entry exists only for so long, and is then recycled. The caller
 * supplies the lock.
 */
#ifndef TIDE_KEYS_H
#define TIDE_KEYS_H

#include "task/job.h"
#include "task/watch.h"

struct tide_key {
	union {
		struct tide_key *next; /* in its bucket */
		struct tide_spare_object spare;
	};
	uint64_t value;
	struct tide_list waiting;	      /* parked jobs, in the order of their admission */
	struct tide_large_job *last_released; /* until it ends */
	size_t unended;			      /* of those that have been released */
	struct tide_list watches;	      /* told when a job leaves waiting */
	tide_slab_tag slab_tag;		      /* 0 if it is from malloc() */
};

/* The first few thousand entries come from malloc(), and are kept. More come from slabs. */
struct tide_key_table {
	struct tide_key **buckets;
	size_t bucket_count; /* 0, or a power of two */
	size_t count;
	size_t from_malloc;
	struct tide_spare_object *spares; /* from malloc() */
	struct tide_spare_object *stock;  /* the rest of a slab */
	struct tide_slabs slabs;
};

void tide_key_table_init(struct tide_key_table *table);

/* The entry for @value, which is made if need be. NULL for lack of memory. */
struct tide_key *tide_key_table_get(struct tide_key_table *table, uint64_t value);

/* Forget the entry, if it has no task and no watch. */
void tide_key_table_put(struct tide_key_table *table, struct tide_key *key);

void tide_key_table_destroy(struct tide_key_table *table);

#endif
