/* SPDX-License-Identifier: MIT */
#include "workers/standby.h"

#include "workers/retire.h"

bool tide_worker_stand_by(struct tide_worker *worker)
{
	struct tide_workers *workers = worker->workers;
	bool spare = false;

	tide_lock(&workers->lock);
	/* One that the load now wants for its own sake is a stand-in no longer. */
	if (tide_workers_have_spare_stand_in(workers) && worker->state == TIDE_WORKING) {
		workers->stand_ins--;
		spare = tide_workers_can_spare_one(workers);
	}
	if (spare)
		tide_worker_set_state(worker, TIDE_STANDBY);
	tide_workers_publish(workers);
	tide_unlock(&workers->lock);
	return spare;
}

bool tide_worker_await_recall(struct tide_worker *worker, int64_t idle_since)
{
	struct tide_workers *workers = worker->workers;
	int64_t slept_until = INT64_MIN;
	bool recalled;

	tide_lock(&workers->lock);
	while (worker->state == TIDE_STANDBY) {
		int64_t deadline = tide_time_add(idle_since, workers->settings.keep_alive);
		uint32_t rung = atomic_load(&worker->bell);

		if (deadline == slept_until) {
			tide_worker_set_state(worker, TIDE_LEAVING);
			tide_workers_publish(workers);
			break;
		}
		tide_unlock(&workers->lock);
		tide_race("standby: about to sleep");
		if (tide_futex_wait(&worker->bell, rung, deadline))
			slept_until = deadline;
		tide_lock(&workers->lock);
	}
	recalled = worker->state == TIDE_WORKING;
	tide_unlock(&workers->lock);
	return recalled;
}
