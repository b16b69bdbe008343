/* SPDX-License-Identifier: MIT */
#include "sched/work.h"

#define WORK_ACTIVE (TIDE_WORK_LISTED | TIDE_WORK_RUNNING)
#define WORK_CANCELS (TIDE_WORK_ONE_RUN - TIDE_WORK_ONE_CANCEL)

void tide_works_init(struct tide_works *works, struct tide_parking *parking)
{
	works->scheduler = parking->scheduler;
	works->parking = parking;
}

void tide_works_close(struct tide_works *works)
{
	struct tide_heap *timers = &works->parking->timers;

	tide_parking_lock(&works->parking->timers_lock);
	atomic_store(&works->closed, true);
	/* From the end, since disarming moves no other entry that has yet to be seen beyond the hole. */
	for (size_t i = timers->count; i--;) {
		while (i < timers->count && timers->entries[i].timer->is_of_work)
			tide_heap_disarm(timers, timers->entries[i].timer);
	}
	tide_parking_unlock(&works->parking->timers_lock);
}

static int reserve_work_timer(struct tide_works *works)
{
	int err = -ESHUTDOWN;

	tide_parking_lock(&works->parking->timers_lock);
	if (!tide_works_are_closed(works))
		err = tide_heap_reserve(&works->parking->timers) ? 0 : -ENOMEM;
	tide_parking_unlock(&works->parking->timers_lock);
	return err;
}

int tide_work_make(struct tide_work **work, struct tide_works *works, struct tide_owner *owner,
		   const struct tide_task *task)
{
	struct tide_work *made = calloc(1, sizeof(*made));
	int err = made ? reserve_work_timer(works) : -ENOMEM;

	if (err) {
		free(made);
		return err;
	}
	atomic_init(&made->state, tide_origin(TIDE_WORK_ONE_RUN));
	atomic_init(&made->refs, 1);
	made->priority = task->priority;
	made->call = (struct tide_item){ task->fn, task->arg };
	made->label = task->label;
	tide_owner_hold(owner);
	made->owner = owner;
	made->works = works;
	made->timer.is_of_work = true;
	made->node.arg = tide_tagged(made, TIDE_TAG_WORK).arg;
	tide_waitlist_init(&made->waiters, TIDE_WAKE_OLDEST, NULL);
	*work = made;
	return 0;
}

void tide_work_retire_timer(struct tide_work *work)
{
	tide_parking_lock(&work->works->parking->timers_lock);
	tide_heap_unreserve(&work->works->parking->timers);
	tide_parking_unlock(&work->works->parking->timers_lock);
}

void tide_work_put(struct tide_work *work)
{
	if (!tide_count_down(&work->refs))
		return;
	tide_owner_release(work->owner);
	free(work);
}

void tide_work_put_back(struct tide_work *work)
{
	tide_scheduler_push_aside(work->works->scheduler, &work->node, work->priority);
}

int tide_work_make_pending(struct tide_work *work)
{
	uint64_t state = atomic_load(&work->state), next;

	tide_sanitizer_release(work);
	/* Even if it changes nothing, the write hands the caller's writes on to the run. */
	do {
		if (state & WORK_CANCELS)
			return -ECANCELED;
		next = state | TIDE_WORK_PENDING | (state & WORK_ACTIVE ? 0 : TIDE_WORK_LISTED);
	} while (!atomic_compare_exchange_weak(&work->state, &state, next));

	if (!(state & WORK_ACTIVE)) {
		tide_race("work: listed, not pushed");
		atomic_fetch_add(&work->refs, 1);
		atomic_fetch_add(&work->works->activated, 1);
		tide_work_put_back(work);
	}
	return state & TIDE_WORK_PENDING ? -EALREADY : 0;
}

/* The state no longer says that it is active. */
static void put_to_rest(struct tide_work *work)
{
	/* Before the waiters, so that a flush's next call starts no needless worker. */
	atomic_fetch_add(&work->works->deactivated, 1);
	/* An alert, since it may be queued again before a waiter looks, who then has to run it. */
	tide_waitlist_alert(&work->waiters);
	tide_work_put(work);
}

bool tide_work_begin_run(struct tide_work *work, bool abandon)
{
	uint64_t state = atomic_load(&work->state), next;

	/* Only a cancel that sees the change below sets it again. */
	atomic_store(&work->stop, false);
	do {
		next = state & ~(TIDE_WORK_PENDING | TIDE_WORK_LISTED);
		if ((state & TIDE_WORK_PENDING) && !abandon)
			next |= TIDE_WORK_RUNNING;
	} while (!atomic_compare_exchange_weak(&work->state, &state, next));

	if (!(next & TIDE_WORK_RUNNING)) {
		put_to_rest(work);
		return false;
	}
	tide_sanitizer_acquire(work);
	atomic_fetch_add(&work->works->runs_begun, 1);
	return true;
}

void tide_work_end_run(struct tide_work *work)
{
	uint64_t state = atomic_load(&work->state), next;

	tide_sanitizer_release(work);
	atomic_fetch_add(&work->works->runs_ended, 1);
	do {
		next = state - TIDE_WORK_RUNNING + TIDE_WORK_ONE_RUN;
		if (tide_owner_is_abandoning(work->owner))
			next &= ~TIDE_WORK_PENDING;
		else if (state & TIDE_WORK_PENDING)
			next |= TIDE_WORK_LISTED;
	} while (!atomic_compare_exchange_weak(&work->state, &state, next));

	tide_race("work: ended, nobody told");
	if (!(next & TIDE_WORK_LISTED)) {
		put_to_rest(work);
		return;
	}
	/* Before the push, after which another thread may free it. A waiter may want to run it. */
	tide_waitlist_alert(&work->waiters);
	tide_work_put_back(work);
}

int tide_work_arm(struct tide_work *work, int64_t delay, int64_t period)
{
	struct tide_works *works = work->works;
	int err = 0;

	tide_parking_lock(&works->parking->timers_lock);
	if (tide_works_are_closed(works)) {
		err = -ESHUTDOWN;
	} else if (atomic_load(&work->state) & WORK_CANCELS) {
		err = -ECANCELED;
	} else {
		work->period = period;
		tide_parking_arm(work->works->parking, &work->timer,
				 tide_time_add(tide_now(), delay));
	}
	tide_parking_unlock(&works->parking->timers_lock);
	return err;
}

void tide_work_disarm(struct tide_work *work)
{
	tide_parking_lock(&work->works->parking->timers_lock);
	tide_heap_disarm(&work->works->parking->timers, &work->timer);
	tide_parking_unlock(&work->works->parking->timers_lock);
}

/* Ticks are counted from @due, so that they do not drift. The lock keeps a shutdown out. */
static void fire_work(struct tide_work *work, int64_t due, int64_t now)
{
	tide_assert_locked(&work->works->parking->timers_lock);
	if (work->period)
		tide_parking_arm(work->works->parking, &work->timer,
				 tide_time_add(now - (now - due) % work->period, work->period));
	else
		tide_heap_disarm(&work->works->parking->timers, &work->timer);
	atomic_store(&work->works->firing, true);
	tide_work_make_pending(work);
	atomic_store(&work->works->firing, false);
}

void tide_work_fire_now(struct tide_work *work)
{
	tide_parking_lock(&work->works->parking->timers_lock);
	if (tide_timer_is_armed(&work->timer)) {
		int64_t now = tide_now();

		fire_work(work, now, now);
	}
	tide_parking_unlock(&work->works->parking->timers_lock);
}

void tide_work_fire(struct tide_timer *timer, int64_t now)
{
	struct tide_work *work = tide_container_of(timer, struct tide_work, timer);

	fire_work(work, tide_heap_due(&work->works->parking->timers, timer), now);
}

bool tide_work_unlist(struct tide_work *work)
{
	return tide_work_is_listed(work) &&
	       tide_scheduler_remove_aside(work->works->scheduler, &work->node, work->priority);
}

bool tide_work_begin_cancel(struct tide_work *work)
{
	uint64_t state = atomic_load(&work->state);

	while (!atomic_compare_exchange_weak(&work->state, &state,
					     (state & ~TIDE_WORK_PENDING) + TIDE_WORK_ONE_CANCEL))
		;
	tide_race("work: cancelled, not taken back");
	tide_work_disarm(work);
	if (state & TIDE_WORK_RUNNING)
		atomic_store(&work->stop, true);
	if (tide_work_unlist(work))
		tide_work_begin_run(work, true);
	tide_waitlist_recheck(&work->waiters, SIZE_MAX);
	return state & TIDE_WORK_RUNNING;
}

void tide_work_end_cancel(struct tide_work *work)
{
	atomic_fetch_sub(&work->state, TIDE_WORK_ONE_CANCEL);
}

bool tide_work_has_run(struct tide_work *work, uint64_t from)
{
	uint64_t state = atomic_load(&work->state);
	uint32_t ended = (uint32_t)(state / TIDE_WORK_ONE_RUN - from / TIDE_WORK_ONE_RUN);
	uint32_t awaited = !!(from & TIDE_WORK_RUNNING) + !!(from & TIDE_WORK_PENDING);

	if (ended < awaited && (state & (TIDE_WORK_PENDING | TIDE_WORK_RUNNING)))
		return false;
	tide_sanitizer_acquire(work);
	return true;
}
