/* SPDX-License-Identifier: MIT */
/* The file in which the values that were set over HTTP outlast the program. */
#ifndef TIDE_ADMIN_STORE_H
#define TIDE_ADMIN_STORE_H

#include "common/claim.h"
#include "common/lock.h"
#include "config/registry.h"

/* Only store.c touches the fields. */
struct tide_store {
	struct tide_admin_lock *lock;	/* I */
	struct tide_registry *registry; /* I */
	/*
	 * W. It is held from the making of a text until that is on the disk, so that texts get there
	 * in order. It is taken before the admin's lock, which is not held while they do.
	 */
	pthread_mutex_t writing;
	char *path;		 /* W and L, either to read: NULL while there is no store */
	char *on_disk;		 /* W: the text as we would write it; NULL if that is unknown */
	struct tide_claim claim; /* W */
	char error[TIDE_MESSAGE_SIZE]; /* L: why the last write failed, or "" */
	bool refuses; /* W: that write was for a change, so only another can show that all is well */
};

/* Sets *@change, with the lock held. It may be called several times, and makes no change itself. */
typedef int tide_plan_fn(void *context, struct tide_change *change);

/* These are called without the lock. */

void tide_store_init(struct tide_store *store, struct tide_admin_lock *lock,
		     struct tide_registry *registry);
void tide_store_free(struct tide_store *store);

/* Read the file, which need not exist yet, and apply it. */
int tide_store_open(struct tide_store *store, const char *path);

/*
 * Make the change that @plan gives, but only once the file has it, if there is one. Returns what
 * @plan or the change does, or else sets *@unsaved and returns the errno of writing.
 */
int tide_store_change(struct tide_store *store, tide_plan_fn *plan, void *context, bool *unsaved);

/* Write the file, if it is behind the values in force. A failure is an event. */
int tide_store_save(struct tide_store *store);

/* These need the lock. */

/* NULL while there is no store. Once there is, it is constant. */
const char *tide_store_path(const struct tide_store *store);
bool tide_store_is_failing(const struct tide_store *store);

/* The file's path and error; a JSON null if there is none. */
json_t *tide_store_json(const struct tide_store *store);

#endif
