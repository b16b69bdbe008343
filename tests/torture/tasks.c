/* SPDX-License-Identifier: MIT */
/* The pool's torture: submitting tasks, what they do, and using their futures. */
#include <string.h>

#include "play.h"

#define BURST 400

/* Tickets with a future, for anyone to take. */
static struct ticket *_Atomic shelf[8];

static _Atomic size_t order_floors[ACTORS];
static _Atomic uint64_t bursts; /* in progress */

static void submit_any(bool nested, unsigned int actor);

static void shelve(struct ticket *ticket, size_t slot)
{
	struct ticket *displaced = atomic_exchange(&shelf[slot], ticket);

	if (displaced)
		tide_future_release(displaced->future);
}

static void cancel(struct ticket *ticket)
{
	int error = tide_future_cancel(ticket->future);

	if (!error) {
		CHECK(!ticket->cancelled);
		ticket->cancelled = true;
		if (done_with_pool.count == ACTORS)
			hit(&pool_paths[CANCELLED_IN_DESTROY]);
	} else if (error == -EBUSY) {
		ticket->found_running = true;
		hit(&pool_paths[CANCELLED_RUNNING]);
	} else {
		CHECK_EQ(error, -EALREADY);
	}
}

static void await(struct ticket *ticket, int64_t timeout)
{
	enum tide_outcome outcome;
	int error = tide_future_wait(ticket->future, timeout, &outcome);

	if (error) {
		CHECK(error == -ETIMEDOUT && timeout != TIDE_FOREVER);
		return;
	}
	CHECK_EQ(ticket_outcome(ticket), outcome);
	ticket->outcomes_seen |= 1u << outcome;
}

static void take_off_shelf(bool in_task)
{
	size_t slot = roll(ARRAY_SIZE(shelf));
	struct ticket *ticket = atomic_exchange(&shelf[slot], NULL);

	if (!ticket)
		return;
	if (in_task || one_in(2))
		cancel(ticket);
	else
		await(ticket, roll_timeout(!one_in(8)));
	shelve(ticket, slot);
}

void use_a_future(void)
{
	take_off_shelf(false);
}

static void check_order(const struct ticket *ticket)
{
	size_t number = ticket_number(ticket);

	CHECK_GE(number, atomic_exchange_explicit(&order_floors[ticket->actor], number,
						  memory_order_relaxed));
}

void task_main(void *arg)
{
	struct ticket *ticket = arg;
	bool was_queued = !ticket->nested && tide_worker_data();

	if (!tide_worker_data())
		hit(&pool_paths[RAN_INLINE]);
	if (was_queued && plan.serial)
		check_order(ticket);
	if (was_queued && peek(&bursts))
		sleep_for(TIDE_MS(0.5)); /* so that a backlog builds up */
	dawdle();
	if (tide_should_stop())
		hit(&pool_paths[TOLD_TO_STOP]);
	if (one_in(8))
		submit_any(true, 0);
	if (one_in(16))
		take_off_shelf(true);
	ticket_run(ticket);
	if (was_queued && one_in(200)) {
		hit(&pool_paths[WORKER_EXITED]);
		pthread_exit(NULL);
	}
}

static void note_refusal(int error, bool nested)
{
	if (error == -EAGAIN)
		hit(&pool_paths[REFUSED]);
	else if (error == -ETIMEDOUT)
		hit(&pool_paths[TIMED_OUT]);
	else if (error == -ESHUTDOWN && !plan.lasting)
		hit(&pool_paths[TOO_LATE]);
	else if (error == -EDEADLK && nested)
		hit(&pool_paths[WOULD_DEADLOCK]);
	else if (error == -ENOMEM && plan.scarce)
		hit(&pool_paths[NO_MEMORY]);
	else
		CHECK_EQ(error, -EXFULL); /* from on_overflow() */
}

static int submit_in_full(struct ticket *ticket)
{
	struct tide_task task = TIDE_TASK_INIT;

	ticket->has_done = one_in(2);
	task.fn = task_main;
	task.arg = ticket;
	task.done = ticket->has_done ? ticket_report : NULL;
	task.group = one_in(3) ? plan.group : NULL;
	task.submit_timeout = one_in(4) ? roll_timeout(false) : 0;
	task.queue_timeout = one_in(4) ? 1 + (int64_t)roll(TIDE_MS(0.2)) : 0;
	return tide_submit_task(pool, &task, one_in(4) ? NULL : &ticket->future);
}

/* Whether a ticket's task was accepted, given what its submit returned. */
static bool was_accepted(struct ticket *ticket, int error)
{
	if (error) {
		CHECK(!ticket->future);
		note_refusal(error, ticket->nested);
	} else {
		ticket_accept(ticket);
	}
	return !error;
}

static void submit_any(bool nested, unsigned int actor)
{
	struct ticket *ticket = ticket_issue();
	int error;

	if (!ticket)
		return;
	ticket->nested = nested;
	ticket->actor = actor;
	error = one_in(3) ? tide_submit(pool, task_main, ticket) : submit_in_full(ticket);
	if (was_accepted(ticket, error) && ticket->future)
		shelve(ticket, roll(ARRAY_SIZE(shelf)));
}

void submit(unsigned int actor)
{
	submit_any(false, actor);
}

void submit_and_cancel_a_burst(unsigned int actor)
{
	struct ticket *burst[BURST], *ticket;
	size_t count = 0;

	CHECK_OK(tide_pool_resize(pool, 1, 1, 2 * BURST));
	tally(&bursts, 1);
	while (count < BURST && (ticket = ticket_issue())) {
		ticket->actor = actor;
		if (!was_accepted(ticket, submit_in_full(ticket)))
			break;
		burst[count++] = ticket;
	}
	while (count--) {
		if (burst[count]->future)
			cancel(burst[count]);
		tide_future_release(burst[count]->future);
	}
	tally(&bursts, -1);
}

void clear_tasks(void)
{
	for (size_t slot = 0; slot < ARRAY_SIZE(shelf); slot++)
		shelve(NULL, slot);
	memset(order_floors, 0, sizeof(order_floors));
}
