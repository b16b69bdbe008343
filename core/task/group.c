/* SPDX-License-Identifier: MIT */
#include "task/group.h"

#include <errno.h>

#include "base/error.h"
#include "sync/waitlist.h"
#include "task/context.h"

/* The state counts members, and above them the times that it has emptied, which may wrap. */
#define ONE_ROUND (UINT64_C(1) << 36)

/* All atomic, with no lock. */
struct tide_group {
	_Atomic uint64_t state;
	_Atomic unsigned int refs;    /* the creator's, and one for each round in progress */
	struct tide_waitlist waiters; /* only ever poked */
};

struct group_wait {
	struct tide_group *group;
	uint64_t round;
	int64_t deadline;
};

int tide_group_create(struct tide_group **group)
{
	if (!group)
		return tide_refuse("group is NULL");
	*group = malloc(sizeof(**group));
	if (!*group)
		return -ENOMEM;
	atomic_init(&(*group)->state, tide_origin(ONE_ROUND));
	atomic_init(&(*group)->refs, 1);
	tide_waitlist_init(&(*group)->waiters, 0);
	return 0;
}

void tide_group_release(struct tide_group *group)
{
	if (group && atomic_fetch_sub(&group->refs, 1) == 1)
		free(group);
}

void tide_group_join(struct tide_group *group)
{
	if (atomic_fetch_add(&group->state, 1) % ONE_ROUND == 0)
		atomic_fetch_add(&group->refs, 1);
}

void tide_group_leave(struct tide_group *group)
{
	uint64_t state = atomic_load(&group->state);
	bool last;

	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	do
		last = state % ONE_ROUND == 1;
	while (!atomic_compare_exchange_weak(&group->state, &state,
					     state - 1 + (last ? ONE_ROUND : 0)));
	if (last) {
		tide_race("group: emptied, nobody told");
		tide_waitlist_poke(&group->waiters, SIZE_MAX);
		tide_group_release(group);
	}
}

/* By the round, since the next batch may have joined before a waiter gets to look. */
static bool has_emptied(const struct group_wait *wait)
{
	return atomic_load(&wait->group->state) / ONE_ROUND != wait->round;
}

static int64_t until_emptied(void *context)
{
	struct group_wait *wait = context;

	return has_emptied(wait) ? 0 : wait->deadline;
}

int tide_group_wait(struct tide_group *group, int64_t timeout)
{
	struct group_wait wait;
	uint64_t state;

	if (!group)
		return tide_refuse("group is NULL");
	state = atomic_load(&group->state);
	if (state % ONE_ROUND == 0)
		return 0;
	if (timeout <= 0)
		return -ETIMEDOUT;
	if (tide_inside_group(group))
		return -EDEADLK;

	wait = (struct group_wait){ group, state / ONE_ROUND, tide_deadline(timeout) };
	tide_waitlist_wait(&group->waiters, until_emptied, &wait);
	return has_emptied(&wait) ? 0 : -ETIMEDOUT;
}
