/* SPDX-License-Identifier: MIT */
#include "sched/parking.h"

void tide_parking_init(struct tide_parking *parking, struct tide_scheduler *scheduler,
		       struct tide_alarm *alarm, const struct tide_follower_ops *on_empty)
{
	for_each_bay(bay, parking) {
		tide_list_init(&bay->parked);
		tide_table_init(&bay->keys, sizeof(struct tide_key), TIDE_BAYS);
	}
	parking->scheduler = scheduler;
	parking->alarm = alarm;
	parking->on_empty = on_empty;
}

void tide_parking_destroy(struct tide_parking *parking)
{
	tide_sanitizer_acquire(&parking->timers_lock);
	tide_heap_destroy(&parking->timers);
	for_each_bay(bay, parking) {
		tide_sanitizer_acquire(&bay->lock);
		tide_table_destroy(&bay->keys);
	}
}

void tide_parking_lock_bays(struct tide_parking *parking)
{
	for_each_bay(bay, parking)
		tide_parking_lock(&bay->lock);
}

void tide_parking_unlock_bays(struct tide_parking *parking)
{
	for_each_bay(bay, parking)
		tide_parking_unlock(&bay->lock);
}

static bool needs_timer(const struct tide_large_job *large)
{
	return large->delay || large->expires_on_time;
}

static struct tide_bay *bay_of_job(struct tide_parking *parking, const struct tide_large_job *large)
{
	return tide_bay_of(parking, large->key_value);
}

/* Releasing a job leaves its timer alone, so these do for the later ones of its key too. */
static void lock_for(struct tide_parking *parking, const struct tide_large_job *large)
{
	if (needs_timer(large))
		tide_parking_lock(&parking->timers_lock);
	tide_parking_lock(&bay_of_job(parking, large)->lock);
}

/* The bay's goes last, since that is what keeps a released job from ending. */
static void unlock_for(struct tide_parking *parking, const struct tide_large_job *large)
{
	if (needs_timer(large))
		tide_parking_unlock(&parking->timers_lock);
	tide_parking_unlock(&bay_of_job(parking, large)->lock);
}

void tide_parking_arm(struct tide_parking *parking, struct tide_timer *timer, int64_t due)
{
	tide_assert_locked(&parking->timers_lock);
	tide_heap_arm(&parking->timers, timer, due);
	tide_alarm_ring_by(parking->alarm, due);
}

/* Its delay and its group no longer hold it, as of @time, or with 0 as of now. */
static void begin_queue_wait(struct tide_parking *parking, struct tide_large_job *large,
			     int64_t time)
{
	tide_ages_add(&parking->scheduler->ages, &large->job);
	if (large->queue_timeout == TIDE_FOREVER)
		return;
	large->job.deadline = tide_time_add(time ? time : tide_now(), large->queue_timeout);
	if (large->expires_on_time)
		tide_parking_arm(parking, &large->timer, large->job.deadline);
}

static bool is_held(const struct tide_large_job *large)
{
	return large->delayed || large->after;
}

/* False if it has been claimed instead. Its claimer is then on its way to tide_parking_ended(). */
static bool unpark(struct tide_parking *parking, struct tide_large_job *large)
{
	struct tide_scheduler *scheduler = parking->scheduler;
	struct tide_job *job = &large->job;

	tide_sanitizer_release(tide_job_owner(job));
	/* A spawn's queue needs its link, and tells its age. */
	if (job->is_spawn && !large->tenant_number && atomic_load(&job->phase) == TIDE_PARKED)
		tide_ages_remove(&scheduler->ages, job);
	if (!tide_job_claim(job, TIDE_PARKED, TIDE_QUEUED))
		return false;
	tide_list_remove(&large->parked_link);
	tide_parking_count_out_job(parking, large);
	large->released = true;
	if (large->key) {
		tide_list_remove(&large->key_link);
		large->key->last_released = large;
		large->key->unended++;
		tide_watches_notify(&large->key->watches, false);
	}
	if (job->group)
		tide_members_unpark(tide_members_of(job), &job->member_link);
	if (large->second.group)
		tide_members_unpark(tide_second_members_of(large), &large->second.member_link);
	if (large->is_awaited)
		tide_future_alert(&job->future);
	return true;
}

/* Returns as unpark(). */
static bool release(struct tide_parking *parking, struct tide_large_job *large)
{
	if (!unpark(parking, large))
		return false;
	if (!tide_scheduler_enqueue(parking->scheduler, large->home, &large->job)) {
		/* The task is accepted, so it must not be lost for lack of memory in the store. */
		large->side_node = (struct tide_side_node){ .arg = &large->job };
		tide_scheduler_push_aside(parking->scheduler, &large->side_node,
					  large->job.priority);
	}
	return true;
}

/* Whether the key lets a job with @limit be the next. */
static bool key_allows(struct tide_key *key, uint32_t limit)
{
	struct tide_large_job *last = key->last_released;

	if (key->unended >= limit)
		return false;
	if (!last)
		return true;
	/* Pairs with tide_parking_started(), which follows the claim: it sees this, or we see that. */
	atomic_store(&last->has_successor, true);
	return atomic_load(&last->job.phase) != TIDE_QUEUED;
}

/* A long line is a chain of cache misses. A release touches the next job itself, so look past it. */
static void prefetch_waiting(struct tide_key *key)
{
	struct tide_list *second = key->waiting.next->next;

	if (second != &key->waiting)
		tide_prefetch_whole(tide_container_of(second, struct tide_large_job, key_link),
				    sizeof(struct tide_large_job));
}

static size_t advance_key(struct tide_parking *parking, struct tide_key *key)
{
	size_t released = 0;

	while (!tide_list_is_empty(&key->waiting)) {
		struct tide_large_job *next =
			tide_container_of(key->waiting.next, struct tide_large_job, key_link);

		if (is_held(next) || !key_allows(key, next->key_limit) || !release(parking, next))
			break;
		prefetch_waiting(key);
		released++;
	}
	return released;
}

static size_t release_if_free(struct tide_parking *parking, struct tide_large_job *large)
{
	if (is_held(large))
		return 0;
	return large->key ? advance_key(parking, large->key) : release(parking, large);
}

static void give_back(struct tide_parking *parking, struct tide_large_job *large)
{
	if (needs_timer(large))
		tide_heap_unreserve(&parking->timers);
	if (large->key)
		tide_key_put(&bay_of_job(parking, large)->keys, large->key);
	large->key = NULL;
}

static int reserve_for(struct tide_parking *parking, struct tide_large_job *large)
{
	if (needs_timer(large) && !tide_heap_reserve(&parking->timers))
		return -ENOMEM;
	if (!large->key_value)
		return 0;
	large->key = tide_key_get(&bay_of_job(parking, large)->keys, large->key_value);
	if (large->key)
		return 0;
	give_back(parking, large);
	return -ENOMEM;
}

static bool would_be_ready(struct tide_large_job *large)
{
	return !is_held(large) && (!large->key || (tide_list_is_empty(&large->key->waiting) &&
						   key_allows(large->key, large->key_limit)));
}

/* So that a long wait gives up its watches on groups that no longer matter. */
static void notify_group_watches(struct tide_large_job *large, bool is_dropped)
{
	struct tide_members *members =
		tide_group_members(large->after, tide_job_owner(&large->job));

	if (!members)
		return;
	tide_lock(&members->lock);
	tide_watches_notify(&members->watches, is_dropped);
	tide_unlock(&members->lock);
}

static size_t leave_key(struct tide_parking *parking, struct tide_large_job *large)
{
	struct tide_key *key = large->key;

	if (large->released)
		key->unended--;
	else
		tide_list_remove(&large->key_link);
	if (key->last_released == large)
		key->last_released = NULL;
	if (!large->released || !key->unended)
		tide_watches_notify(&key->watches, !large->released && large->is_awaited);
	return advance_key(parking, key);
}

static size_t vacate(struct tide_parking *parking, struct tide_large_job *large)
{
	size_t released = 0;

	if (large->second.group)
		tide_members_remove(tide_second_members_of(large),
				    &(struct tide_list *){ &large->second.member_link }, 1);
	if (!large->in_parking)
		return 0;
	large->in_parking = false;
	if (!large->released) {
		tide_list_remove(&large->parked_link);
		tide_ages_remove(&parking->scheduler->ages, &large->job);
		tide_job_unlist(&large->job);
	}
	if (needs_timer(large))
		tide_heap_disarm(&parking->timers, &large->timer);
	if (large->after && large->is_awaited)
		notify_group_watches(large, true);
	if (large->after)
		tide_group_unfollow(large->after, &large->follower);
	large->after = NULL;
	if (large->key)
		released = leave_key(parking, large);
	give_back(parking, large);
	return released;
}

/* It was never held, so it has a place in the order of submits, which the sideline would not keep. */
static int release_or_refuse(struct tide_parking *parking, struct tide_large_job *large)
{
	if (!unpark(parking, large))
		return 0;
	if (tide_scheduler_enqueue(parking->scheduler, large->home, &large->job) ||
	    !tide_scheduler_turn_away(parking->scheduler, &large->job))
		return 1;
	vacate(parking, large);
	return -ENOMEM;
}

static int admit_locked(struct tide_parking *parking, struct tide_large_job *large,
			bool only_to_park)
{
	bool is_ready;

	if (parking->state >= (large->delay ? TIDE_PARKING_NO_DELAYS : TIDE_PARKING_CLOSED))
		return -ESHUTDOWN;
	/* A cancel begins its epoch before it takes the lock: it finds the job, or we see that. */
	if (tide_job_is_cancelled(&large->job))
		return -ECANCELED;
	if (reserve_for(parking, large))
		return -ENOMEM;
	large->delayed = large->delay != 0;
	if (large->after && !tide_group_follow(large->after, &large->follower, parking->on_empty))
		large->after = NULL;
	is_ready = would_be_ready(large);
	if (only_to_park && is_ready) {
		give_back(parking, large);
		return -EAGAIN;
	}

	if (!large->counted_as_parked)
		atomic_fetch_add(tide_parking_count_for(parking, large), 1);
	large->counted_as_parked = large->in_parking = true;
	tide_list_append(&bay_of_job(parking, large)->parked, &large->parked_link);
	if (large->job.group)
		tide_job_list(&large->job, true);
	if (large->second.group)
		tide_members_add(tide_second_members_of(large), &large->second.member_link, true);
	if (large->key) {
		large->key_serial = ++large->key->admissions;
		tide_list_append(&large->key->waiting, &large->key_link);
	}
	if (large->delayed)
		tide_parking_arm(parking, &large->timer, tide_deadline(large->delay));
	else if (!large->after)
		begin_queue_wait(parking, large, 0);
	return is_ready ? release_or_refuse(parking, large) : release_if_free(parking, large) != 0;
}

int tide_parking_admit(struct tide_parking *parking, struct tide_large_job *large,
		       bool only_to_park)
{
	int result;

	lock_for(parking, large);
	result = admit_locked(parking, large, only_to_park);
	large->home = NULL;
	unlock_for(parking, large);
	return result;
}

void tide_parking_pass_through(struct tide_parking *parking, struct tide_large_job *large)
{
	lock_for(parking, large);
	atomic_store(&large->job.phase, TIDE_QUEUED);
	tide_scheduler_push_job(parking->scheduler, &large->job);
	if (large->second.group)
		tide_members_add(tide_second_members_of(large), &large->second.member_link, false);
	unlock_for(parking, large);
}

size_t tide_parking_group_emptied(struct tide_parking *parking, struct tide_large_job *large)
{
	size_t released = 0;

	lock_for(parking, large);
	/* If it has ended meanwhile, that has cleared this. */
	if (large->after) {
		if (large->is_awaited)
			notify_group_watches(large, false);
		large->after = NULL;
		if (!large->delayed)
			begin_queue_wait(parking, large, 0);
		released = release_if_free(parking, large);
	}
	unlock_for(parking, large);
	return released;
}

size_t tide_parking_started(struct tide_parking *parking, struct tide_large_job *large)
{
	size_t released = 0;

	/* Most keyed tasks have a limit of 1, and save a visit to the lock here. */
	if (!large->expires_on_time && !atomic_load(&large->has_successor))
		return 0;
	lock_for(parking, large);
	if (needs_timer(large))
		tide_heap_disarm(&parking->timers, &large->timer);
	if (large->key)
		released = advance_key(parking, large->key);
	unlock_for(parking, large);
	return released;
}

size_t tide_parking_vacate(struct tide_parking *parking, struct tide_large_job *large)
{
	size_t released;

	if (!large->needs_parking)
		return 0;
	lock_for(parking, large);
	released = vacate(parking, large);
	unlock_for(parking, large);
	return released;
}

size_t tide_parking_ended(struct tide_parking *parking, struct tide_large_job *large)
{
	size_t released;

	if (!large->needs_parking)
		return 0;
	lock_for(parking, large);
	released = vacate(parking, large);
	tide_parking_count_out_job(parking, large);
	unlock_for(parking, large);
	return released;
}

/* True if the job has expired. */
static bool fire(struct tide_parking *parking, struct tide_large_job *large)
{
	int64_t due = tide_heap_due(&parking->timers, &large->timer);

	tide_heap_disarm(&parking->timers, &large->timer);
	/* If another has claimed it, it is still alive, as it has yet to end. */
	if (!large->delayed)
		return tide_job_claim(&large->job, TIDE_PARKED, TIDE_ENDED) ||
		       tide_scheduler_revoke(parking->scheduler, &large->job);
	large->delayed = false;
	if (!large->after)
		begin_queue_wait(parking, large, due);
	release_if_free(parking, large);
	return false;
}

struct tide_job *tide_parking_fire(struct tide_parking *parking, struct tide_timer *timer)
{
	struct tide_large_job *large = tide_container_of(timer, struct tide_large_job, timer);
	struct tide_bay *bay = bay_of_job(parking, large);
	bool has_expired;

	tide_assert_locked(&parking->timers_lock);
	tide_parking_lock(&bay->lock);
	has_expired = fire(parking, large);
	tide_parking_unlock(&bay->lock);
	return has_expired ? &large->job : NULL;
}

static void claim_parked(struct tide_parking *parking, struct tide_job *job,
			 struct tide_list *claimed)
{
	if (!tide_job_claim(job, TIDE_PARKED, TIDE_ENDED))
		return;
	tide_ages_remove(&parking->scheduler->ages, job);
	tide_list_append(claimed, &job->link);
}

static void close_bay(struct tide_parking *parking, struct tide_bay *bay, int64_t now,
		      struct tide_list *claimed)
{
	for_each_link(link, &bay->parked) {
		struct tide_large_job *large =
			tide_container_of(link, struct tide_large_job, parked_link);

		if (parking->state == TIDE_PARKING_CLOSED ||
		    (large->delayed && tide_heap_due(&parking->timers, &large->timer) > now))
			claim_parked(parking, &large->job, claimed);
	}
}

void tide_parking_close(struct tide_parking *parking, enum tide_parking_state state,
			struct tide_list *claimed)
{
	int64_t now = tide_now();

	tide_parking_lock(&parking->timers_lock);
	tide_parking_lock_bays(parking);
	if (state > parking->state) {
		parking->state = state;
		for_each_bay(bay, parking)
			close_bay(parking, bay, now, claimed);
	}
	tide_parking_unlock_bays(parking);
	tide_parking_unlock(&parking->timers_lock);
}

void tide_parking_extract(struct tide_parking *parking, struct tide_group *group,
			  struct tide_members *members, struct tide_list *claimed)
{
	tide_parking_lock_bays(parking);
	for_each_link(link, &members->parked) {
		if (tide_job_is_cancelled_in(tide_job_of_member(link), group))
			claim_parked(parking, tide_job_of_member(link), claimed);
	}
	tide_parking_unlock_bays(parking);
}
