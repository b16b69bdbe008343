/* SPDX-License-Identifier: MIT */
/*
 * A few unused jobs and groups that a worker keeps for itself once its tasks start others, so that
 * it makes and ends tasks without touching what other threads do.
 */
#ifndef TIDE_STASH_H
#define TIDE_STASH_H

#include "task/owner.h"
#include "task/slabs.h"

/* A job is small or large, and has room for an argument or has not. */
#define TIDE_JOB_LARGE 1U
#define TIDE_JOB_WITH_ARG 2U
#define TIDE_JOB_KINDS 4

/* Of each kind: enough for the path through a deep tree. */
#define TIDE_MOST_STASHED 128

struct tide_pile {
	struct tide_spare_object *top;
	unsigned int count;
};

/* Its thread's. */
struct tide_stash {
	struct tide_owner *owner; /* all that it has is of this pool */
	struct tide_pile jobs[TIDE_JOB_KINDS], groups;
};

/* The calling thread's, or NULL. */
extern _Thread_local struct tide_stash *tide_own_stash __attribute__((visibility("hidden")));

static inline struct tide_stash *tide_stash_of(const struct tide_owner *owner)
{
	return tide_own_stash && tide_own_stash->owner == owner ? tide_own_stash : NULL;
}

/* False if it is full. */
static inline bool tide_pile_push(struct tide_pile *pile, struct tide_spare_object *object)
{
	if (pile->count == TIDE_MOST_STASHED)
		return false;
	object->next = pile->top;
	pile->top = object;
	pile->count++;
	return true;
}

static inline struct tide_spare_object *tide_pile_pop(struct tide_pile *pile)
{
	struct tide_spare_object *object = pile->top;

	if (object) {
		pile->top = object->next;
		pile->count--;
	}
	return object;
}

#endif
