/* SPDX-License-Identifier: MIT */
/* Sleeping workers wake as a tree. Each wake-up is held, so that the generations can be counted. */
#include "parallel.h"
#include "races.h"

#define WORKERS 64

/* The logarithm, after two that wake just one worker each. A chain would take 64. */
#define MOST_GENERATIONS (2 + 6)

static struct race *waking;
static _Atomic uint64_t wake_ups;

static void hold_wake_up(void)
{
	tally(&wake_ups, 1);
	freeze();
}

static void open_with_sleepers(void)
{
	pool_open(WORKERS, WORKERS, WORKERS);
	CHECK_GE(tide_pool_prestart(pool), 0);
	await_quiet();
	waking = race_named("waitlist: about to be unlisted");
	waking->on_arrival = hold_wake_up;
}

/* A generation is those whom the one before has woken. They go one by one, so the count is exact. */
static void check_all_start_in_few_generations(void)
{
	unsigned int generations = 0;
	uint64_t thawed = 0;

	await_quiet();
	while (thawed < peek(&wake_ups)) {
		for (uint64_t end = peek(&wake_ups); thawed < end; thawed++) {
			thaw();
			await_quiet();
		}
		generations++;
	}
	waking->on_arrival = (void (*)(void))0;
	test_note("%u generations", generations);
	CHECK_EQ(runs(&held), WORKERS);
	CHECK_GE(thawed, WORKERS - 1);
	CHECK_LE(generations, MOST_GENERATIONS);
	release_all(&held);
}

static int loop_of_held_pieces(void *unused)
{
	(void)unused;
	return tide_parallel_for(pool, 0, WORKERS, 1, hold_piece, &held);
}

TEST(for_a_loop)
{
	struct call caller;

	open_with_sleepers();
	call_start(&caller, loop_of_held_pieces, NULL);
	latch_wait(&held.started, 1);
	check_all_start_in_few_generations();
	CHECK_OK(call_join(&caller));
}

TEST(for_a_batch)
{
	struct tide_task batch[WORKERS];

	for (size_t i = 0; i < WORKERS; i++)
		batch[i] = (struct tide_task){ .size = sizeof(batch[i]), .fn = hold, .arg = &held };
	open_with_sleepers();
	CHECK_OK(tide_submit_all(pool, batch, WORKERS));
	check_all_start_in_few_generations();
}

TEST(for_single_submits)
{
	open_with_sleepers();
	submit_many(hold, &held, WORKERS);
	check_all_start_in_few_generations();
}
