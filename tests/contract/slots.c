/* SPDX-License-Identifier: MIT */
/* Loops whose threads each have a slot, and the width by which their callers choose how many. */
#include <string.h>

#include "parallel.h"

#define MOST_SLOTS 40

struct scratch {
	unsigned int slots;
	bool nests;
	_Atomic uint64_t holders[MOST_SLOTS];
	size_t sums[MOST_SLOTS]; /* the slot's holder's */
};

static void check_sum(unsigned int slots, size_t length, size_t grain, bool nests);

static void add_in_slot(void *arg, unsigned int slot, size_t begin, size_t end)
{
	struct scratch *scratch = arg;

	CHECK(slot < scratch->slots);
	CHECK_EQ(tally(&scratch->holders[slot], 1), 1);
	if (scratch->nests)
		check_sum(2, 8, 1, false);
	for (size_t i = begin; i < end; i++)
		scratch->sums[slot] += i;
	tally(&scratch->holders[slot], -1);
}

static void check_sum(unsigned int slots, size_t length, size_t grain, bool nests)
{
	struct scratch scratch = { .slots = slots, .nests = nests };
	size_t sum = 0;

	CHECK_OK(tide_parallel_for_slots(pool, slots, 0, length, grain, add_in_slot, &scratch));
	for (unsigned int i = 0; i < slots; i++)
		sum += scratch.sums[i];
	CHECK_EQ(sum, length * (length - 1) / 2);
}

static atomic_bool is_over;

static int resize_and_submit(void *unused)
{
	(void)unused;
	for (unsigned int turn = 0; !is_over; turn++) {
		CHECK_OK(tide_pool_resize(pool, 1 + turn % 6, 6, 1));
		run_in_pool(run, &quick);
	}
	return 0;
}

TEST(no_slot_is_shared_through_resizes_tasks_and_nesting)
{
	struct call meddler;

	pool_open(6, 6, 1);
	call_start(&meddler, resize_and_submit, NULL);
	for (unsigned int round = 0; round < ROUNDS(400); round++)
		check_sum(1 + round % 5, round % 150, round % 3, round % 2);
	is_over = true;
	CHECK_OK(call_join(&meddler));
}

/* Each piece is held as the job of its slot. */
static struct job in_slot[MOST_SLOTS];

static void hold_slot(void *slots, unsigned int slot, size_t begin, size_t end)
{
	CHECK(slot < *(unsigned int *)slots);
	hold_piece(&in_slot[slot], begin, end);
}

static int loop_held(void *slots)
{
	return tide_parallel_for_slots(pool, *(unsigned int *)slots, 0, 100, 1, hold_slot, slots);
}

static void finish_loop(struct call *loop)
{
	unsigned int pieces = 0;

	for (int i = 0; i < MOST_SLOTS; i++)
		release_all(&in_slot[i]);
	CHECK_OK(call_join(loop));
	for (int i = 0; i < MOST_SLOTS; i++)
		pieces += runs(&in_slot[i]);
	CHECK_EQ(pieces, 100);
}

TEST(a_pool_that_grows_fills_the_slots_and_its_other_workers_sleep)
{
	unsigned int slots = 34;
	struct call loop;

	pool_open(1, 1, 1);
	call_start(&loop, loop_held, &slots);
	latch_wait(&in_slot[0].started, 1);
	CHECK_OK(tide_pool_resize(pool, MOST_SLOTS, MOST_SLOTS, 1));
	CHECK_OK(tide_pool_prestart(pool));
	for (unsigned int i = 0; i < slots; i++)
		latch_wait(&in_slot[i].started, 1);
	await_quiet();
	CHECK_EQ(stats().active, slots - 1);
	finish_loop(&loop);
}

TEST(a_helper_leaves_for_a_task_and_its_slot_is_used_again)
{
	unsigned int slots = 2;
	struct call loop;

	pool_open(3, 3, 4);
	CHECK_OK(tide_pool_prestart(pool));
	call_start(&loop, loop_held, &slots);
	latch_wait(&in_slot[1].started, 1);
	await_quiet();
	occupy(2);
	submit_many(run, &quick, 1);
	release(&in_slot[1], 1);
	latch_wait(&quick.finished, 1);
	await_quiet();
	release(&in_slot[0], 1);
	latch_wait(&in_slot[1].started, 2);
	finish_loop(&loop);
}

static void check_alone(void)
{
	CHECK_EQ(tide_parallel_width(pool), 1);
	check_sum(3, 100, 1, true);
}

TEST(the_width_is_what_a_call_would_use)
{
	pool_open(3, 3, 1);
	CHECK_EQ(tide_parallel_width(pool), 3);
	CHECK_OK(tide_pool_resize(pool, 5, 5, 1));
	CHECK_EQ(tide_parallel_width(pool), 5);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	check_alone();
	CHECK_EQ(tide_parallel_width(NULL), 1);
}

TEST(the_width_is_one_after_a_fork)
{
	pool_open(3, 3, 1);
	run_in_child(check_alone);
}

static void check_refused(int result, const char *words)
{
	CHECK_EQ(result, -EINVAL);
	CHECK(strstr(tide_last_error(), words));
}

TEST(bad_arguments_are_refused_in_words)
{
	struct scratch scratch = { .slots = 1 };

	pool_open(1, 1, 1);
	check_refused(tide_parallel_for_slots(pool, 0, 0, 1, 0, add_in_slot, NULL), "slots is 0");
	check_refused(tide_parallel_for_slots(pool, 1, 0, 1, 0, NULL, NULL), "fn is NULL");
	check_refused(tide_parallel_for_slots(NULL, 1, 0, 1, 0, add_in_slot, NULL), "pool is NULL");
	check_refused(tide_parallel_for_slots(pool, 1, 2, 1, 0, add_in_slot, NULL), "is over end");
	CHECK_OK(tide_parallel_for_slots(pool, ~0U, 0, 4, 0, add_in_slot, &scratch));
	CHECK_EQ(scratch.sums[0], 6);
}
