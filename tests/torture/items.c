/* SPDX-License-Identifier: MIT */
/* The pool's torture: work items. Some are shared, and each actor has one that it may release. */
#include <sched.h>
#include <string.h>

#include "play.h"

#define SHARED 2
#define ITEMS 256

/* A record outlasts its item, whose function may run on after the release. */
static struct item {
	struct tide_work *work;
	uint64_t runs_at_rest;
	bool at_rest; /* an actor's own, if it has not been used since a cancel succeeded */
	bool released;

	/* The function's; only the pool orders its runs. */
	unsigned int stop_calls;
	uint64_t runs;

	/* Relaxed. */
	_Atomic uint64_t running;
	_Atomic uint64_t served; /* the moment at which the last run that has ended began */
	_Atomic uint64_t cancels_begun, cancels_ended;
} items[ITEMS];

static _Atomic uint64_t item_count;
static struct item *own[ACTORS];

/* Whether the call was taken. */
static bool check_request(int error)
{
	if (error == -ESHUTDOWN) {
		CHECK(may_be_shut_down());
		hit(&pool_paths[WORK_TOO_LATE]);
		return false;
	}
	CHECK(!error || error == -ECANCELED);
	return !error;
}

static bool queue(struct item *item)
{
	int error = tide_work_queue(item->work);

	if (error != -EALREADY)
		return check_request(error);
	hit(&pool_paths[WORK_WAS_PENDING]);
	return true;
}

static bool schedule(struct item *item)
{
	int64_t period = one_in(3) ? 1 + (int64_t)roll(TIDE_MS(0.3)) : 0;

	return check_request(tide_work_schedule(item->work, (int64_t)roll(TIDE_MS(0.2)), period));
}

static int cancel(struct item *item, int64_t timeout)
{
	int error;

	atomic_fetch_add(&item->cancels_begun, 1);
	error = tide_work_cancel(item->work, timeout);
	atomic_fetch_add(&item->cancels_ended, 1);
	return error;
}

/* Cancelling is the likeliest, so that a periodic item lets the pool be idle before long. */
static void use_itself(struct item *item)
{
	if (one_in(4))
		CHECK_EQ(cancel(item, TIDE_FOREVER), -EDEADLK);
	else if (one_in(6))
		queue(item);
	else if (one_in(16))
		schedule(item);
	else if (one_in(16))
		CHECK_EQ(tide_work_flush(item->work, TIDE_FOREVER), -EDEADLK);
}

void work_main(void *arg)
{
	struct item *item = arg;
	struct wait outer = enter_item(item);
	uint64_t began = moment();

	CHECK_EQ(tally(&item->running, 1), 1);
	check_not_paused();
	hit(&pool_paths[WORK_RAN]);
	item->runs++;
	CHECK_LE(item->stop_calls, 1);
	item->stop_calls = 0;
	if (plan.uses[ON_STOP] && one_in(2))
		dawdle_stoppably(&item->stop_calls);
	else if (one_in(4))
		sleep_for((int64_t)roll(TIDE_MS(0.05)));
	use_itself(item);
	if (one_in(8))
		submit_nested();
	check_not_paused();
	atomic_store_explicit(&item->served, began, memory_order_relaxed);
	tally(&item->running, -1);
	waiting = outer;
	if (!outer.awaited && one_in(200))
		pthread_exit(NULL);
}

static struct item *create(void)
{
	uint64_t number = tally(&item_count, 1) - 1;
	struct tide_task task = TIDE_TASK_INIT;
	int error;

	if (number >= ITEMS)
		return NULL;
	task.fn = work_main;
	task.arg = &items[number];
	if (plan.uses[PRIORITIES])
		task.priority = TIDE_PRIORITY_LOW + (int)roll(3);
	error = tide_work_create(&items[number].work, pool, &task);
	return (error == -ENOMEM && plan.scarce) || !check_request(error) ? NULL : task.arg;
}

/* Whether the wait succeeded. */
static bool check_wait(int error, int64_t timeout)
{
	CHECK(!error || (error == -ETIMEDOUT && timeout != TIDE_FOREVER));
	return !error;
}

/* Unless a cancel or a shutdown gets in between, the flush has seen a run that began later. */
static void request_and_flush(struct item *item)
{
	uint64_t cancels = item->cancels_ended, asked = moment();
	bool taken = one_in(3) ? schedule(item) : queue(item);
	int64_t timeout = roll_timeout(false);
	int error;

	waiting = (struct wait){ .awaited = item, .runs_nothing = timeout != TIDE_FOREVER };
	error = tide_work_flush(item->work, timeout);
	waiting = (struct wait){ 0 };
	if (!check_wait(error, timeout))
		return;
	if (taken && item->cancels_begun == cancels && !may_be_shut_down()) {
		CHECK_GE(peek(&item->served), asked);
		hit(&pool_paths[WORK_FLUSHED]);
	}
}

void flush_an_item(void)
{
	request_and_flush(&items[roll(SHARED)]);
}

/* Left to chance, a cancel would seldom meet a run. */
static void try_to_catch_running(struct item *item)
{
	int64_t deadline = now() + TIDE_MS(0.2);

	if (!queue(item))
		return;
	while (!peek(&item->running) && now() < deadline)
		sched_yield();
}

/* Returns true if it cancelled the item, and saw it come to rest. */
static bool use(struct item *item)
{
	uint64_t choice = roll(10);
	int64_t timeout = roll_timeout(false);

	if (choice == 9)
		try_to_catch_running(item);
	if (choice < 4)
		queue(item);
	else if (choice < 6)
		schedule(item);
	else if (choice < 8)
		request_and_flush(item);
	else if (check_wait(cancel(item, timeout), timeout))
		return true;
	else
		hit(&pool_paths[WORK_OUTRAN_CANCEL]);
	return false;
}

static void check_still_at_rest(struct item *item)
{
	if (!item->at_rest)
		return;
	CHECK_EQ(peek(&item->running), 0);
	CHECK_EQ(item->runs, item->runs_at_rest);
}

static void release_item(struct item *item)
{
	check_still_at_rest(item);
	item->released = true;
	tide_work_release(item->work);
}

static void use_own(struct item *item)
{
	check_still_at_rest(item);
	item->at_rest = use(item);
	if (item->at_rest)
		item->runs_at_rest = item->runs;
}

void use_an_item(unsigned int actor, bool pool_exists)
{
	if (one_in(2)) {
		use(&items[roll(SHARED)]);
	} else if (!own[actor]) {
		own[actor] = pool_exists ? create() : NULL;
	} else if (one_in(10)) {
		release_item(own[actor]);
		own[actor] = NULL;
	} else {
		use_own(own[actor]);
	}
}

void items_open(void)
{
	for (int i = 0; plan.uses[WORK] && i < SHARED; i++)
		CHECK(create() != NULL);
}

void items_cancel(void)
{
	for (struct item *item = items; item < items + ITEMS; item++)
		if (item->work && !item->released)
			CHECK_OK(cancel(item, TIDE_FOREVER));
}

uint64_t items_close(void)
{
	uint64_t total = 0;

	for (struct item *item = items; item < items + ITEMS; item++) {
		if (item->work && !item->released)
			release_item(item);
		total += item->runs;
	}
	memset(items, 0, sizeof(items));
	memset(own, 0, sizeof(own));
	item_count = 0;
	return total;
}
