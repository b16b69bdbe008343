/* SPDX-License-Identifier: MIT */
#include "task/group.h"

#include "base/error.h"

/* The state counts members, and above them the times that it has emptied, which may wrap. */
#define ONE_ROUND (UINT64_C(1) << 36)

/*
 * A pool that has had a task in the group. Ties last as long as the group, so their chain can be
 * walked with no lock. One whose pool is destroyed is used for the next new pool.
 */
struct tie {
	struct tide_listener listener;
	struct tide_group *group;	  /* constant */
	struct tide_owner *_Atomic owner; /* changed and followed under the group's lock */
	struct tie *_Atomic next;	  /* set once, under the group's lock */
	struct tide_members *members;	  /* constant */
};

struct later_tie {
	struct tie tie;
	struct tide_members members;
};

struct tide_group {
	TIDE_OWN_LINE _Atomic uint64_t state; /* no lock */
	struct tide_spare_object spare;	      /* in a stash */
	_Atomic size_t refs; /* no lock: the creator's, and one for each round in progress */
	struct tide_waitlist waiters; /* in tide_group_wait() */
	_Atomic uint64_t enters;      /* no lock: those that have had no leave */
	_Atomic uint64_t dropped;     /* no lock */
	_Atomic bool has_followers;   /* written under the lock */

	/* Read by each submit, and seldom written. */
	TIDE_OWN_LINE struct tie first_tie;
	_Atomic uint32_t epoch; /* no lock */
	struct tide_lock lock;
	struct tide_list followers; /* under the lock; by their rounds */

	TIDE_OWN_LINE struct tide_members first_members;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_tie(each, group) \
	for (struct tie *each = &(group)->first_tie; each; each = atomic_load(&each->next))
/* NOLINTEND(bugprone-macro-parentheses) */

struct tide_waitlist *tide_group_waiters(struct tide_group *group)
{
	return &group->waiters;
}

static void alert_group_waiters(struct tide_listener *listener)
{
	tide_waitlist_alert(&tide_container_of(listener, struct tie, listener)->group->waiters);
}

static void tie_init(struct tie *tie, struct tide_group *group, struct tide_members *members)
{
	*tie = (struct tie){ .listener.alert = alert_group_waiters,
			     .group = group,
			     .members = members };
	tide_members_init(members);
}

static void untie(struct tie *tie)
{
	struct tide_owner *owner = atomic_load(&tie->owner);

	/* In a child, the owner's lock may be held by a thread that was not copied. */
	if (!owner || tide_forked(&owner->guard))
		return;
	tide_members_prune(tie->members);
	tide_owner_stop_listening(owner, &tie->listener);
	atomic_store(&tie->owner, NULL);
	tide_owner_release(owner);
}

struct tide_members *tide_group_members(struct tide_group *group, const struct tide_owner *owner)
{
	for_each_tie(tie, group) {
		if (atomic_load(&tie->owner) == owner)
			return tie->members;
	}
	return NULL;
}

/* NULL for lack of memory. */
static struct tie *find_spare_tie(struct tide_group *group)
{
	struct tie *last = NULL;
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

static TIDE_COLD struct tide_members *tie_to(struct tide_group *group, struct tide_owner *owner)
{
	struct tide_members *members;
	struct tie *tie;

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

struct tide_members *tide_group_tie(struct tide_group *group, struct tide_owner *owner)
{
	struct tide_members *members = tide_group_members(group, owner);

	return tide_likely(members) ? members : tie_to(group, owner);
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
	tide_members_prune(&group->first_members);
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
	atomic_init(&made->state, tide_origin(ONE_ROUND));
	atomic_init(&made->refs, 1);
	tide_waitlist_init(&made->waiters, TIDE_WAKE_OLDEST, NULL);
	tide_list_init(&made->followers);
	tie_init(&made->first_tie, made, &made->first_members);
	return 0;
}

static TIDE_COLD void free_group(struct tide_group *group)
{
	untie(&group->first_tie);
	for (struct tie *next, *tie = atomic_load(&group->first_tie.next); tie; tie = next) {
		next = atomic_load(&tie->next);
		untie(tie);
		free(tie);
	}
	free(group);
}

void tide_group_release(struct tide_group *group)
{
	if (group && tide_count_down(&group->refs) && !stash_group(group))
		free_group(group);
}

void tide_stash_empty_groups(struct tide_stash *stash)
{
	struct tide_group *group;

	while ((group = unstash_group(stash)))
		free_group(group);
}

void tide_group_hold(struct tide_group *group)
{
	atomic_fetch_add(&group->refs, 1);
}

static void add_member(struct tide_group *group)
{
	if (atomic_fetch_add(&group->state, 1) % ONE_ROUND == 0)
		tide_group_hold(group);
}

int tide_group_add_task(struct tide_group *group, struct tide_owner *owner, uint32_t *epoch)
{
	if (!tide_group_tie(group, owner))
		return -ENOMEM;
	*epoch = tide_group_epoch(group);
	add_member(group);
	return 0;
}

void tide_group_begin_epoch(struct tide_group *group)
{
	atomic_fetch_add(&group->epoch, 1);
}

uint32_t tide_group_epoch(struct tide_group *group)
{
	return atomic_load(&group->epoch);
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
	tide_group_release(group);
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

static void prune_members(struct tide_group *group, uint64_t left)
{
	for_each_tie(tie, group)
		tide_members_prune_if_due(tie->members, left);
}

void tide_group_remove_task(struct tide_group *group)
{
	uint64_t state = atomic_load(&group->state), left = state % ONE_ROUND - 1;

	/* Each time that it halves, and while we still keep it alive. */
	if (tide_unlikely(left && !(left & (left - 1))))
		prune_members(group, left);
	tide_sanitizer_release(group);
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_sleep(). */
	do
		left = state % ONE_ROUND - 1;
	while (!atomic_compare_exchange_weak(&group->state, &state,
					     state - 1 + (left ? 0 : ONE_ROUND)));
	if (left)
		return;
	tide_race("group: emptied, nobody told");
	release_followers(group);
	tide_waitlist_recheck(&group->waiters, SIZE_MAX);
	prune_members(group, 0);
	tide_group_release(group);
}

void tide_job_complete(struct tide_job *job, enum tide_outcome outcome)
{
	struct tide_group *group = job->group;

	if (group && outcome != TIDE_COMPLETED)
		atomic_fetch_add(&group->dropped, 1);
	if (job->has_future)
		tide_future_make_ready(&job->future, outcome);
	tide_job_put(job);
	tide_race("job: ready, still in its group");
	if (group)
		tide_group_remove_task(group);
}

int tide_group_enter(struct tide_group *group)
{
	if (!group)
		return tide_refuse("group is NULL");
	add_member(group);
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
	tide_group_remove_task(group);
	return 0;
}

bool tide_group_is_busy(struct tide_group *group, uint64_t *round)
{
	uint64_t state = atomic_load(&group->state);

	*round = state / ONE_ROUND;
	if (state % ONE_ROUND)
		return true;
	tide_sanitizer_acquire(group);
	return false;
}

bool tide_group_has_emptied(struct tide_group *group, uint64_t round)
{
	if (atomic_load(&group->state) / ONE_ROUND == round)
		return false;
	tide_sanitizer_acquire(group);
	return true;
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
