/* SPDX-License-Identifier: MIT */
#include "sched/dependencies.h"

#include "task/context.h"

static void alert_waiter(struct tide_watcher *watcher)
{
	struct tide_awaited *awaited =
		&tide_container_of(watcher, struct tide_dependencies, watcher)->awaited;

	if (awaited->job)
		tide_future_alert(&awaited->job->future);
	else
		tide_waitlist_alert(&awaited->group->waiters);
}

void tide_dependencies_init(struct tide_dependencies *all, struct tide_awaited awaited,
			    struct tide_parking *parking, struct tide_owner *owner)
{
	tide_watcher_init(&all->watcher, alert_waiter);
	all->awaited = awaited;
	all->parking = parking;
	all->owner = owner;
	all->has_begun = all->lacks_memory = false;
	for (int i = 0; i < TIDE_DEPENDENCIES_AT_HAND; i++)
		all->at_hand[i].watch.watcher = NULL;
}

static struct tide_dependency *dependency_of(struct tide_watch *watch)
{
	return watch ? tide_container_of(watch, struct tide_dependency, watch) : NULL;
}

static struct tide_dependency *allocate_dependency(struct tide_dependencies *all)
{
	for (int i = 0; i < TIDE_DEPENDENCIES_AT_HAND; i++) {
		if (!all->at_hand[i].watch.watcher)
			return &all->at_hand[i];
	}
	return malloc(sizeof(struct tide_dependency));
}

static void free_dependency(struct tide_dependencies *all, struct tide_dependency *dependency)
{
	if ((uintptr_t)dependency - (uintptr_t)all->at_hand < sizeof(all->at_hand))
		dependency->watch.watcher = NULL;
	else
		free(dependency);
}

/* This wait's entry among @watches, whose lock is held. A new one has neither key nor group. */
static struct tide_dependency *find_or_add(struct tide_dependencies *all, struct tide_list *watches)
{
	struct tide_dependency *dependency = dependency_of(tide_watch_find(watches, &all->watcher));

	if (dependency)
		return dependency;
	dependency = allocate_dependency(all);
	if (!dependency) {
		all->lacks_memory = true;
		return NULL;
	}
	*dependency = (struct tide_dependency){ .step = 1 };
	tide_watch_begin(&dependency->watch, watches, &all->watcher);
	return dependency;
}

static void depend_on_group(struct tide_dependencies *all, struct tide_group *group, uint64_t round)
{
	struct tide_dependency *dependency;
	struct tide_members *members;

	if (tide_group_has_emptied(group, round))
		return;
	members = tide_group_tie(group, all->owner);
	if (!members) {
		all->lacks_memory = true;
		return;
	}
	tide_lock(&members->lock);
	dependency = find_or_add(all, &members->watches);
	if (dependency && !atomic_load(&members->is_watched))
		atomic_store(&members->is_watched, true);
	tide_unlock(&members->lock);
	if (!dependency)
		return;
	if (!dependency->group) {
		tide_group_hold(group);
		tide_spawns_list_members(&all->parking->scheduler->spawns);
	} else if (dependency->round != round) {
		tide_watch_revisit(&dependency->watch);
	}
	dependency->group = group;
	dependency->round = round;
}

static void depend_on_key(struct tide_dependencies *all, struct tide_large_job *large)
{
	struct tide_dependency *dependency = find_or_add(all, &large->key->watches);

	if (!dependency || dependency->serial >= large->key_serial)
		return;
	dependency->key = large->key;
	dependency->serial = large->key_serial;
	tide_watch_revisit(&dependency->watch);
}

static void end_dependency(struct tide_dependencies *all, struct tide_dependency *dependency)
{
	if (dependency->key) {
		struct tide_bay *bay = tide_bay_of(all->parking, dependency->key->entry.number);

		tide_parking_lock(&bay->lock);
		tide_watch_end(&dependency->watch);
		tide_key_put(&bay->keys, dependency->key);
		tide_parking_unlock(&bay->lock);
	} else {
		struct tide_members *members = tide_group_members(dependency->group, all->owner);

		tide_lock(&members->lock);
		tide_watch_end(&dependency->watch);
		if (tide_list_is_empty(&members->watches))
			atomic_store(&members->is_watched, false);
		tide_unlock(&members->lock);
		tide_group_put(dependency->group);
	}
	free_dependency(all, dependency);
}

static bool is_queued(const struct tide_large_job *large)
{
	return large && atomic_load(&large->job.phase) == TIDE_QUEUED;
}

static bool waits_for_this_thread(const struct tide_large_job *large)
{
	const struct tide_key *key = large->key;

	/* The first test saves a walk through all the waits that this one is nested in. */
	return key->unended - is_queued(key->last_released) >= large->key_limit &&
	       tide_count_inside_key_of(large) >= large->key_limit;
}

/* The wait depends on @large, and so on what holds that back. Returns 0 or -EDEADLK. */
static int follow_holds(struct tide_dependencies *all, struct tide_large_job *large)
{
	tide_assert_locked(&tide_bay_of(all->parking, large->key_value)->lock);
	if (!large->in_parking || atomic_load(&large->job.phase) != TIDE_PARKED)
		return 0;
	large->is_awaited = true;
	if (large->after)
		depend_on_group(all, large->after, large->follower.round);
	if (!large->key)
		return 0;
	depend_on_key(all, large);
	return waits_for_this_thread(large) ? -EDEADLK : 0;
}

/* Of a key's jobs, only the last that was released can be ready, and only the first parked be next. */
static int look_at_key(struct tide_dependencies *all, struct tide_dependency *dependency,
		       struct tide_job **job)
{
	struct tide_key *key = dependency->key;
	struct tide_bay *bay = tide_bay_of(all->parking, key->entry.number);
	struct tide_large_job *next = NULL;
	bool is_ready;
	int err = 0;

	tide_parking_lock(&bay->lock);
	if (!tide_list_is_empty(&key->waiting))
		next = tide_container_of(key->waiting.next, struct tide_large_job, key_link);
	if (next && next->key_serial > dependency->serial)
		next = NULL;
	if (next)
		err = follow_holds(all, next);
	is_ready = is_queued(key->last_released) &&
		   key->last_released->key_serial <= dependency->serial;
	if (is_ready && job && !err) {
		*job = &key->last_released->job;
		tide_job_hold(*job);
	}
	tide_parking_unlock(&bay->lock);
	if (!next && !is_ready)
		end_dependency(all, dependency);
	else if (job && *job)
		tide_watch_revisit(&dependency->watch);
	return err;
}

/* Those that have come since the last look. */
static int follow_new_members(struct tide_dependencies *all, struct tide_dependency *dependency,
			      struct tide_members *members)
{
	struct tide_list *parked = &members->parked;
	uint64_t seen = dependency->serial;
	int err = 0;

	dependency->serial = members->ever_parked;
	for (struct tide_list *link = parked->prev; !err && link != parked; link = link->prev) {
		struct tide_large_job *large = tide_large_job_of(tide_job_of_member(link));

		if (*tide_member_serial(link) <= seen)
			break;
		err = follow_holds(all, large);
	}
	return err;
}

/* In growing steps, since the oldest mostly lead to something ready, and a drop may undo it all. */
static int follow_old_members(struct tide_dependencies *all, struct tide_dependency *dependency,
			      struct tide_members *members)
{
	struct tide_list *parked = &members->parked;
	struct tide_list *link = parked->next;
	int err = 0;

	for (size_t i = 0; !err && i < dependency->step && link != parked; i++, link = link->next) {
		struct tide_large_job *large = tide_large_job_of(tide_job_of_member(link));

		err = follow_holds(all, large);
		dependency->serial = *tide_member_serial(link);
	}
	dependency->step = link == parked ? 0 : 2 * dependency->step;
	return err;
}

static int follow_parked_members(struct tide_dependencies *all, struct tide_dependency *dependency,
				 struct tide_members *members)
{
	int err = 0;

	/* First, so that what the step leads to is looked at before the next step. */
	if (dependency->step)
		tide_watch_revisit(&dependency->watch);
	tide_parking_lock_bays(all->parking);
	if (!tide_group_has_emptied(dependency->group, dependency->round))
		err = (dependency->step ? follow_old_members : follow_new_members)(all, dependency,
										   members);
	tide_parking_unlock_bays(all->parking);
	return err;
}

static int look_at_group(struct tide_dependencies *all, struct tide_dependency *dependency,
			 struct tide_job **job)
{
	struct tide_members *members = tide_group_members(dependency->group, all->owner);
	int err = tide_members_any_parked(members) ? follow_parked_members(all, dependency, members)
						   : 0;
	struct tide_job *ready = job && !err ? tide_members_first_ready(members, false) : NULL;

	/* Afterwards, since the job may be of the group's next batch. */
	if (tide_group_has_emptied(dependency->group, dependency->round)) {
		if (ready)
			tide_job_put(ready);
		end_dependency(all, dependency);
	} else if (ready) {
		*job = ready;
		tide_watch_revisit(&dependency->watch);
	}
	return err;
}

static int begin_with_awaited(struct tide_dependencies *all)
{
	struct tide_large_job *large = tide_large_job_of(all->awaited.job);
	int err = 0;

	all->has_begun = true;
	atomic_store_explicit(&all->watcher.is_in_doubt, false, memory_order_relaxed);
	if (all->awaited.group) {
		depend_on_group(all, all->awaited.group, all->awaited.round);
	} else if (large && large->needs_parking) {
		struct tide_bay *bay = tide_bay_of(all->parking, large->key_value);

		tide_parking_lock(&bay->lock);
		err = follow_holds(all, large);
		tide_parking_unlock(&bay->lock);
	}
	return err;
}

static bool take_awaited_job(struct tide_dependencies *all, struct tide_job **job)
{
	struct tide_job *awaited = all->awaited.job;

	if (!job || !awaited || atomic_load(&awaited->phase) != TIDE_QUEUED)
		return false;
	tide_job_hold(awaited);
	*job = awaited;
	return true;
}

static int search(struct tide_dependencies *all, struct tide_job **job)
{
	struct tide_dependency *dependency;
	int err = 0;

	if (!all->has_begun) {
		err = begin_with_awaited(all);
		/* Its release alerts only from now on. */
		if (!err && take_awaited_job(all, job))
			return 0;
	}
	while (!err && !(job && *job) &&
	       (dependency = dependency_of(tide_watcher_next(&all->watcher))))
		err = (dependency->key ? look_at_key : look_at_group)(all, dependency, job);
	return err;
}

int tide_dependencies_next(struct tide_dependencies *all, struct tide_job **job)
{
	int err;

	if (job)
		*job = NULL;
	if (take_awaited_job(all, job))
		return 0;
	err = search(all, job);
	/* A job that is dropped takes with it the reason to care for what held it back. */
	while ((err || (job && *job)) && atomic_load(&all->watcher.is_in_doubt)) {
		if (!err) {
			tide_job_put(*job);
			*job = NULL;
		}
		tide_dependencies_forget(all);
		err = search(all, job);
	}
	if (err || (job && *job) || !all->lacks_memory)
		return err;
	tide_dependencies_forget(all);
	return -ENOMEM;
}

void tide_dependencies_forget(struct tide_dependencies *all)
{
	struct tide_dependency *dependency;

	while (all->has_begun && (dependency = dependency_of(tide_watcher_any(&all->watcher))))
		end_dependency(all, dependency);
	all->has_begun = all->lacks_memory = false;
}
