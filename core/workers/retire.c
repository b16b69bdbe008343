/* SPDX-License-Identifier: MIT */
#include "workers/retire.h"

#include "base/thread.h"

/* Reserved workers do not count, since their creation may fail. */
static bool can_spare_one(struct tide_workers *workers)
{
	unsigned int rest = tide_workers_count(workers) - 1;

	/*
	 * Pairs with a submit, which enters the gate and then reads enough_for. Either we count its
	 * task, or it sees that we are gone. The caller's publish undoes this if we stay.
	 */
	tide_workers_make_available(
		workers, (unsigned int)tide_least(rest, atomic_load(&workers->available)));
	tide_race("retire: offered to leave");
	/* The count of the load may be too low, which the last worker cannot afford. */
	if (!rest)
		return tide_demand_is_none(workers->setup.demand);
	return tide_workers_wanted_now(workers) <= rest;
}

bool tide_worker_leave_if_spare(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	bool spare;

	tide_assert_locked(&workers->lock);
	if (worker->state == TIDE_LEAVING)
		return true;
	spare = can_spare_one(workers);
	if (spare) {
		tide_race("retire: spared, not removed");
		tide_worker_set_state(worker, TIDE_LEAVING);
	} else if (tide_workers_count(workers) > tide_workers_ceiling(workers)) {
		workers->trim_to = TIDE_NO_TRIM; /* the load has overtaken the trim */
	}
	tide_workers_publish(workers);
	return spare;
}

static bool has_reason_to_leave(struct tide_worker *worker, int64_t idle_for)
{
	struct tide_workers *workers = worker->workers;

	if (workers->in_state[TIDE_WORKING] > tide_workers_ceiling(workers) ||
	    worker->state == TIDE_FAILING || worker->state == TIDE_LEAVING)
		return true;
	/* The first of a run of new workers must not time out while the last is being created. */
	return idle_for >= tide_worker_idle_limit(worker) && !workers->in_state[TIDE_RESERVED];
}

bool tide_worker_retire(struct tide_worker *worker, int64_t idle_for)
{
	struct tide_workers *workers = worker->workers;
	bool leaves;

	tide_lock(&workers->lock);
	leaves = has_reason_to_leave(worker, idle_for);
	if (leaves)
		leaves = tide_worker_leave_if_spare(worker);
	else
		tide_workers_publish(workers); /* a pool that was drained may have ceased to be */
	tide_unlock(&workers->lock);
	return leaves;
}

void tide_worker_unlist(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	tide_lock(&workers->lock);
	tide_list_remove(&worker->link);
	workers->completed += atomic_load_explicit(&worker->completed, memory_order_relaxed);
	tide_tally_merge(&workers->wait, &worker->stopwatch.wait);
	tide_tally_merge(&workers->run, &worker->stopwatch.run);
	tide_labels_retire(&workers->labels, &worker->stopwatch.labels);
	tide_unlock(&workers->lock);
}

/*
 * A thread keeps its stack until it is joined, so at most one is left to the next. It offers itself only
 * after its own joins. Otherwise they would form a chain, which grows faster than a busy CPU undoes it.
 */
static void take_last_exits_place(struct tide_workers *workers)
{
	tide_assert_locked(&workers->lock);
	while (workers->has_last_exited) {
		pthread_t previous = workers->last_exited;

		workers->has_last_exited = false;
		tide_unlock(&workers->lock);
		tide_thread_join(previous);
		tide_lock(&workers->lock);
	}
	workers->last_exited = pthread_self();
	workers->has_last_exited = true;
}

void tide_worker_exit(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;

	free(worker);
	tide_race("retire: about to exit");
	tide_ref_get(&workers->exiting);
	tide_lock(&workers->lock);
	/* Before the joins, since a thread's destructors may wait for a task. */
	workers->in_state[TIDE_LEAVING]--;
	tide_workers_publish(workers);
	take_last_exits_place(workers);
	tide_unlock(&workers->lock);
	tide_ref_put(&workers->exiting);
}

void tide_workers_trim(struct tide_workers *workers)
{
	tide_lock(&workers->lock);
	workers->trim_to = tide_workers_wanted_now(workers);
	tide_workers_publish(workers);
	tide_unlock(&workers->lock);
}
