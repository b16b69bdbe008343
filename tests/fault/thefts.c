/* SPDX-License-Identifier: MIT */
/* Each case holds a thread of a loop or a fork in one narrow window, while its rival goes on. */
#include "parallel.h"
#include "races.h"

static struct job piece, other;
static struct call caller;

static void freeze_next_at(const char *point)
{
	race_freeze(race_named(point));
}

/* The caller is in the first of two pieces, and both workers are busy. */
static void open_with_lone_caller(void)
{
	pool_open_full(2, 0);
	call_start(&caller, hold_twice, &piece);
	latch_wait(&piece.started, 1);
	await_quiet();
}

static void open_with_frozen_helper(const char *point)
{
	open_with_lone_caller();
	freeze_next_at(point);
	release(&held, 1);
	await_frozen();
}

static void finish_call(void)
{
	release_all(&piece);
	call_join(&caller);
	await_quiet();
	CHECK_EQ(runs(&piece), 2);
}

TEST(a_fork_that_is_being_withdrawn_is_not_stolen)
{
	open_with_lone_caller();
	freeze_next_at("seat: withdrawn, not checked");
	release(&piece, 1);
	await_frozen();
	release_all(&held);
	await_quiet();
	CHECK_EQ(runs(&piece), 1);
	thaw();
	finish_call();
}

TEST_PIECES(a_caller_waits_for_a_thief_that_has_seen_its_offer)
{
	open_with_frozen_helper("seat: offers counted, not taken");
	release_all(&piece);
	await_quiet();
	CHECK(!caller.returned);
	thaw();
	finish_call();
}

TEST(a_piece_that_two_threads_have_chosen_runs_once)
{
	way = BY_LOOPS;
	open_with_frozen_helper("loop: piece chosen, not taken");
	release_all(&piece);
	latch_wait(&piece.finished, 2);
	await_quiet();
	CHECK(!caller.returned);
	thaw();
	finish_call();
}

TEST_PIECES(a_helper_may_come_when_the_call_is_over)
{
	open_with_frozen_helper("help: found a team, not joined");
	finish_call();
	thaw();
	await_quiet();
	CHECK_EQ(runs(&piece), 2);
	split(HALVES(nothing, NULL, nothing, NULL));
}

static int loop_over(void *job)
{
	return tide_parallel_for(pool, 0, 8, 1, hold_piece, job);
}

TEST(two_workers_do_not_share_the_last_seat)
{
	pool_open_full(2, 0);
	call_start(&caller, loop_over, &piece);
	latch_wait(&piece.started, 1);
	freeze_next_at("help: found a team, not joined");
	release(&held, 1);
	await_frozen();
	release(&held, 1);
	latch_wait(&piece.started, 2);
	thaw();
	await_quiet();
	CHECK_EQ(runs(&piece), 2);
	release_all(&piece);
	call_join(&caller);
}

/* The submit sees one worker and no load, and starts none. */
TEST_PIECES(a_thief_starts_a_worker_for_a_task_that_counted_on_it)
{
	pool_open(2, 2, 10);
	call_start_frozen(race_named("seat: offers counted, not taken"), &caller, hold_twice,
			  &piece);
	await_quiet();
	CHECK_OK(submit_run(&quick));
	thaw();
	latch_wait(&quick.finished, 1);
	finish_call();
}

/* The second call sees a worker that has nothing to do, and starts none. */
TEST_PIECES(a_thief_starts_a_worker_for_a_call_that_counted_on_it)
{
	struct call second;

	pool_open(2, 2, 0);
	call_start_frozen(race_named("seat: offers counted, not taken"), &caller, hold_twice,
			  &piece);
	call_start_blocked(&second, hold_twice, &other);
	thaw();
	latch_wait(&other.started, 2);
	release_all(&other);
	call_join(&second);
	finish_call();
}

TEST_PIECES(a_task_gets_a_worker_while_a_thief_has_told_nobody)
{
	pool_open(2, 2, 10);
	call_start_frozen(race_named("help: stolen, nobody told"), &caller, hold_twice, &piece);
	CHECK_EQ(take_outcome(future_of(task_for(&quick))), TIDE_COMPLETED);
	thaw();
	finish_call();
}

/* The offer finds a worker on its way, and leaves the waking to that one. */
TEST_PIECES(a_worker_that_wakes_for_a_task_wakes_another_for_a_call)
{
	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	await_quiet();
	freeze_next_at("waitlist: about to be unlisted");
	CHECK_OK(submit_hold(&held));
	await_frozen();
	call_start_blocked(&caller, hold_twice, &piece);
	thaw();
	latch_wait(&piece.started, 2);
	finish_call();
}

TEST_PIECES(a_helper_that_is_leaving_notices_the_next_call)
{
	pool_open(2, 2, 0);
	freeze_next_at("team: seat freed, still counted");
	split(HALVES(nothing, NULL, nothing, NULL));
	await_frozen();
	call_start_blocked(&caller, hold_twice, &piece);
	thaw();
	latch_wait(&piece.started, 2);
	finish_call();
}

TEST_PIECES(a_caller_that_is_about_to_sleep_notices_its_helper_finish)
{
	pool_open(2, 2, 0);
	call_start_frozen(race_named("join: about to sleep"), &caller, call_split,
			  HALVES(run, &piece, hold, &piece));
	release_all(&piece);
	await_quiet();
	thaw();
	finish_call();
}

static void hold_then_split(void *job)
{
	hold(job);
	hold_twice(&piece);
}

TEST_PIECES(a_caller_that_is_about_to_sleep_notices_its_helper_offer)
{
	pool_open(2, 2, 0);
	call_start_frozen(race_named("join: about to sleep"), &caller, call_split,
			  HALVES(nothing, NULL, hold_then_split, &other));
	release(&other, 1);
	latch_wait(&piece.started, 1);
	await_quiet();
	thaw();
	latch_wait(&piece.started, 2);
	finish_call();
}

static int destroy(void *unused)
{
	(void)unused;
	return tide_pool_destroy(pool);
}

static void await_frozen_helper(void *unused)
{
	(void)unused;
	await_frozen();
}

/* The offer was on the caller's stack, which the next calls use again. */
TEST_PIECES(a_call_may_return_before_its_thief_has_left)
{
	struct call destroyer;

	pool_open(2, 2, 0);
	freeze_next_at("theft: over, owner not woken");
	split(HALVES(await_frozen_helper, NULL, nothing, NULL));
	check_fibonacci(&(unsigned int){ 8 });
	test_set_fixture(NULL, NULL);
	call_start_blocked(&destroyer, destroy, NULL);
	thaw();
	CHECK_OK(call_join(&destroyer));
}
