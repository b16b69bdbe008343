/* SPDX-License-Identifier: MIT */
#include "task/group.h"

#include "base/error.h"

struct later_tie {
	struct tide_tie tie;
	struct tide_members members;
};

static void alert_group_waiters(struct tide_listener *listener)
{
	tide_waitlist_alert(
		&tide_container_of(listener, struct tide_tie, listener)->group->waiters);
}

static void tie_init(struct tide_tie *tie, struct tide_group *group, struct tide_members *members)
{
	*tie = (struct tide_tie){ .listener.alert = alert_group_waiters,
				  .group = group,
				  .members = members };
	tide_members_init(members);
}

static void untie(struct tide_tie *tie)
{
	struct tide_owner *owner = atomic_load(&tie->owner);

	/* In a child, the owner's lock may be held by a thread that was not copied. */
	if (!owner || tide_forked(&owner->guard))
		return;
	tide_owner_stop_listening(owner, &tie->listener);
	atomic_store(&tie->owner, NULL);
	tide_owner_release(owner);
}

/* NULL for lack of memory. */
static struct tide_tie *find_spare_tie(struct tide_group *group)
{
	struct tide_tie *last = NULL;
	struct later_tie *added;

	tide_assert_locked(&group->lock);
	for_each_tie(tie, group) {
		struct tide_owner *owner = atomic_load(&tie->owner);

		if (!owner || atomic_load(&owner->destroyed))
			return tie;
		last = tie;
	}
	added = tide_alloc_lines(sizeof(*added));
	if (!added)
		return NULL;
	tie_init(&added->tie, group, &added->members);
	atomic_store(&last->next, &added->tie);
	return &added->tie;
}

struct tide_members *tide_group_tie_slow(struct tide_group *group, struct tide_owner *owner)
{
	struct tide_members *members;
	struct tide_tie *tie;

	tide_lock(&group->lock);
	members = tide_group_members(group, owner);
	tie = members ? NULL : find_spare_tie(group);
	if (tie) {
		untie(tie);
		tide_owner_hold(owner);
		tide_owner_listen(owner, &tie->listener);
		atomic_store(&tie->owner, owner);
		members = tie->members;
	}
	tide_unlock(&group->lock);
	/* Its waiters have not heard what this pool has alerted so far. */
	if (tide_owner_is_short_of_workers(owner))
		tide_waitlist_alert(&group->waiters);
	return members;
}

static struct tide_group *unstash_group(struct tide_stash *stash)
{
	struct tide_spare_object *spare = tide_pile_pop(&stash->groups);

	return spare ? tide_container_of(spare, struct tide_group, spare) : NULL;
}

/* It stays tied to the pool, which saves its next user two writes to what all workers share. */
static bool stash_group(struct tide_group *group)
{
	struct tide_stash *stash = tide_stash_of(atomic_load(&group->first_tie.owner));

	if (!stash || atomic_load(&group->first_tie.next) || tide_forked(&stash->owner->guard))
		return false;
	atomic_init(&group->dropped, 0);
	atomic_init(&group->refs, 1);
	return tide_pile_push(&stash->groups, &group->spare);
}

int tide_group_create(struct tide_group **group)
{
	struct tide_group *made;

	if (!group)
		return tide_refuse("group is NULL");
	*group = tide_own_stash ? unstash_group(tide_own_stash) : NULL;
	if (*group)
		return 0;
	*group = made = tide_alloc_lines(sizeof(*made));
	if (!made)
		return -ENOMEM;
	atomic_init(&made->state, tide_origin(TIDE_ONE_ROUND));
	atomic_init(&made->refs, 1);
	tide_waitlist_init(&made->waiters, TIDE_WAKE_OLDEST, NULL);
	tide_list_init(&made->followers);
	tie_init(&made->first_tie, made, &made->first_members);
	return 0;
}

static TIDE_COLD void free_group(struct tide_group *group)
{
	untie(&group->first_tie);
	for (struct tide_tie *next, *tie = atomic_load(&group->first_tie.next); tie; tie = next) {
		next = atomic_load(&tie->next);
		untie(tie);
		free(tie);
	}
	free(group);
}

void tide_group_put(struct tide_group *group)
{
	if (tide_count_down(&group->refs) && !stash_group(group))
		free_group(group);
}

void tide_group_release(struct tide_group *group)
{
	uint64_t state;

	if (!group)
		return;
	state = atomic_load(&group->state);
	while (tide_unlikely(state % TIDE_GROUP_LET_GO)) {
		tide_sanitizer_release(&group->refs);
		if (atomic_compare_exchange_weak(&group->state, &state, state | TIDE_GROUP_LET_GO))
			return;
	}
	tide_group_put(group);
}

void tide_stash_empty_groups(struct tide_stash *stash)
{
	struct tide_group *group;

	while ((group = unstash_group(stash)))
		free_group(group);
}

void tide_group_begin_epoch(struct tide_group *group)
{
	atomic_fetch_add(&group->epoch, 1);
}

uint64_t tide_group_dropped(struct tide_group *group)
{
	return group ? atomic_load(&group->dropped) : 0;
}

static void unlink_follower(struct tide_group *group, struct tide_follower *follower)
{
	tide_assert_locked(&group->lock);
	tide_list_remove(&follower->link);
	follower->link.next = NULL;
	if (tide_list_is_empty(&group->followers))
		atomic_store(&group->has_followers, false);
}

bool tide_group_follow(struct tide_group *group, struct tide_follower *follower,
		       const struct tide_follower_ops *ops)
{
	bool busy;

	tide_lock(&group->lock);
	follower->ops = ops;
	tide_list_append(&group->followers, &follower->link);
	/* Pairs with the last member, which leaves and then reads this: one sees the other. */
	atomic_store(&group->has_followers, true);
	busy = tide_group_is_busy(group, &follower->round);
	if (!busy)
		unlink_follower(group, follower);
	tide_unlock(&group->lock);
	return busy;
}

void tide_group_unfollow(struct tide_group *group, struct tide_follower *follower)
{
	/* With no follower left, the last member would not wait for the lock before it frees this. */
	tide_group_hold(group);
	tide_lock(&group->lock);
	if (follower->link.next)
		unlink_follower(group, follower);
	tide_race("group: unfollowed, not unlocked");
	tide_unlock(&group->lock);
	tide_group_put(group);
}

/* The first follower, if its round is over. */
static struct tide_follower *take_follower(struct tide_group *group)
{
	struct tide_follower *follower = NULL;

	tide_lock(&group->lock);
	if (!tide_list_is_empty(&group->followers))
		follower = tide_container_of(group->followers.next, struct tide_follower, link);
	if (follower && !tide_group_has_emptied(group, follower->round))
		follower = NULL;
	if (follower) {
		unlink_follower(group, follower);
		follower->ops->hold(follower);
	}
	tide_unlock(&group->lock);
	return follower;
}

static void release_followers(struct tide_group *group)
{
	struct tide_follower *follower;

	while (atomic_load(&group->has_followers) && (follower = take_follower(group)))
		follower->ops->release(follower);
}

void tide_group_end_round(struct tide_group *group)
{
	release_followers(group);
	if (tide_waitlist_has_sleepers(&group->waiters))
		tide_waitlist_recheck(&group->waiters, SIZE_MAX);
}

int tide_group_enter(struct tide_group *group)
{
	if (!group)
		return tide_refuse("group is NULL");
	tide_group_add(group);
	atomic_fetch_add(&group->enters, 1);
	return 0;
}

int tide_group_leave(struct tide_group *group)
{
	uint64_t enters;

	if (!group)
		return tide_refuse("group is NULL");
	enters = atomic_load(&group->enters);
	do {
		if (!enters)
			return tide_refuse("tide_group_leave() has no tide_group_enter() to undo");
	} while (!atomic_compare_exchange_weak(&group->enters, &enters, enters - 1));
	tide_group_remove(group, 1, false);
	return 0;
}

struct tide_owner *tide_group_first_owner(struct tide_group *group)
{
	struct tide_owner *owner;

	tide_lock(&group->lock);
	owner = atomic_load(&group->first_tie.owner);
	if (owner)
		tide_owner_hold(owner);
	tide_unlock(&group->lock);
	return owner;
}

bool tide_group_visit_pools(struct tide_group *group, bool (*filter)(struct tide_owner *owner),
			    bool (*visit)(struct tide_owner *owner, struct tide_group *group))
{
	bool any = false;

	for_each_tie(tie, group) {
		struct tide_owner *owner;
		bool is_due;

		tide_lock(&group->lock);
		owner = atomic_load(&tie->owner);
		is_due = owner && (!filter || filter(owner)) && tide_ref_try_get(&owner->calls);
		tide_unlock(&group->lock);
		if (is_due) {
			any |= visit(owner, group);
			tide_ref_put(&owner->calls);
		}
	}
	return any;
}
