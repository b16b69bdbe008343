/* SPDX-License-Identifier: MIT */
/* Workers that leave. Each call takes the workers' lock. */
#ifndef TIDE_RETIRE_H
#define TIDE_RETIRE_H

#include "workers/workers.h"

#define TIDE_NOT_IDLE INT64_C(-1)

/* Leave if surplus, failing, or idle for too long, provided that the rest are enough. */
bool tide_worker_retire(struct tide_worker *worker, int64_t idle_for);

/* Leave if the rest are enough, whatever the reason. This one needs the lock. */
bool tide_worker_leave_if_spare(struct tide_worker *worker);

/* A leaving worker will run no more tasks: take it off the list, and keep its figures. */
void tide_worker_unlist(struct tide_worker *worker);

/* The last that a leaving worker's thread does. It frees the worker. */
void tide_worker_exit(struct tide_worker *worker);

/* Make every worker surplus that neither core_threads nor the present load calls for. */
void tide_workers_trim(struct tide_workers *workers);

/* Whether it should call tide_worker_retire() before it takes another task. */
static inline bool tide_worker_may_be_surplus(struct tide_worker *worker)
{
	return atomic_load(&worker->workers->surplus) || atomic_load(&worker->is_replaced);
}

/* Whether too few workers sleep, apart from the caller, for those that are spare. */
static inline bool tide_workers_need_a_sleeper(struct tide_workers *workers, bool caller_is_listed)
{
	unsigned int spare = atomic_load(&workers->spare);

	return spare && tide_waitlist_sleepers(&workers->idle) < spare + caller_is_listed;
}

/* Whether it has either reason not to take more work just now. */
static inline bool tide_worker_is_to_stop(struct tide_worker *worker)
{
	return tide_worker_may_be_surplus(worker) ||
	       tide_workers_need_a_sleeper(worker->workers, false);
}

/* For the worker's own thread. */
static inline int64_t tide_worker_idle_limit(struct tide_worker *worker)
{
	if (worker->is_demoted && atomic_load(&worker->workers->demoted_ones_leave))
		return 0;
	return atomic_load(&worker->workers->idle_limit);
}

#endif
