/* SPDX-License-Identifier: MIT */
#include "workers/start.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/thread.h"
#include "workers/retire.h"

/* Whoever waits for the pool's tasks is alerted, and tries again until the shortage ends. */
static void begin_shortage(struct tide_workers *workers)
{
	if (atomic_exchange(&workers->setup.owner->short_of_workers, true))
		return;
	tide_owner_alert(workers->setup.owner);
	tide_gate_alert(workers->setup.demand->gate);
	tide_waitlist_alert(&workers->observers);
}

/* Not while a creation may yet fail, or waiters that retry would keep alerting each other. */
static void end_shortage(struct tide_workers *workers)
{
	struct tide_owner *owner = workers->setup.owner;

	if (tide_owner_is_short_of_workers(owner) && !workers->in_state[TIDE_RESERVED])
		atomic_store(&owner->short_of_workers, false);
}

/*
 * The one place where the pool decides to grow: to what its load wants, and to @least. Spare workers
 * are used first. Returns how many the caller now has to create.
 */
static unsigned int reserve_missing(struct tide_workers *workers, unsigned int least)
{
	const struct tide_limits *limits = &workers->settings.limits;
	struct tide_load load = tide_demand_count(workers->setup.demand);
	size_t wanted = tide_most(least, tide_workers_wanted(limits, load, workers->blocked));
	size_t own_need = tide_most(tide_least(least, workers->settings.width),
				    tide_workers_wanted(limits, load, 0));
	unsigned int promised = tide_workers_promised(workers);
	unsigned int missing = (unsigned int)tide_excess(wanted, promised);

	if (wanted > atomic_load(&workers->available)) {
		workers->own_need = (unsigned int)tide_most(workers->own_need, own_need);
		workers->trim_to = TIDE_NO_TRIM;
		workers->in_state[TIDE_RESERVED] += missing;
		tide_workers_publish(workers);
	}
	end_shortage(workers);
	return missing;
}

/* It goes on with the task that it has, if any, and its successor waits for that if it must. */
static void dismiss_one_demoted(struct tide_workers *workers)
{
	for_each_link(link, &workers->list) {
		struct tide_worker *worker = tide_worker_of(link);

		if (worker->state != TIDE_WORKING || !worker->is_demoted)
			continue;
		tide_worker_set_state(worker, TIDE_LEAVING);
		/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
		atomic_store(&worker->is_replaced, true);
		atomic_fetch_add(&workers->attention, 1);
		tide_waitlist_recheck(&workers->idle, SIZE_MAX);
		return;
	}
}

/*
 * Called by the creator or by the new thread, whichever gets the lock first. That thread may then
 * finish and free the worker before its creator is back, which learns of it from *counted.
 */
static void count_as_created(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	tide_assert_locked(&workers->lock);
	*worker->counted = true;
	worker->counted = NULL;
	/* A replacement is not reserved, as the old worker is counted until this very step. */
	if (worker->replaces)
		tide_worker_set_state(worker->replaces, TIDE_LEAVING);
	else if (worker->is_successor)
		dismiss_one_demoted(workers);
	workers->in_state[TIDE_RESERVED] += worker->replaces || worker->is_successor;
	tide_worker_set_state(worker, TIDE_CREATED);
	tide_list_append(&workers->list, &worker->link);
	worker->number = (unsigned int)++workers->started;
	workers->peak = (unsigned int)tide_most(workers->peak, tide_workers_count(workers));
}

static void note_failure(struct tide_workers *workers, int result, bool of_hook)
{
	tide_assert_locked(&workers->lock);
	workers->failures++;
	atomic_store(&workers->start_has_failed, true);
	workers->last_failure = result;
	workers->hook_failed_last = of_hook;
}

/* Drops the lock meanwhile. The caller publishes. */
static int create_one(struct tide_workers *workers, struct tide_worker *replaces, bool is_successor)
{
	struct tide_worker_settings settings = workers->settings;
	struct tide_worker *worker;
	bool counted = false;
	pthread_t thread;
	int err = -ENOMEM;

	tide_unlock(&workers->lock);
	tide_race("start: reserved, not created");
	worker = tide_alloc_lines(sizeof(*worker));
	if (worker) {
		worker->workers = workers;
		worker->hooks = settings.hooks;
		worker->replaces = replaces;
		worker->is_successor = is_successor;
		worker->counted = &counted;
		err = tide_thread_create(&thread, workers->setup.thread_main, worker,
					 settings.stack_size);
	}
	if (err)
		free(worker);
	tide_race("start: created, not counted");
	tide_lock(&workers->lock);

	if (err)
		note_failure(workers, err, false);
	else if (!counted)
		count_as_created(worker);
	return err;
}

/* A shrink or a shutdown may overtake a long run of creations. */
static unsigned int reserved_in_vain(struct tide_workers *workers)
{
	unsigned int max = tide_workers_are_drained(workers) ? 0 : workers->settings.limits.max;

	return (unsigned int)tide_excess(tide_workers_promised(workers), max);
}

/* Drops the lock meanwhile. It stops at the first failure. */
static int create_reserved(struct tide_workers *workers, unsigned int count)
{
	int err = 0;

	tide_assert_locked(&workers->lock);
	while (count) {
		unsigned int dropped = (unsigned int)tide_least(count, reserved_in_vain(workers));

		if (!dropped)
			err = create_one(workers, NULL, false);
		if (err) {
			dropped = count;
			begin_shortage(workers);
		}
		workers->in_state[TIDE_RESERVED] -= dropped;
		count -= dropped ? dropped : 1;
		tide_workers_publish(workers);
	}
	return err;
}

static int start_missing(struct tide_workers *workers, unsigned int least)
{
	return create_reserved(workers, reserve_missing(workers, least));
}

void tide_workers_configure(struct tide_workers *workers,
			    const struct tide_worker_settings *settings)
{
	tide_lock(&workers->lock);
	workers->settings = *settings;
	tide_workers_publish(workers);
	/* If threads are still needed and lacking, the next start finds that out. */
	end_shortage(workers);
	tide_unlock(&workers->lock);
}

int tide_workers_top_up(struct tide_workers *workers)
{
	int err;

	tide_lock(&workers->lock);
	err = start_missing(workers, 0);
	tide_unlock(&workers->lock);
	return err;
}

/* Put the last failure into words, and into the errno that callers are promised. */
static int explain_failure(struct tide_workers *workers)
{
	int result = workers->last_failure;

	tide_assert_locked(&workers->lock);
	if (!workers->hook_failed_last)
		return tide_fail(-ENOMEM, "cannot create a worker's thread (stack_size %zu): %s",
				 workers->settings.stack_size, strerror(-result));
	if (result < 0 && result != INT_MIN)
		return tide_fail(result, "on_thread_start returned %d: %s", result,
				 strerror(-result));
	return tide_fail(result < 0 ? result : -ENOMEM, "on_thread_start returned %d", result);
}

static bool first_creation_is_over(struct tide_workers *workers)
{
	bool over;

	tide_lock(&workers->lock);
	over = tide_workers_count(workers) || !workers->in_state[TIDE_RESERVED];
	tide_unlock(&workers->lock);
	return over;
}

/* Drops the lock meanwhile. */
static void await_change(struct tide_workers *workers,
			 bool (*is_over)(struct tide_workers *workers))
{
	tide_unlock(&workers->lock);
	tide_workers_sleep(workers, is_over, TIDE_FOREVER, NULL);
	tide_lock(&workers->lock);
}

bool tide_workers_are_too_few(struct tide_workers *workers, size_t certain)
{
	struct tide_load load = tide_demand_recount(workers->setup.demand);
	size_t enough_for = atomic_load(&workers->enough_for);

	return (tide_load_total(load) > enough_for ||
		tide_workers_grow_with_each_task(workers, enough_for)) &&
	       tide_most(tide_load_ready(load), certain) > atomic_load(&workers->available);
}

int tide_workers_provide_slow(struct tide_workers *workers)
{
	int err;

	/* The count may be too low, but the caller's own task is certain. */
	if (!tide_workers_are_too_few(workers, 1))
		return 0;

	tide_lock(&workers->lock);
	/* If another thread is creating the only worker, our task depends on its success. */
	while (!start_missing(workers, 1) && !tide_workers_count(workers))
		await_change(workers, first_creation_is_over);
	err = tide_workers_count(workers) ? 0 : explain_failure(workers);
	tide_unlock(&workers->lock);
	return err;
}

void tide_workers_replace_demoted_slow(struct tide_workers *workers)
{
	int err = 0;

	if (!tide_attributes_can_pass_on(&workers->attributes))
		return;
	tide_lock(&workers->lock);
	while (!err && atomic_load(&workers->wants_successor)) {
		workers->is_creating_successor = true;
		tide_workers_publish(workers);
		err = create_one(workers, NULL, true);
		workers->is_creating_successor = false;
		tide_workers_publish(workers);
	}
	tide_unlock(&workers->lock);
}

void tide_workers_start_helper(struct tide_workers *workers)
{
	unsigned int seen = atomic_load(&workers->available);

	tide_lock(&workers->lock);
	if (!tide_workers_are_stopping(workers))
		start_missing(workers, (unsigned int)tide_least(
					       seen + 1, atomic_load(&workers->helpers_up_to)));
	tide_unlock(&workers->lock);
}

static bool prestart_is_over(struct tide_workers *workers)
{
	const unsigned int *in_state = workers->in_state;
	bool over;

	tide_lock(&workers->lock);
	over = in_state[TIDE_WORKING] >= workers->settings.limits.core ||
	       !(in_state[TIDE_RESERVED] + in_state[TIDE_CREATED] + in_state[TIDE_STARTING]);
	tide_unlock(&workers->lock);
	return over;
}

static int prestart_locked(struct tide_workers *workers)
{
	uint64_t failures = workers->failures;

	if (tide_workers_are_stopping(workers))
		return -ESHUTDOWN;
	if (start_missing(workers, workers->settings.limits.core))
		return explain_failure(workers);
	await_change(workers, prestart_is_over);

	if (tide_workers_are_stopping(workers))
		return -ESHUTDOWN;
	/* With no failure, a shortfall only means that workers have timed out or core has risen. */
	if ((workers->in_state[TIDE_FAILING] || workers->failures != failures) &&
	    workers->in_state[TIDE_WORKING] < workers->settings.limits.core)
		return explain_failure(workers);
	return 0;
}

int tide_workers_prestart(struct tide_workers *workers)
{
	int err;

	tide_lock(&workers->lock);
	err = prestart_locked(workers);
	tide_unlock(&workers->lock);
	return err;
}

/* A worker may hold something scarce from its start hook to its stop hook, so leavers count. */
static bool may_start(struct tide_workers *workers)
{
	return tide_workers_count(workers) - workers->in_state[TIDE_CREATED] +
		       workers->in_state[TIDE_LEAVING] <
	       workers->settings.limits.max;
}

static bool are_too_many(struct tide_workers *workers)
{
	return tide_workers_count(workers) > tide_workers_ceiling(workers);
}

static bool may_start_or_leave(struct tide_workers *workers)
{
	bool may;

	tide_lock(&workers->lock);
	may = may_start(workers) || are_too_many(workers);
	tide_unlock(&workers->lock);
	return may;
}

static bool arrive_locked(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	while (!may_start(workers)) {
		if (are_too_many(workers) && tide_worker_leave_if_spare(worker))
			return false;
		tide_workers_publish(workers);
		await_change(workers, may_start_or_leave);
	}
	tide_worker_set_state(worker, worker->hooks.on_start ? TIDE_STARTING : TIDE_WORKING);
	tide_workers_publish(workers);
	return true;
}

bool tide_worker_arrive(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	bool like_creator = tide_attributes_adopt(&workers->attributes);
	char number[sizeof("4294967295")];
	pid_t tid = (pid_t)syscall(SYS_gettid);
	bool stays;

	tide_attributes_adopt_signals(&workers->attributes);
	tide_lock(&workers->lock);
	worker->tid = tid;
	worker->is_demoted = !like_creator;
	workers->successor_was_demoted |= worker->is_successor && !like_creator;
	if (worker->state == TIDE_RESERVED)
		count_as_created(worker);
	stays = arrive_locked(worker);
	tide_unlock(&workers->lock);
	snprintf(number, sizeof(number), "%u", worker->number);
	tide_thread_set_name(workers->setup.name, number);
	return stays;
}

void tide_worker_renew_hooks(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	tide_lock(&workers->lock);
	if (worker->state == TIDE_FAILING)
		worker->hooks = workers->settings.hooks;
	tide_unlock(&workers->lock);
}

static enum tide_attempt fail_attempt(struct tide_worker *worker)
{
	tide_worker_set_state(worker, TIDE_FAILING);
	return tide_worker_leave_if_spare(worker) ? TIDE_GAVE_UP : TIDE_TRY_AGAIN;
}

enum tide_attempt tide_worker_report_start(struct tide_worker *worker, int result)
{
	struct tide_workers *workers = worker->workers;
	enum tide_attempt attempt = TIDE_SUCCEEDED;

	tide_lock(&workers->lock);
	if (result) {
		note_failure(workers, result, true);
		attempt = fail_attempt(worker);
	} else {
		tide_worker_set_state(worker, TIDE_WORKING);
		tide_workers_publish(workers);
	}
	tide_unlock(&workers->lock);
	return attempt;
}

static enum tide_attempt replace_locked(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	if ((worker->state == TIDE_LEAVING || are_too_many(workers)) &&
	    tide_worker_leave_if_spare(worker))
		return TIDE_GAVE_UP;
	tide_worker_set_state(worker, TIDE_STARTING);
	tide_workers_publish(workers);
	if (create_one(workers, worker, false))
		return fail_attempt(worker);
	tide_workers_publish(workers);
	return TIDE_SUCCEEDED;
}

enum tide_attempt tide_worker_replace(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	enum tide_attempt attempt;

	tide_lock(&workers->lock);
	attempt = replace_locked(worker);
	tide_unlock(&workers->lock);
	return attempt;
}

bool tide_workers_are_all_failing(struct tide_workers *workers)
{
	bool all;

	tide_lock(&workers->lock);
	all = workers->in_state[TIDE_FAILING] == tide_workers_promised(workers);
	tide_unlock(&workers->lock);
	return all;
}
