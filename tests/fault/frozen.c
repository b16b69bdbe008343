/* SPDX-License-Identifier: MIT */
/*
 * A thread stops at a racy point, as if preempted, while others carry on. Those that it holds up
 * sleep rather than spin, and once it is thawed nothing has been lost.
 */
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend.h"
#include "futures.h"
#include "line.h"
#include "races.h"

/* Enough to make any backend's storage grow. */
#define FLOOD 5000

/* The points are every backend's own, so they go by their first word. */
static void at_each(const char *pattern, void (*scenario)(struct race *race))
{
	unsigned int points = 0;
	regex_t wanted;

	CHECK_OK(regcomp(&wanted, pattern, REG_EXTENDED | REG_NOSUB));
	for_each_race(race)
	{
		struct holdings before = holdings();

		if (regexec(&wanted, race->name, 0, NULL, 0) != 0)
			continue;
		test_note("%s", race->name);
		memset(&held, 0, sizeof(held));
		memset(&quick, 0, sizeof(quick));
		scenario(race);
		check_nothing_leaked(before);
		points++;
	}
	regfree(&wanted);
	/* A backend from outside the tree need not mark any. */
	if (strstr("mutex ck_ring wfcq", tide_backend()))
		CHECK_GE(points, 1);
}

#define IN_A_PUSH "^(push:|store: has a place|store: pushed)"
#define IN_A_POP "^pop:"

/* A thread that spins or yields is never seen asleep. One that naps is, sooner or later. */
static void thaw_when_nobody_spins(void)
{
	AWAIT(take_census("").awake == 0);
	thaw();
}

static int flood(void *unused)
{
	(void)unused;
	submit_many(run, &quick, FLOOD);
	return 0;
}

static int shrink_and_grow(void *unused)
{
	(void)unused;
	CHECK_OK(tide_pool_resize(pool, 0, 1, 2 * FLOOD));
	return tide_pool_resize(pool, 3, 3, TIDE_UNBOUNDED);
}

/* Call this with a thread frozen. No call on the pool follows, as it could mend a lost wake-up. */
static void carry_on_and_thaw(unsigned int other_tasks)
{
	struct call flooder, resizer;

	call_start(&flooder, flood, NULL);
	call_start(&resizer, shrink_and_grow, NULL);
	thaw_when_nobody_spins();
	CHECK_OK(call_join(&flooder));
	CHECK_OK(call_join(&resizer));
	latch_wait(&quick.finished, FLOOD + other_tasks);
	pool_wait_idle();
	CHECK_EQ(runs(&quick), FLOOD + other_tasks);
}

static void freeze_submitter(struct race *race)
{
	struct call submitter;

	pool_open(2, 2, TIDE_UNBOUNDED);
	call_start_frozen(race, &submitter, submit_run, &quick);
	carry_on_and_thaw(1);
	CHECK_OK(call_join(&submitter));
	pool_close();
}

TEST(a_submitter_in_a_push)
{
	at_each(IN_A_PUSH, freeze_submitter);
}

static void freeze_worker(struct race *race)
{
	pool_open(2, 2, TIDE_UNBOUNDED);
	race_freeze(race);
	CHECK_OK(submit_run(&quick));
	await_frozen();
	carry_on_and_thaw(1);
	pool_close();
}

TEST(a_worker_in_a_pop)
{
	at_each(IN_A_POP, freeze_worker);
}

TEST(a_worker_on_its_way_to_a_task_or_to_sleep)
{
	at_each("^(worker: popped|gate: left|is_empty:|waitlist: about to (lie down|sleep))",
		freeze_worker);
}

/* Returns how many it cancelled: once it is thawed, workers get to some first. */
static int cancel_many(void *unused)
{
	int cancelled = 0;

	(void)unused;
	for (int i = 0; i < 200; i++) {
		struct tide_future *future = future_of(held_task_for(&held));

		cancelled += tide_future_cancel(future) == 0;
		tide_future_release(future);
	}
	return cancelled;
}

static void freeze_canceller(struct race *race)
{
	struct call canceller;
	int cancelled;

	pool_open(1, 1, TIDE_UNBOUNDED);
	occupy(1);
	submit_many(run, &quick, 10);
	call_start_frozen(race, &canceller, cancel_many, NULL);
	release_all(&held);
	carry_on_and_thaw(10);
	cancelled = call_join(&canceller);
	pool_close();
	CHECK_EQ(held.reported[TIDE_CANCELLED], cancelled);
	CHECK_EQ(runs(&held), 1 + 200 - cancelled);
	CHECK_EQ(reports(&held), 200);
}

TEST(a_canceller_in_a_sweep)
{
	at_each("^(sweep|move|cancel):", freeze_canceller);
}

static int is_empty(void *store)
{
	return tide_store_is_empty(store);
}

static bool reap_none(struct tide_item item, void *context)
{
	(void)item;
	(void)context;
	return false;
}

static void turn_over_past_looker(struct race *race)
{
	struct tide_store *store = tide_store_create();
	struct tide_item item = { 0 };
	struct call looker;

	CHECK_OK(tide_store_push(store, item));
	tide_store_sweep(store, reap_none, NULL);
	call_start_frozen(race, &looker, is_empty, store);
	CHECK_OK(tide_store_push(store, item));
	CHECK_EQ(tide_store_pop(store, &item), TIDE_POP_ITEM);
	thaw();
	CHECK_EQ(call_join(&looker), false);
	tide_store_destroy(store);
}

TEST(a_store_whose_last_item_is_replaced_was_never_empty)
{
	at_each("^is_empty:", turn_over_past_looker);
}

static enum tide_shutdown how;

static int shut_down_and_wait(void *unused)
{
	CHECK_OK(tide_pool_shutdown(pool, how));
	return wait_terminated(unused);
}

static void shut_down_past_submitter(struct race *race)
{
	struct call submitter, closer;

	pool_open(1, 1, 0);
	occupy(1);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	call_start_frozen(race, &submitter, submit_run, &quick);
	call_start(&closer, shut_down_and_wait, NULL);
	AWAIT(stats().state != TIDE_RUNNING);
	release_all(&held);
	AWAIT(take_census("").awake == 0);
	CHECK(!closer.returned || runs(&quick) + reports(&quick) == 1);
	thaw();
	CHECK_OK(call_join(&submitter));
	CHECK_OK(call_join(&closer));
	CHECK_EQ(runs(&quick), how == TIDE_DRAIN);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], how == TIDE_ABANDON);
	pool_close();
}

TEST(a_shutdown_waits_for_a_submit_that_is_through_the_gate)
{
	for (how = TIDE_DRAIN; how <= TIDE_ABANDON; how++)
		at_each(IN_A_PUSH, shut_down_past_submitter);
}

static void take_past_putter(struct race *race)
{
	struct call putter, taker;

	CHECK_OK(line_open(FLOOD + 1));
	put_many(FLOOD);
	call_start_frozen(race, &putter, put_one, NULL);
	take_many(FLOOD);
	tide_queue_close(line);
	call_start(&taker, take_one, NULL);
	thaw_when_nobody_spins();
	CHECK_OK(call_join(&putter));
	CHECK_OK(call_join(&taker));
	line_close();
}

TEST(a_putter_holds_up_no_earlier_item_and_outlasts_a_close)
{
	at_each(IN_A_PUSH, take_past_putter);
}

static void put_past_taker(struct race *race)
{
	struct call taker;

	CHECK_OK(line_open(FLOOD + 1));
	put_many(1);
	call_start_frozen(race, &taker, take_one, NULL);
	put_many(FLOOD);
	thaw();
	CHECK_OK(call_join(&taker));
	line_close();
}

TEST(a_taker_holds_up_no_put_while_the_storage_grows_under_it)
{
	at_each(IN_A_POP, put_past_taker);
}

static void dump_a_stall(struct race *race)
{
	int output = dup(STDOUT_FILENO), capture = memfd_create("dump", 0);
	char text[4096] = "", expected[128];

	pool_open(1, 1, 10);
	race_freeze(race);
	submit_many(run, &quick, 3);
	await_frozen();
	await_quiet();
	dup2(capture, STDOUT_FILENO);
	test_dump();
	dup2(output, STDOUT_FILENO);
	thaw();
	pool_close();

	CHECK_GE(pread(capture, text, sizeof(text) - 1, 0), 1);
	snprintf(expected, sizeof(expected), "(tide-1) is asleep, last seen at %s", race->name);
	CHECK(strstr(text, expected) != NULL);
	CHECK(strstr(text, "threads 1, active 1, queued 2") != NULL);
}

TEST(the_dump_of_a_stall_says_who_is_stuck_and_where)
{
	at_each("^worker: popped", dump_a_stall);
}
