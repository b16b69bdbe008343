/* SPDX-License-Identifier: MIT */
/* The tasks that have one key. An entry exists only while there are any, or it is watched. */
#ifndef TIDE_KEYS_H
#define TIDE_KEYS_H

#include "task/job.h"
#include "task/table.h"

/* Under the lock of its bay. */
struct tide_key {
	struct tide_entry entry;
	struct tide_list waiting;	      /* parked jobs, in the order of their admission */
	struct tide_large_job *last_released; /* until it ends */
	size_t unended;			      /* of those that have been released */
	uint64_t admissions;
	struct tide_list watches; /* told when a job leaves waiting */
};

/* The entry for @value, which is made if need be. NULL for lack of memory. */
static inline struct tide_key *tide_key_get(struct tide_table *keys, uint64_t value)
{
	struct tide_key *key = (struct tide_key *)tide_table_find(keys, value);

	if (!key && (key = (struct tide_key *)tide_table_add(keys, value))) {
		tide_list_init(&key->waiting);
		tide_list_init(&key->watches);
	}
	return key;
}

/* Forget the entry, if it has no task and no watch. */
static inline void tide_key_put(struct tide_table *keys, struct tide_key *key)
{
	if (!key->unended && tide_list_is_empty(&key->waiting) && tide_list_is_empty(&key->watches))
		tide_table_remove(keys, &key->entry);
}

#endif
