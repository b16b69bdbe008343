/* SPDX-License-Identifier: MIT */
/* A user's mistakes, which the library must not hide. Without a sanitizer, each case passes. */
#include "stage.h"

/* A word to itself: the sanitizer keeps four accesses a word, and those to a neighbour evict them. */
static _Alignas(8) volatile int64_t contested;
static atomic_uint step;

static void write_and_stay(void *unused)
{
	(void)unused;
	contested = 1;
	CHECK(!tide_should_stop());
	stay(&step);
}

static void write_late(void *unused)
{
	(void)unused;
	contested = 2;
	cue(&step);
}

static void read_late(void *unused)
{
	(void)unused;
	CHECK_EQ(contested, 1);
	cue(&step);
}

/* The second is submitted after the first's write, so each atomic on its way could hide the race. */
static void overlap(struct tide_pool *pool, tide_fn *second, struct tide_group *group)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.group = group;
	task.fn = write_and_stay;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	await_cue(&step, 1);
	task.fn = second;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(race_of_two_writes)
{
	overlap(pool_of(2, 8, TIDE_REJECT), write_late, NULL);
}

TEST(race_of_a_write_and_a_read_in_one_group)
{
	struct tide_group *group;

	CHECK_OK(tide_group_create(&group));
	overlap(pool_of(2, 8, TIDE_REJECT), read_late, group);
	tide_group_release(group);
}

TEST(race_between_tasks_of_two_keys)
{
	struct tide_pool *pool = pool_of(2, 8, TIDE_REJECT);
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = write_and_stay;
	task.key = 1;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	await_cue(&step, 1);
	task.fn = read_late;
	task.key = 2;
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(race_between_a_work_item_and_a_task)
{
	struct tide_pool *pool = pool_of(2, 8, TIDE_REJECT);
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_work *work;

	task.fn = write_and_stay;
	CHECK_OK(tide_work_create(&work, pool, &task));
	CHECK_OK(tide_work_queue(work));
	await_cue(&step, 1);
	CHECK_OK(tide_submit(pool, read_late, NULL));
	CHECK_OK(tide_pool_destroy(pool));
	tide_work_release(work);
}

static void count(void *counter)
{
	cue(counter);
}

TEST(race_between_workers_that_have_worked_and_slept)
{
	struct tide_pool *pool = pool_of(2, TIDE_UNBOUNDED, TIDE_REJECT);
	static atomic_uint counter;

	CHECK_OK(tide_pool_prestart(pool));
	for (int i = 0; i < BACKLOG; i++)
		CHECK_OK(tide_submit(pool, count, &counter));
	CHECK_OK(tide_pool_wait_idle(pool, TIDE_FOREVER));
	overlap(pool, read_late, NULL);
}

static void stay_and_read(void *blocker)
{
	stay(blocker);
	read_late(NULL);
}

static void write_and_end(void *unused)
{
	(void)unused;
	contested = 1;
}

TEST(race_with_a_task_that_has_ended_since_this_one_started)
{
	struct tide_pool *pool = pool_of(2, 8, TIDE_REJECT);
	static atomic_uint blocker;

	CHECK_OK(tide_submit(pool, stay_and_read, &blocker));
	await_cue(&blocker, 1);
	CHECK_OK(tide_submit(pool, write_and_end, NULL));
	/* The other worker runs this too, so the write is over by then. */
	CHECK_OK(tide_submit(pool, count, &blocker));
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(race_with_a_write_after_the_submit)
{
	struct tide_pool *pool = pool_of(1, 8, TIDE_REJECT);
	static atomic_uint blocker;

	CHECK_OK(tide_submit(pool, stay, &blocker));
	await_cue(&blocker, 1);
	CHECK_OK(tide_submit(pool, read_late, NULL));
	contested = 1;
	cue(&blocker);
	await_cue(&step, 1);
	CHECK_OK(tide_pool_destroy(pool));
}

static void await_and_read(void *unused)
{
	await_cue(&step, 1);
	read_late(unused);
}

TEST(race_between_the_halves_of_a_fork)
{
	struct tide_pool *pool = pool_of(2, 0, TIDE_REJECT);

	CHECK_OK(tide_parallel_invoke(pool, write_and_stay, NULL, await_and_read, NULL));
	CHECK_OK(tide_pool_destroy(pool));
}

#define PIECES 8

/* One thread stays in its first piece, so the other goes on into that one's share of the loop. */
static void write_first_and_read_last(void *begun, size_t begin, size_t end)
{
	unsigned int turn =
		atomic_fetch_add_explicit((atomic_uint *)begun, 1, memory_order_relaxed);

	CHECK_EQ(end - begin, 1);
	if (turn == 0)
		write_and_stay(NULL);
	else if (turn == PIECES - 1)
		await_and_read(NULL);
}

TEST(race_between_two_pieces_of_a_loop)
{
	struct tide_pool *pool = pool_of(2, 0, TIDE_REJECT);
	static atomic_uint begun;

	CHECK_OK(tide_parallel_for(pool, 0, PIECES, 1, write_first_and_read_last, &begun));
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(leak_of_a_future)
{
	struct tide_pool *pool = pool_of(1, 8, TIDE_REJECT);
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *future;

	task.fn = count;
	task.arg = &step;
	/* Several, since a stale pointer to the last may lie on the stack. */
	for (int i = 0; i < 8; i++)
		CHECK_OK(tide_submit_task(pool, &task, &future));
	CHECK_OK(tide_pool_destroy(pool));
}
