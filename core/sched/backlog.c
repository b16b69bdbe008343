/* SPDX-License-Identifier: MIT */
#include "sched/backlog.h"

#include <string.h>

#include "sched/work.h"

/* So many tasks are looked at under one lock, which keeps workers waiting meanwhile. */
#define LOOKS_UNDER_A_LOCK 4096

/* False once it has looked at all that it may. */
static bool may_look_further(struct tide_backlog *backlog)
{
	if (!backlog->looks_left) {
		backlog->is_cut_short = true;
		return false;
	}
	backlog->looks_left--;
	return true;
}

static bool lock_to_look(struct tide_backlog *backlog, struct tide_lock *lock,
			 struct tide_patience *patience)
{
	bool is_locked = tide_lock_patiently(lock, patience);

	backlog->missed_a_lock |= !is_locked;
	backlog->looks_left = LOOKS_UNDER_A_LOCK;
	return is_locked;
}

static bool is_same_label(const char *one, const char *other)
{
	return one == other || (one && other && strcmp(one, other) == 0);
}

static void add_to_backlog(struct tide_backlog *backlog, enum tide_backlog_reason reason,
			   const char *label, struct tide_backlog_example example)
{
	struct tide_backlog_row *row = backlog->rows, *end = row + backlog->row_count;

	while (row < end && !(row->reason == reason && is_same_label(row->label, label)))
		row++;
	if (row == backlog->rows + TIDE_BACKLOG_ROWS) {
		backlog->without_row++;
		return;
	}
	if (row == end)
		backlog->rows[backlog->row_count++] =
			(struct tide_backlog_row){ .reason = reason, .label = label };
	if (row->count < TIDE_BACKLOG_EXAMPLES)
		row->first[row->count] = example;
	row->count++;
}

static struct tide_backlog_example example_of_job(struct tide_job *job)
{
	struct tide_large_job *large = tide_large_job_of(job);

	/* For the text of its label. */
	tide_sanitizer_acquire(tide_job_owner(job));
	return (struct tide_backlog_example){ .call = job->call,
					      .tenant = large ? large->tenant_number : 0,
					      .priority = job->priority };
}

static void count_work_item(struct tide_backlog *backlog, enum tide_backlog_reason reason,
			    const struct tide_work *work, int64_t due)
{
	tide_sanitizer_acquire(work->owner);
	add_to_backlog(backlog, reason, work->label,
		       (struct tide_backlog_example){ .call = work->call,
						      .held_by.due = due,
						      .priority = work->priority });
}

/* A queue may still hold what has been cancelled, or run by its waiter. */
static void count_ready_item(struct tide_backlog *backlog, struct tide_item item, int lane)
{
	struct tide_work *work = tide_work_of(item);
	struct tide_job *job = tide_job_of(item);

	if (item.fn)
		add_to_backlog(backlog, TIDE_READY_SUBMIT, NULL,
			       (struct tide_backlog_example){
				       .call = item, .priority = lane + TIDE_PRIORITY_LOW });
	else if (work && atomic_load(&work->state) & TIDE_WORK_PENDING)
		count_work_item(backlog, TIDE_READY_WORK, work, 0);
	else if (job && atomic_load(&job->phase) == TIDE_QUEUED)
		add_to_backlog(backlog, job->is_spawn ? TIDE_READY_SPAWN : TIDE_READY_SUBMIT,
			       job->label, example_of_job(job));
}

struct lane_look {
	struct tide_backlog *backlog;
	int lane;
};

static bool count_queued_item(struct tide_item item, void *context)
{
	struct lane_look *look = context;

	if (!may_look_further(look->backlog))
		return false;
	count_ready_item(look->backlog, item, look->lane);
	return true;
}

static void count_store(struct lane_look *look, struct tide_store *store,
			struct tide_patience *patience)
{
	unsigned int naps = 0;
	int err;

	if (!store || tide_store_is_empty(store))
		return;
	look->backlog->looks_left = LOOKS_UNDER_A_LOCK;
	do
		err = tide_store_try_peek(store, count_queued_item, look);
	while (err == -EBUSY && tide_patience_nap(patience, &naps));
	look->backlog->missed_a_lock |= err == -EBUSY;
	look->backlog->missed_a_store |= err == -ENOSYS;
}

static void count_sideline(struct lane_look *look, struct tide_sideline *sideline,
			   struct tide_patience *patience)
{
	if (!tide_sideline_has_any(sideline) ||
	    !lock_to_look(look->backlog, &sideline->lock, patience))
		return;
	tide_sideline_peek(sideline, count_queued_item, look);
	tide_unlock(&sideline->lock);
}

static void count_spawner(struct lane_look *look, struct tide_spawner *spawner,
			  struct tide_patience *patience)
{
	if (!tide_spawner_count(spawner, look->lane) ||
	    !lock_to_look(look->backlog, &spawner->lock, patience))
		return;
	for_each_link(link, &spawner->queues[look->lane].jobs) {
		if (!count_queued_item(tide_job_item(tide_job_of_link(link)), look))
			break;
	}
	tide_unlock(&spawner->lock);
}

static void count_tenant_jobs(struct lane_look *look, struct tide_list *jobs)
{
	for_each_link(link, jobs) {
		if (!count_queued_item(tide_job_item(&tide_job_of_tenant_link(link)->job), look))
			break;
	}
}

static void count_tenants(struct lane_look *look, struct tide_tenants *tenants,
			  struct tide_patience *patience)
{
	struct tide_heap *ranks = &tenants->by_time[look->lane];

	if (!tide_tenants_have_task(tenants, look->lane) ||
	    !lock_to_look(look->backlog, &tenants->lock, patience))
		return;
	for (size_t i = 0; i < ranks->count && i <= LOOKS_UNDER_A_LOCK; i++) {
		struct tide_share_of_time *share =
			tide_container_of(ranks->entries[i].timer, struct tide_share_of_time, rank);

		count_tenant_jobs(look, &share->spawns);
		count_tenant_jobs(look, &share->submits);
	}
	tide_unlock(&tenants->lock);
}

/* Of several things that hold it back, the first in the order in which they let go of it. */
static void count_parked_job(struct tide_backlog *backlog, struct tide_parking *parking,
			     struct tide_large_job *large)
{
	struct tide_backlog_example example = example_of_job(&large->job);
	enum tide_backlog_reason reason = TIDE_HELD_BY_KEY;

	if (large->delayed) {
		reason = TIDE_HELD_BY_DELAY;
		example.held_by.due = tide_heap_due(&parking->timers, &large->timer);
	} else if (large->after) {
		reason = TIDE_HELD_BY_GROUP;
		example.held_by.group = large->after;
	} else {
		example.held_by.key = large->key_value;
	}
	add_to_backlog(backlog, reason, large->job.label, example);
}

static void count_bay(struct tide_backlog *backlog, struct tide_parking *parking,
		      struct tide_bay *bay, struct tide_patience *patience)
{
	if (!tide_lock_patiently(&bay->lock, patience)) {
		backlog->missed_a_lock = true;
		return;
	}
	for_each_link(link, &bay->parked) {
		struct tide_large_job *large =
			tide_container_of(link, struct tide_large_job, parked_link);

		if (!may_look_further(backlog))
			break;
		if (atomic_load(&large->job.phase) == TIDE_PARKED)
			count_parked_job(backlog, parking, large);
	}
	tide_unlock(&bay->lock);
}

static void count_parking(struct tide_backlog *backlog, struct tide_parking *parking,
			  struct tide_patience *patience)
{
	struct tide_heap *timers = &parking->timers;

	if (!lock_to_look(backlog, &parking->timers_lock, patience))
		return;
	for_each_bay(bay, parking)
		count_bay(backlog, parking, bay, patience);
	backlog->looks_left = LOOKS_UNDER_A_LOCK;
	for (size_t i = 0; i < timers->count && may_look_further(backlog); i++) {
		struct tide_heap_entry *entry = &timers->entries[i];

		if (entry->timer->is_of_work)
			count_work_item(backlog, TIDE_HELD_BY_TIMER,
					tide_container_of(entry->timer, struct tide_work, timer),
					entry->due);
	}
	tide_unlock(&parking->timers_lock);
}

void tide_backlog_count(struct tide_backlog *backlog, struct tide_parking *parking,
			struct tide_patience *patience)
{
	struct tide_scheduler *scheduler = parking->scheduler;

	memset(backlog, 0, sizeof(*backlog));
	for (int lane = TIDE_LANES - 1; lane >= 0; lane--) {
		struct lane_look look = { backlog, lane };

		count_tenants(&look, &scheduler->tenants, patience);
		for_each_spawner(spawner, &scheduler->spawns)
			count_spawner(&look, spawner, patience);
		count_store(&look, atomic_load(&scheduler->stores[lane]), patience);
		count_sideline(&look, &scheduler->sidelines[lane], patience);
	}
	count_parking(backlog, parking, patience);
}
