/* SPDX-License-Identifier: MIT */
#include "workers/timekeeper.h"

#include <string.h>

#include "base/error.h"
#include "base/thread.h"
#include "workers/start.h"

enum {
	KEEPER_ABSENT,
	KEEPER_BEING_CREATED,
	KEEPER_RUNNING,
	KEEPER_TO_STOP
};

/* So that a flood of timers does not keep submitters from the lock. */
#define FIRED_AT_ONCE 64

static void alert_timekeeper(struct tide_listener *listener)
{
	tide_alarm_ring(&tide_container_of(listener, struct tide_timekeeper, listener)->alarm);
}

static int sleep_on_alarm(struct tide_wait *wait, int64_t deadline)
{
	struct tide_timekeeper *timekeeper = tide_container_of(wait, struct tide_timekeeper, wait);

	return tide_alarm_sleep(&timekeeper->alarm, deadline) ? -ETIMEDOUT : 0;
}

void tide_timekeeper_init(struct tide_timekeeper *timekeeper, struct tide_runner *runner)
{
	timekeeper->listener.alert = alert_timekeeper;
	timekeeper->wait =
		(struct tide_wait){ .sleep = sleep_on_alarm, .owner = runner->parts.owner };
	timekeeper->runner = runner;
	tide_expiry_init(&timekeeper->expiry, runner);
}

/* Fire some of the timers that are due by @now, and return when the next is. */
static int64_t fire_timers(struct tide_timekeeper *timekeeper, int64_t now)
{
	struct tide_parking *parking = timekeeper->runner->parts.parking;
	struct tide_job *expired = NULL;
	struct tide_timer *timer;
	int64_t next;

	tide_parking_lock(&parking->timers_lock);
	for (int fired = 0;
	     fired < FIRED_AT_ONCE && !expired && (timer = tide_heap_first(&parking->timers, now));
	     fired++) {
		if (timer->is_of_work)
			tide_work_fire(timer, now);
		else
			expired = tide_parking_fire(parking, timer);
	}
	next = tide_heap_next_due(&parking->timers);
	tide_parking_unlock(&parking->timers_lock);
	if (expired)
		tide_expire(&timekeeper->expiry, expired);
	return next;
}

static void keep_time(struct tide_timekeeper *timekeeper)
{
	int64_t slept_until = INT64_MIN;

	for (;;) {
		int64_t now = tide_now(), next;

		tide_alarm_reset(&timekeeper->alarm);
		if (atomic_load(&timekeeper->state) == KEEPER_TO_STOP)
			return;
		/* The kernel has the last word on whether a sleep is over; see tide_futex_wait(). */
		if (now < slept_until)
			now = slept_until;
		next = fire_timers(timekeeper, now);
		tide_workers_wake(timekeeper->runner->parts.workers, TIDE_NEW_WORK);
		tide_workers_notice_idleness(timekeeper->runner->parts.workers);
		tide_alarm_set(&timekeeper->alarm, next);
		if (next > now)
			slept_until = tide_wait_until(&timekeeper->wait, next) ? next : INT64_MIN;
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
