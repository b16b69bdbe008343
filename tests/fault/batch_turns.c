/* SPDX-License-Identifier: MIT */
/* A batch that waits for room collects places once it has been overtaken, but does not sit on them. */
#include "fixture.h"
#include "races.h"

/* A turn comes after 16. That doubles each time that the machine stalls for long enough to spoil one. */
#define MOST_OVERTAKES 2000

static struct job stuck;
static struct call batcher;
static int64_t batch_timeout = TIDE_FOREVER;
static unsigned int singles;

static _Thread_local bool is_batcher;
static atomic_bool is_frozen;

static int submit_two(void *unused)
{
	struct tide_task task = {
		.size = sizeof(task), .fn = hold, .arg = &held, .submit_timeout = batch_timeout
	};

	(void)unused;
	is_batcher = true;
	return tide_submit_all(pool, (struct tide_task[]){ task, task }, 2);
}

TEST(a_batch_of_two_gets_its_turn_among_single_submits)
{
	pool_open_full(1, 3);
	call_start_blocked(&batcher, submit_two, NULL);
	for (unsigned int ended = 1; !batcher.returned; ended++) {
		CHECK_LE(ended, MOST_OVERTAKES);
		release(&held, 1);
		latch_wait(&held.started, ended + 1);
		if (submit_hold(&held) == 0)
			await_quiet();
	}
	CHECK_OK(call_join(&batcher));
}

/* Of two places, one is never freed. */
static void open_with_hopeless_batch(void)
{
	pool_open(2, 2, 0);
	CHECK_OK(submit_hold(&stuck));
	occupy(1);
	singles = 1;
	call_start(&batcher, submit_two, NULL);
	AWAIT(stats().blocked_submitters == 1 || batcher.returned);
}

static void end_the_single(void)
{
	await_quiet();
	release(&held, 1);
	AWAIT(stats().completed == singles);
}

TEST(one_that_cannot_be_completed_does_not_starve_them)
{
	struct tide_task single = {
		.size = sizeof(single), .fn = hold, .arg = &held, .submit_timeout = TIDE_FOREVER
	};

	open_with_hopeless_batch();
	while (singles < 16 + 32 + 64) {
		end_the_single();
		CHECK_OK(tide_submit_task(pool, &single, NULL));
		latch_wait(&held.started, ++singles);
	}
	CHECK(!batcher.returned);
	release_all(&stuck);
	release_all(&held);
	CHECK_OK(call_join(&batcher));
	pool_wait_idle();
	CHECK_EQ(stats().accepted, 1 + singles + 2);
}

static void freeze_batcher_once(void)
{
	if (is_batcher && !atomic_exchange(&is_frozen, true))
		freeze();
}

/* The batch is frozen as it wakes up with its first place, so that its patience cannot run out. */
static void open_with_collected_place(void)
{
	race_named("waitlist: about to be unlisted")->on_arrival = freeze_batcher_once;
	open_with_hopeless_batch();
	for (;;) {
		end_the_single();
		await_quiet();
		if (is_frozen)
			return;
		CHECK_LE(singles, MOST_OVERTAKES);
		CHECK_OK(submit_hold(&held));
		latch_wait(&held.started, ++singles);
	}
}

static void check_batch_fails_without_trace(int error)
{
	thaw();
	CHECK_EQ(call_join(&batcher), error);
	CHECK_EQ(stats().accepted, 1 + singles);
	CHECK_EQ(stats().queued + stats().blocked_submitters, 0);
	release_all(&stuck);
	pool_wait_idle();
	CHECK_EQ(stats().completed, 1 + singles);
}

static void check_places(unsigned int places)
{
	submit_many(hold, &held, places);
	CHECK_EQ(submit_hold(&held), -EAGAIN);
}

TEST(a_timeout_gives_the_places_back)
{
	batch_timeout = TIDE_MS(300);
	open_with_collected_place();
	sleep_for(batch_timeout);
	check_batch_fails_without_trace(-ETIMEDOUT);
	check_places(2);
}

TEST(so_does_a_shrink_below_its_size)
{
	open_with_collected_place();
	CHECK_EQ(submit_hold(&held), -EAGAIN);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	check_batch_fails_without_trace(-EAGAIN);
	check_places(1);
}

TEST(so_does_a_shutdown)
{
	open_with_collected_place();
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	check_batch_fails_without_trace(-ESHUTDOWN);
}

TEST(a_pool_terminates_if_a_collected_place_is_the_last_to_be_freed)
{
	open_with_collected_place();
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	release_all(&stuck);
	await_quiet();
	thaw();
	CHECK_EQ(call_join(&batcher), -ESHUTDOWN);
	CHECK_OK(wait_terminated(NULL));
}

/* It is a counter, which would otherwise go down when the place is given back. */
TEST(a_collected_place_is_not_counted_as_accepted)
{
	uint64_t accepted;

	open_with_collected_place();
	accepted = stats().accepted;
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	check_batch_fails_without_trace(-ESHUTDOWN);
	CHECK_EQ(accepted, 1 + singles);
}
