// SPDX-License-Identifier: MIT
/* The allocations of each of tidepool's ways to schedule, once it has been in use for a while. */
#include <tidepool.h>

#include "harness/allocations.h"
#include "harness/clock.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

/* The tasks of a round, all of which end before the next begins. */
#define ROUND 256
#define AT_ONCE 64
/* Enough for each of three priorities to go round its first blocks, however short the run is. */
#define WARM_ROUNDS 96

struct item {
	struct tide_work *work;
	void *token;
};

struct round {
	struct tide_pool *pool;
	struct tide_group *group, *gate;
	struct tide_inbox *inbox;
	struct item items[ROUND];
	uint64_t sent;
};

static struct tide_task next_task(struct round *round)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = task_run;
	task.arg = task_token(TASK_EMPTY, round->sent++);
	task.group = round->group;
	return task;
}

static void submit(struct round *round, const struct tide_task *task)
{
	bench_check(tide_submit_task(round->pool, task, NULL), "tide_submit_task");
}

/* Four tasks for each key, which never comes again. */
static void send_keyed(struct round *round)
{
	for (int i = 0; i < ROUND; i++) {
		uint64_t key = round->sent / 4 + 1;
		struct tide_task task = next_task(round);

		task.key = key;
		submit(round, &task);
	}
}

static void send_delayed(struct round *round)
{
	for (int i = 0; i < ROUND; i++) {
		struct tide_task task = next_task(round);

		task.delay = US(100);
		submit(round, &task);
	}
}

static void send_and_cancel(struct round *round)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *futures[ROUND];

	/* The ledger is not told of this token, so it fails the run if the task runs. */
	task.fn = task_run;
	task.arg = (void *)(uintptr_t)TASK_EMPTY;
	task.delay = SEC(1000);
	for (int i = 0; i < ROUND; i++)
		bench_check(tide_submit_task(round->pool, &task, &futures[i]), "tide_submit_task");
	for (int i = 0; i < ROUND; i++) {
		bench_check(tide_future_cancel(futures[i]), "tide_future_cancel");
		tide_future_release(futures[i]);
	}
	round->sent += ROUND;
}

static void send_prioritised(struct round *round)
{
	for (int i = 0; i < ROUND; i++) {
		struct tide_task task = next_task(round);

		task.priority = TIDE_PRIORITY_LOW + i % 3;
		submit(round, &task);
	}
}

static void send_gated(struct round *round)
{
	bench_check(tide_group_enter(round->gate), "tide_group_enter");
	for (int i = 0; i < ROUND; i++) {
		struct tide_task task = next_task(round);

		task.after = round->gate;
		submit(round, &task);
	}
	bench_check(tide_group_leave(round->gate), "tide_group_leave");
}

static void send_batches(struct round *round)
{
	struct tide_task tasks[AT_ONCE];

	for (int batch = 0; batch < ROUND / AT_ONCE; batch++) {
		for (int i = 0; i < AT_ONCE; i++)
			tasks[i] = next_task(round);
		bench_check(tide_submit_all(round->pool, tasks, AT_ONCE), "tide_submit_all");
	}
}

static void check_outcome(void *token, enum tide_outcome outcome)
{
	(void)token;
	if (outcome != TIDE_COMPLETED)
		bench_fail("a task ended without running");
}

static void send_to_inbox(struct round *round)
{
	for (int i = 0; i < ROUND; i++) {
		struct tide_task task = next_task(round);

		task.done = check_outcome;
		task.inbox = round->inbox;
		submit(round, &task);
	}
}

static void run_item(void *item)
{
	task_run(((struct item *)item)->token);
}

/* The item, made on its first use, with a token for one more run. */
static struct tide_work *next_item(struct round *round, struct item *item)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = run_item;
	task.arg = item;
	if (!item->work)
		bench_check(tide_work_create(&item->work, round->pool, &task), "tide_work_create");
	item->token = task_token(TASK_EMPTY, round->sent++);
	return item->work;
}

static void queue_items(struct round *round)
{
	for (int i = 0; i < ROUND; i++)
		bench_check(tide_work_queue(next_item(round, &round->items[i])), "tide_work_queue");
}

static void schedule_items(struct round *round)
{
	for (int i = 0; i < ROUND; i++)
		bench_check(tide_work_schedule(next_item(round, &round->items[i]), US(100), 0),
			    "tide_work_schedule");
}

static void await_group(struct round *round)
{
	bench_check(tide_group_wait(round->group, WATCHDOG), "tide_group_wait");
	if (ledger_pending() > 0)
		bench_fail("a wait returned before its tasks had run");
}

static void await_inbox(struct round *round)
{
	await_group(round);
	if (tide_inbox_dispatch(round->inbox, ROUND) != ROUND)
		bench_fail("a group was ready before its completions were pending");
}

/* The ledger comes first, so that timers fire by themselves and not by the flush. */
static void await_items(struct round *round)
{
	ledger_settle();
	for (int i = 0; i < ROUND; i++)
		bench_check(tide_work_flush(round->items[i].work, WATCHDOG), "tide_work_flush");
}

static const struct use {
	const char *name;
	void (*send)(struct round *round);
	void (*await)(struct round *round);
} uses[] = {
	{ "keys", send_keyed, await_group },
	{ "delays", send_delayed, await_group },
	{ "cancelled_delays", send_and_cancel, await_group },
	{ "priorities", send_prioritised, await_group },
	{ "after", send_gated, await_group },
	{ "batches", send_batches, await_group },
	{ "inbox", send_to_inbox, await_inbox },
	{ "queued_items", queue_items, await_items },
	{ "timed_items", schedule_items, await_items },
};

static const struct use *chosen_use(void)
{
	const char *names[ARRAY_SIZE(uses) + 1] = { NULL };

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		names[i] = uses[i].name;
	return &uses[bench_choice("of", names)];
}

static void repeat(const struct use *use, struct round *round, int64_t span)
{
	int64_t deadline = now() + span;

	do {
		use->send(round);
		use->await(round);
	} while (now() < deadline);
}

static void steady(void)
{
	const struct use *use = chosen_use();
	unsigned int workers = bench_arg("workers", 1);
	struct round round = { .pool = fixture_open(workers, UNBOUNDED) };
	uint64_t allocations, sent;

	bench_check(tide_group_create(&round.group), "tide_group_create");
	bench_check(tide_group_create(&round.gate), "tide_group_create");
	bench_check(tide_inbox_create(&round.inbox), "tide_inbox_create");

	/* The first round reaches the deepest backlog, which chance might leave for a later one. */
	fixture_hold(round.pool, workers);
	use->send(&round);
	nap(DOZE);
	fixture_release(workers);
	ledger_settle();
	use->await(&round);
	for (int i = 0; i < WARM_ROUNDS; i++)
		repeat(use, &round, 0);

	allocations = allocation_count();
	sent = round.sent;
	repeat(use, &round, bench_scaled(MS(10)));
	bench_report((double)(allocation_count() - allocations), "allocations");
	bench_report((double)(round.sent - sent), "tasks");

	for (int i = 0; i < ROUND; i++)
		tide_work_release(round.items[i].work);
	fixture_close(round.pool);
	bench_check(tide_inbox_destroy(round.inbox), "tide_inbox_destroy");
	tide_group_release(round.gate);
	tide_group_release(round.group);
}

BENCH_CASES static void cases(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		bench_case(steady, "steady/of:%s/workers:4", uses[i].name);
}
