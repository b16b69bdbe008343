/* SPDX-License-Identifier: MIT */
#include "workers/workers.h"

#include "base/sizes.h"
#include "base/thread.h"

struct observer {
	struct tide_workers *workers;
	bool (*is_over)(struct tide_workers *workers);
};

void tide_workers_init(struct tide_workers *workers, bool inherit_signals)
{
	workers->trim_to = TIDE_NO_TRIM;
	tide_list_init(&workers->list);
	tide_waitlist_init(&workers->observers, TIDE_WAKE_OLDEST, NULL);
	tide_attributes_get(&workers->attributes, inherit_signals);
}

void tide_workers_connect(struct tide_workers *workers, const struct tide_workers_setup *setup)
{
	workers->setup = *setup;
	/* The newest sleeper has a warm cache, and the oldest can then time out. */
	tide_waitlist_init(&workers->idle, TIDE_WAKE_NEWEST, &setup->owner->spin);
}

void tide_workers_destroy(struct tide_workers *workers)
{
	tide_refs_wait_out(&workers->exiting);
	if (workers->has_last_exited)
		tide_thread_join(workers->last_exited);
	tide_waitlist_await_leavers(&workers->idle, tide_gate_entries(workers->setup.demand->gate));
}

unsigned int tide_workers_cpus(const struct tide_workers *workers)
{
	return tide_affinity_count(&workers->attributes.affinity);
}

void tide_workers_adopt_thread(struct tide_workers *workers, const char *role)
{
	tide_attributes_adopt(&workers->attributes);
	tide_thread_set_name(workers->setup.name, role);
}

size_t tide_workers_stack_size(struct tide_workers *workers)
{
	size_t stack_size;

	tide_lock(&workers->lock);
	stack_size = workers->settings.stack_size;
	tide_unlock(&workers->lock);
	return stack_size;
}

unsigned int tide_workers_wanted_now(struct tide_workers *workers)
{
	tide_assert_locked(&workers->lock);
	return tide_workers_wanted(&workers->settings.limits,
				   tide_demand_count(workers->setup.demand), workers->blocked);
}

unsigned int tide_workers_ceiling(struct tide_workers *workers)
{
	const struct tide_limits *limits = &workers->settings.limits;

	tide_assert_locked(&workers->lock);
	if (tide_workers_are_drained(workers))
		return 0;
	return (unsigned int)tide_most(limits->core, tide_least(workers->trim_to, limits->max));
}

void tide_worker_set_state(struct tide_worker *worker, enum tide_worker_state state)
{
	struct tide_workers *workers = worker->workers;

	tide_assert_locked(&workers->lock);
	workers->in_state[worker->state]--;
	workers->demoted_working -= worker->state == TIDE_WORKING && worker->is_demoted;
	worker->state = state;
	workers->in_state[state]++;
	workers->demoted_working += state == TIDE_WORKING && worker->is_demoted;
}

void tide_workers_make_available(struct tide_workers *workers, unsigned int threads)
{
	size_t enough_for = tide_enough_for(&workers->settings.limits, threads, workers->blocked);

	tide_assert_locked(&workers->lock);
	/* Every submit reads this cache line, so it is left alone if nothing changes. */
	if (threads != atomic_load(&workers->available))
		atomic_store(&workers->available, threads);
	if (enough_for != atomic_load(&workers->enough_for))
		atomic_store(&workers->enough_for, enough_for);
}

static void publish_count(_Atomic unsigned int *field, size_t count)
{
	if (count != atomic_load(field))
		atomic_store(field, (unsigned int)count);
}

static void publish_available(struct tide_workers *workers)
{
	const struct tide_limits *limits = &workers->settings.limits;
	unsigned int promised = tide_workers_promised(workers), was = atomic_load(&workers->spare);
	size_t needed, spare;

	workers->own_need = (unsigned int)tide_least(workers->own_need, promised);
	needed = tide_most(workers->own_need, tide_workers_before_queue(limits, 0));
	needed += workers->blocked;
	spare = tide_excess(workers->in_state[TIDE_WORKING], needed);
	publish_count(&workers->spare, spare);
	publish_count(&workers->idle.spare, spare);
	if (spare < was) {
		/* Pairs with a submit's: it sees that fewer are spare, or we see its task. */
		tide_waitlist_barrier();
		if (tide_workers_have_work(workers))
			tide_waitlist_signal(&workers->idle);
	}
	/* A creation may fail, so submits count on reserved workers only beside a real one. */
	tide_workers_make_available(workers, tide_workers_count(workers)
						     ? (unsigned int)tide_least(promised, needed)
						     : 0);
	publish_count(
		&workers->helpers_up_to,
		tide_least(limits->max, tide_size_add(workers->settings.width, workers->blocked)));
}

/* Only working ones count here and below, or one could leave in favour of one that cannot work. */
static void publish_surplus(struct tide_workers *workers)
{
	unsigned int ceiling = tide_workers_ceiling(workers);
	unsigned int surplus = (unsigned int)tide_excess(workers->in_state[TIDE_WORKING], ceiling);
	unsigned int before = atomic_load(&workers->surplus);

	if (tide_workers_promised(workers) - workers->in_state[TIDE_FAILING] <= ceiling)
		workers->trim_to = TIDE_NO_TRIM;
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	publish_count(&workers->surplus, surplus);
	/* Only a surplus that has fallen is sure to have enough workers awake for it. */
	if (surplus && surplus >= before)
		tide_waitlist_recheck(&workers->idle, surplus);
}

static void publish_attention(struct tide_workers *workers)
{
	publish_count(&workers->newcomers, workers->in_state[TIDE_CREATED]);
	if (atomic_load(&workers->surplus) || atomic_load(&workers->spare) ||
	    atomic_load(&workers->newcomers))
		atomic_fetch_add(&workers->attention, 1);
}

static void publish_idle_limits(struct tide_workers *workers)
{
	const struct tide_worker_settings *settings = &workers->settings;
	unsigned int working = workers->in_state[TIDE_WORKING];
	bool times_out = settings->core_timeout || working > settings->limits.core;
	int64_t idle_limit = times_out ? settings->keep_alive : TIDE_FOREVER;
	bool demoted_ones_leave = workers->demoted_working && workers->demoted_working < working;

	if (idle_limit == atomic_load(&workers->idle_limit) &&
	    demoted_ones_leave == atomic_load(&workers->demoted_ones_leave))
		return;
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	atomic_store(&workers->idle_limit, idle_limit);
	atomic_store(&workers->demoted_ones_leave, demoted_ones_leave);
	tide_waitlist_recheck(&workers->idle, SIZE_MAX);
}

static void publish_successor_wanted(struct tide_workers *workers)
{
	bool wanted = workers->demoted_working && !workers->is_creating_successor &&
		      !workers->successor_was_demoted;

	if (wanted != atomic_load(&workers->wants_successor))
		atomic_store(&workers->wants_successor, wanted);
}

static bool nothing_remains(struct tide_workers *workers)
{
	return !tide_workers_promised(workers) && !workers->in_state[TIDE_LEAVING] &&
	       tide_workers_are_idle(workers);
}

void tide_workers_add_blocked(struct tide_workers *workers, int change)
{
	tide_lock(&workers->lock);
	workers->blocked += (unsigned int)change;
	publish_available(workers);
	publish_attention(workers);
	tide_unlock(&workers->lock);
}

void tide_workers_publish(struct tide_workers *workers)
{
	tide_assert_locked(&workers->lock);
	publish_surplus(workers);
	publish_available(workers);
	publish_attention(workers);
	publish_idle_limits(workers);
	publish_successor_wanted(workers);
	if (tide_workers_are_stopping(workers) && nothing_remains(workers))
		atomic_store(&workers->pool_state, TIDE_TERMINATED);
	/* An observer that is not yet asleep will read the atomics, or wait for the lock. */
	tide_waitlist_recheck(&workers->observers, SIZE_MAX);
}

void tide_workers_stop(struct tide_workers *workers)
{
	tide_lock(&workers->lock);
	/* Pairs with tide_workers_notice_idleness(): it sees this, or we see its task gone. */
	if (!tide_workers_are_stopping(workers))
		atomic_store(&workers->pool_state, TIDE_STOPPING);
	tide_workers_publish(workers);
	tide_unlock(&workers->lock);
}

void tide_workers_notice_idleness(struct tide_workers *workers)
{
	if (!tide_workers_have_idleness_to_notice(workers))
		return;
	if (tide_workers_are_stopping(workers)) {
		tide_lock(&workers->lock);
		tide_workers_publish(workers);
		tide_unlock(&workers->lock);
	} else {
		tide_waitlist_recheck(&workers->observers, SIZE_MAX);
	}
}

bool tide_workers_are_idle(struct tide_workers *workers)
{
	return tide_demand_is_idle(workers->setup.demand);
}

bool tide_workers_have_terminated(struct tide_workers *workers)
{
	return atomic_load(&workers->pool_state) == TIDE_TERMINATED;
}

static bool is_observed(void *context)
{
	struct observer *observer = context;

	return observer->is_over(observer->workers);
}

int tide_workers_sleep(struct tide_workers *workers, bool (*is_over)(struct tide_workers *workers),
		       int64_t deadline, uint32_t *alerts_seen)
{
	return tide_waitlist_await(&workers->observers, is_observed,
				   &(struct observer){ workers, is_over }, deadline, alerts_seen);
}
