/* SPDX-License-Identifier: MIT */
#include "workers/timekeeper.h"

#include <string.h>

#include "base/error.h"
#include "base/retry.h"
#include "base/thread.h"
#include "workers/start.h"

enum {
	KEEPER_ABSENT,
	KEEPER_BEING_CREATED,
	KEEPER_RUNNING,
	KEEPER_TO_STOP
};

/* When to try again to start a worker, while that keeps failing. */
struct start_retry {
	int64_t pause;
	int64_t due;
};

static void alert_timekeeper(struct tide_listener *listener)
{
	tide_alarm_ring(&tide_container_of(listener, struct tide_timekeeper, listener)->alarm);
}

void tide_timekeeper_init(struct tide_timekeeper *timekeeper, struct tide_runner *runner)
{
	timekeeper->listener.alert = alert_timekeeper;
	timekeeper->runner = runner;
	tide_expiry_init(&timekeeper->expiry, runner);
}

/* Returns when to be called again. */
static int64_t see_to_workers(struct tide_runner *runner, struct start_retry *retry, int64_t now)
{
	struct tide_workers *workers = runner->parts.workers;

	if (tide_scheduler_has_task(runner->parts.scheduler))
		tide_workers_signal(workers);
	tide_workers_notice_idleness(workers);
	if (!tide_owner_is_short_of_workers(runner->parts.owner)) {
		retry->pause = 0;
		tide_workers_keep_up(workers);
		return INT64_MAX;
	}
	if (!retry->pause || now >= retry->due) {
		if (retry->pause && !tide_runner_retry_starts(runner))
			return now;
		retry->pause = tide_next_pause(retry->pause);
		retry->due = tide_time_add(now, retry->pause);
	}
	return retry->due;
}

static void keep_time(struct tide_timekeeper *timekeeper)
{
	struct tide_runner *runner = timekeeper->runner;
	struct start_retry retry = { 0 };
	int64_t slept_until = INT64_MIN;

	for (;;) {
		int64_t now = tide_now(), next;
		struct tide_job *expired;

		tide_alarm_reset(&timekeeper->alarm);
		if (atomic_load(&timekeeper->state) == KEEPER_TO_STOP)
			return;
		/* The kernel has the last word on whether a sleep is over; see tide_futex_wait(). */
		if (now < slept_until)
			now = slept_until;
		next = tide_parking_fire(runner->parts.parking, now, &expired);
		next = tide_earlier(next, tide_works_fire(runner->parts.works, now));
		next = tide_earlier(next, see_to_workers(runner, &retry, now));
		if (expired)
			tide_expire(&timekeeper->expiry, expired);
		else if (next > now)
			slept_until = tide_alarm_sleep(&timekeeper->alarm, next) ? next : INT64_MIN;
	}
}

static void *timekeeper_main(void *arg)
{
	struct tide_timekeeper *timekeeper = arg;
	struct tide_runner *runner = timekeeper->runner;

	tide_workers_adopt_thread(runner->parts.workers, "timer");
	/* By default the kernel may be 50 us late, to wake several sleepers at once. */
	tide_thread_set_timer_slack(1);
	tide_owner_listen(runner->parts.owner, &timekeeper->listener);
	keep_time(timekeeper);
	tide_owner_stop_listening(runner->parts.owner, &timekeeper->listener);
	return NULL;
}

static int create_timekeeper(struct tide_timekeeper *timekeeper)
{
	size_t stack_size = tide_workers_stack_size(timekeeper->runner->parts.workers);
	int err = tide_thread_create(&timekeeper->thread, timekeeper_main, timekeeper, stack_size);

	atomic_store(&timekeeper->state, err ? KEEPER_ABSENT : KEEPER_RUNNING);
	tide_futex_wake(&timekeeper->state, INT_MAX);
	if (err)
		return tide_fail(-ENOMEM, "cannot create the pool's timer thread: %s",
				 strerror(-err));
	return 0;
}

int tide_timekeeper_start(struct tide_timekeeper *timekeeper)
{
	uint32_t state;

	while ((state = atomic_load(&timekeeper->state)) < KEEPER_RUNNING) {
		if (state == KEEPER_BEING_CREATED)
			tide_futex_wait(&timekeeper->state, state, INT64_MAX);
		else if (atomic_compare_exchange_strong(&timekeeper->state, &state,
							KEEPER_BEING_CREATED))
			return create_timekeeper(timekeeper);
	}
	return 0;
}

void tide_timekeeper_stop(struct tide_timekeeper *timekeeper)
{
	if (atomic_exchange(&timekeeper->state, KEEPER_TO_STOP) != KEEPER_RUNNING)
		return;
	tide_alarm_ring(&timekeeper->alarm);
	tide_thread_join(timekeeper->thread);
	tide_expiry_stop(&timekeeper->expiry);
}
