/* SPDX-License-Identifier: MIT */
/* The pool's torture: submitting tasks, what they do, and using their futures. */
#include <string.h>

#include "play.h"

#define BURST 400
#define FLOOD (sizeof(void *) == 8 ? 3000 : 4500) /* more than a block of the store */
#define BATCH 12

/* Tickets with a future, for anyone to take. */
static struct ticket *_Atomic shelf[8];

static _Atomic size_t
	order_floors[ACTORS][SHARED_TENANTS + 1][TIDE_PRIORITY_HIGH - TIDE_PRIORITY_LOW + 1];
static _Atomic uint64_t bursts; /* in progress */

/* Only the key orders the tasks that count here. */
static uint64_t sole_turns;

static void shelve(struct ticket *ticket, size_t slot)
{
	struct ticket *displaced = atomic_exchange(&shelf[slot], ticket);

	if (displaced)
		tide_future_release(displaced->future);
}

void cancel_task(struct ticket *ticket)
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

void await_task(struct ticket *ticket, int64_t timeout)
{
	enum tide_outcome outcome;
	int error = tide_future_wait(ticket->future, timeout, &outcome);

	if (error) {
		CHECK(error == -ETIMEDOUT && timeout != TIDE_FOREVER);
		return;
	}
	CHECK_EQ(ticket->runs, outcome == TIDE_COMPLETED);
	if (!ticket->has_inbox)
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
		cancel_task(ticket);
	else
		await_task(ticket, roll_timeout(!one_in(8)));
	shelve(ticket, slot);
}

void use_a_future(void)
{
	take_off_shelf(false);
}

static void check_order(const struct ticket *ticket)
{
	_Atomic size_t *floor =
		&order_floors[ticket->actor][ticket->tenant][ticket->priority - TIDE_PRIORITY_LOW];
	size_t number = ticket_number(ticket);

	CHECK_GE(number, atomic_exchange_explicit(floor, number, memory_order_relaxed));
}

/* Slow, so that the task often has to wait for it. */
static void count_stop(void *calls)
{
	hit(&pool_paths[STOP_CALLED]);
	sleep_for((int64_t)roll(TIDE_MS(0.05)));
	++*(unsigned int *)calls;
}

bool dawdle_stoppably(unsigned int *calls)
{
	bool stopped = tide_should_stop();

	CHECK_OK(tide_on_stop(count_stop, calls));
	if (one_in(4))
		sleep_for((int64_t)roll(TIDE_MS(0.1)));
	return stopped;
}

static void watch_for_a_stop(struct ticket *ticket)
{
	bool stopped = dawdle_stoppably(&ticket->stop_calls);

	if (one_in(2))
		return; /* its end clears it */
	CHECK_OK(tide_on_stop(NULL, NULL));
	CHECK_GE(ticket->stop_calls, stopped);
	CHECK_LE(ticket->stop_calls, tide_should_stop());
}

static void note_start(struct ticket *ticket)
{
	ticket->started = moment();
	ticket->began_stopped = tide_should_stop();
	check_not_paused();
	if (ticket->due) {
		CHECK_GE(now(), ticket->due);
		hit(&pool_paths[RAN_DELAYED]);
	}
	if (ticket->key)
		hit(&pool_paths[RAN_KEYED]);
	if (ticket->key == SOLE_KEY)
		ticket->turn = ++sole_turns;
	if (ticket->after)
		hit(&pool_paths[RAN_AFTER]);
	if (ticket->tenant)
		hit(&pool_paths[RAN_FOR_TENANT]);
	if (!tide_worker_data())
		hit(&pool_paths[RAN_INLINE]);
}

static void perhaps_split_or_block(const struct ticket *ticket)
{
	if (plan.uses[REGIONS] && one_in(16))
		block_for_a_while();
	if (plan.uses[PIECES] && one_in(32))
		make_a_parallel_call(true);
	if (!plan.uses[SUBTASKS])
		return;
	if (ticket->nested && one_in(10))
		wait_for_subtasks(NULL, true);
	else if (!ticket->nested && one_in(7))
		wait_or_hog();
}

static void make_moves(struct ticket *ticket, bool was_queued)
{
	if (was_queued && peek(&bursts))
		sleep_for(TIDE_MS(0.5)); /* so that a backlog builds up */
	if (ticket->key && ticket->key <= SHARED_KEYS && one_in(4))
		sleep_for((int64_t)roll(TIDE_MS(0.1))); /* so that its key's limit is reached */
	dawdle();
	if (plan.uses[ON_STOP] && one_in(4))
		watch_for_a_stop(ticket);
	if (tide_should_stop())
		hit(&pool_paths[TOLD_TO_STOP]);
	if (one_in(peek(&omens.quiesce) ? 2 : 8))
		submit_nested();
	if (one_in(16))
		take_off_shelf(true);
	perhaps_split_or_block(ticket);
}

void task_main(void *arg)
{
	struct ticket *ticket = arg;
	struct wait outer = enter_task(ticket);
	bool was_queued = !ticket->nested && tide_worker_data();

	note_start(ticket);
	if (was_queued && plan.serial && !ticket->may_park && ticket->tenant <= SHARED_TENANTS)
		check_order(ticket);
	if (!ticket->is_bare)
		make_moves(ticket, was_queued);
	check_not_paused();
	ticket_run(ticket);
	waiting = outer;
	if (was_queued && !ticket->is_bare && one_in(200)) {
		hit(&pool_paths[WORKER_EXITED]);
		pthread_exit(NULL);
	}
}

/* A pool that can start no worker gives up its quiesce. */
static bool may_be_closed(void)
{
	return peek(&omens.closure) || (peek(&omens.quiesce) && (plan.scarce || plan.flaky_hooks));
}

static void note_refusal(const struct ticket *ticket, int error)
{
	bool is_own = ticket->nested && !ticket->from_outside;

	if (error == -EAGAIN)
		hit(&pool_paths[REFUSED]);
	else if (error == -ETIMEDOUT)
		hit(&pool_paths[TIMED_OUT]);
	else if (error == -ESHUTDOWN && (is_own ? may_be_closed() : may_be_shut_down()))
		hit(&pool_paths[TOO_LATE]);
	else if (error == -EDEADLK && ticket->nested)
		hit(&pool_paths[WOULD_DEADLOCK]);
	else if (error == -ENOMEM && plan.scarce)
		hit(&pool_paths[NO_MEMORY]);
	else
		CHECK_EQ(error, -EXFULL); /* from on_overflow() */
}

struct ticket *issue(unsigned int actor, bool nested)
{
	struct ticket *ticket = ticket_issue();

	if (ticket) {
		ticket->actor = actor;
		ticket->nested = nested;
		ticket->offered = moment();
	}
	return ticket;
}

bool was_accepted(struct ticket *ticket, int error)
{
	if (error) {
		CHECK(!ticket->future);
		note_refusal(ticket, error);
		return false;
	}
	ticket_accept(ticket);
	if (ticket->has_inbox)
		dispatcher_expect();
	if (ticket->nested && !ticket->from_outside && peek(&omens.quiesce))
		hit(&pool_paths[JOINED_QUIESCE]);
	return true;
}

static void offer(struct ticket *ticket, struct tide_task task)
{
	int error = tide_submit_task(pool, &task, one_in(4) ? NULL : &ticket->future);

	if (was_accepted(ticket, error) && ticket->future)
		shelve(ticket, roll(ARRAY_SIZE(shelf)));
}

static struct tide_task impatient(struct tide_task task)
{
	task.submit_timeout = roll_timeout(true);
	return task;
}

static void submit_any(struct ticket *ticket)
{
	if (!ticket)
		return;
	if (one_in(3))
		was_accepted(ticket, tide_submit(pool, task_main, ticket));
	else
		offer(ticket, roll_task(ticket));
}

void submit(unsigned int actor)
{
	submit_any(issue(actor, false));
}

void submit_nested(void)
{
	submit_any(issue(0, true));
}

static void submit_without_blocking(struct ticket *ticket)
{
	if (ticket)
		offer(ticket, impatient(roll_task(ticket)));
}

void submit_impatiently(unsigned int actor)
{
	submit_without_blocking(issue(actor, false));
}

void task_done(void *arg, enum tide_outcome outcome)
{
	struct ticket *ticket = arg;

	CHECK(outcome != TIDE_ABANDONED || may_be_closed());
	CHECK_LE(ticket->stop_calls, 1);
	if (one_in(16))
		submit_without_blocking(issue(0, true));
	if (ticket->key == SOLE_KEY && outcome == TIDE_COMPLETED)
		CHECK_EQ(sole_turns, ticket->turn);
	ticket_report(ticket, outcome);
}

void submit_a_batch(unsigned int actor)
{
	size_t wanted = 1 + roll(one_in(2) ? BATCH : 3), count;
	struct tide_task tasks[BATCH];
	struct ticket *batch[BATCH];
	int error;

	for (count = 0; count < wanted && (batch[count] = issue(actor, false)); count++) {
		batch[count]->offered = batch[0]->offered;
		tasks[count] = roll_task(batch[count]);
	}
	/* The pool may shrink for good while the batch waits, to fewer places than it takes. */
	if (count > 1 && (!tasks[0].submit_timeout || tasks[0].submit_timeout == TIDE_FOREVER))
		tasks[0] = impatient(tasks[0]);
	error = tide_submit_all(pool, tasks, count);
	CHECK(error != -EXFULL);
	hit(&pool_paths[error ? BATCH_REFUSED : BATCH_ACCEPTED]);
	for (size_t i = 0; i < count; i++)
		was_accepted(batch[i], error);
}

void hold_tasks_back(unsigned int actor)
{
	uint64_t name = one_in(2) ? STAGE_GROUP : moment();
	struct tide_group *group = plan.stage;
	struct ticket *followers[4], *ticket;
	size_t count = 0;

	if (name != STAGE_GROUP && tide_group_create(&group)) {
		CHECK(plan.scarce);
		return;
	}
	CHECK_OK(tide_group_enter(group));
	for (size_t i = 0; i < ARRAY_SIZE(followers) && (ticket = issue(actor, false)); i++) {
		struct tide_task task = roll_unrelated_task(ticket);

		if (one_in(3)) {
			task.group = group;
			ticket->group = name;
		} else {
			task.after = group;
			ticket->after = name;
			ticket->may_park = true;
			followers[count++] = ticket;
		}
		offer(ticket, task);
	}
	dawdle();
	while (count--)
		followers[count]->held_till = moment();
	CHECK_OK(tide_group_leave(group));
	if (name != STAGE_GROUP)
		tide_group_release(group);
}

void cancel_a_group(void)
{
	uint64_t name = one_in(2) ? MAIN_GROUP : STAGE_GROUP, began = moment();

	CHECK_OK(tide_group_cancel(name == MAIN_GROUP ? plan.group : plan.stage));
	ledger_note_group_cancel(name, began);
}

/* Only a cancel or a shutdown ends the task, so nothing that its submitter does may wait for it. */
static int submit_for_the_far_future(struct ticket *ticket)
{
	struct tide_task task = impatient(roll_task(ticket));

	task.delay = TIDE_SEC(3600) + (int64_t)roll(TIDE_SEC(1));
	ticket->due = now() + task.delay;
	ticket->may_park = true;
	return tide_submit_task(pool, &task, &ticket->future);
}

static int submit_in_full(struct ticket *ticket)
{
	struct tide_task task = roll_task(ticket);

	return tide_submit_task(pool, &task, one_in(4) ? NULL : &ticket->future);
}

void submit_and_cancel_a_burst(unsigned int actor, struct latch *submitted)
{
	int (*submit_one)(struct ticket * ticket) =
		plan.uses[DELAYS] && one_in(3) ? submit_for_the_far_future : submit_in_full;
	struct ticket *burst[BURST], *ticket;
	size_t count = 0;

	CHECK_OK(tide_pool_resize(pool, 1, 1, 2 * BURST));
	tally(&bursts, 1);
	while (count < BURST && (ticket = issue(actor, false))) {
		if (!was_accepted(ticket, submit_one(ticket)))
			break;
		burst[count++] = ticket;
	}
	latch_add(submitted, 1);
	while (count--) {
		if (burst[count]->future)
			cancel_task(burst[count]);
		tide_future_release(burst[count]->future);
	}
	tally(&bursts, -1);
}

void submit_a_flood(unsigned int actor)
{
	struct tide_config settings = roll_config();
	struct ticket *ticket;

	CHECK_OK(tide_pool_configure(pool, &settings,
				     TIDE_SET_TIMING | TIDE_SET_QUEUE_CAPACITY |
					     TIDE_SET_QUEUE_TIMEOUT));
	for (int i = 0; i < FLOOD && (ticket = issue(actor, false)); i++) {
		ticket->is_bare = true;
		was_accepted(ticket, tide_submit(pool, task_main, ticket));
	}
}

void clear_tasks(void)
{
	for (size_t slot = 0; slot < ARRAY_SIZE(shelf); slot++)
		shelve(NULL, slot);
	memset(order_floors, 0, sizeof(order_floors));
}
