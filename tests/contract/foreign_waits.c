/* SPDX-License-Identifier: MIT */
/* A worker that waits for another pool or for a queue is blocked, and runs nothing of theirs. */
#include "parallel.h"
#include "shorthand.h"

static struct tide_pool *other;
static int64_t timeout;

/* The other pool's only worker is busy with "held", and it has one place left. */
static void open_other(void)
{
	memset(&held, 0, sizeof(held));
	memset(&quick, 0, sizeof(quick));
	config.overflow = TIDE_BLOCK;
	open_with_busy_worker(1);
	other = pool;
}

/* Leaves a worker of a new pool in @wait, with its turn taken. */
static void check_blocks(tide_fn *wait, void *arg)
{
	pool_open(1, 2, 10);
	CHECK_OK(tide_submit(pool, wait, arg));
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 1);
	await_blocked(1);
}

static void close_both(void)
{
	finish_all();
	CHECK_EQ(stats().blocked_workers, 0);
	pool_close();
	if (other)
		CHECK_OK(tide_pool_destroy(other));
}

/* Define a case that is run with no timeout, and again with one. */
#define TEST_BLOCKS(name)               \
	static void name(void);         \
	TEST(name)                      \
	{                               \
		timeout = TIDE_FOREVER; \
		name();                 \
		timeout = AGES;         \
		name();                 \
	}                               \
	static void name(void)

static void await_subtask(void *subtask)
{
	CHECK_OK(subtask_wait(subtask, timeout));
}

static void check_wait_for_task(enum way how)
{
	static struct job theirs;
	unsigned int before = runs(&theirs);
	struct subtask subtask;

	way = how;
	open_other();
	subtask = subtask_of(task_for(&theirs));
	check_blocks(await_subtask, &subtask);
	CHECK_EQ(runs(&theirs), before);
	close_both();
	join(&subtask);
	CHECK_EQ(theirs.ran_on, held.ran_on);
}

TEST_BLOCKS(for_a_future)
{
	check_wait_for_task(BY_FUTURES);
}

TEST_BLOCKS(for_a_group)
{
	check_wait_for_task(BY_GROUPS);
}

TEST_BLOCKS(for_a_flush)
{
	check_wait_for_task(BY_FLUSH);
}

static void cancel_item(void *work)
{
	CHECK_OK(tide_work_cancel(work, timeout));
}

TEST_BLOCKS(for_the_cancel_of_a_work_item)
{
	struct tide_work *work;

	open_other();
	work = new_work(hold, &held);
	CHECK_OK(tide_work_queue(work));
	release(&held, 1);
	latch_wait(&held.started, 2);
	check_blocks(cancel_item, work);
	close_both();
	tide_work_release(work);
}

static void await_idle(void *unused)
{
	(void)unused;
	CHECK_OK(tide_pool_wait_idle(other, timeout));
}

static void await_pause(void *unused)
{
	struct tide_config settings = TIDE_CONFIG_INIT;

	(void)unused;
	settings.paused = true;
	CHECK_OK(tide_pool_configure(other, &settings, TIDE_SET_PAUSED));
	CHECK_OK(tide_pool_wait_paused(other, timeout));
}

static void await_termination(void *unused)
{
	(void)unused;
	CHECK_OK(tide_pool_shutdown(other, TIDE_DRAIN));
	CHECK_OK(tide_pool_wait_terminated(other, timeout));
}

static void destroy_other(void *unused)
{
	(void)unused;
	CHECK_OK(tide_pool_destroy(other));
	other = NULL;
}

static void overfill(void *unused)
{
	struct tide_task task = BARE(.fn = nothing, .arg = unused, .submit_timeout = timeout);

	CHECK_OK(tide_submit_task(other, &task, NULL));
	CHECK_OK(tide_submit_task(other, &task, NULL));
}

static void overfill_at_once(void *unused)
{
	struct tide_task task = BARE(.fn = nothing, .arg = unused, .submit_timeout = timeout);

	CHECK_OK(tide_submit_all(other, (struct tide_task[]){ task, task }, 2));
}

static void check_wait_for_pool(tide_fn *wait)
{
	open_other();
	check_blocks(wait, NULL);
	close_both();
}

TEST_BLOCKS(for_a_pool_to_be_idle)
{
	check_wait_for_pool(await_idle);
}

TEST_BLOCKS(for_a_pool_to_pause)
{
	check_wait_for_pool(await_pause);
}

TEST_BLOCKS(for_a_pool_to_terminate)
{
	check_wait_for_pool(await_termination);
}

TEST(for_a_pool_to_be_destroyed)
{
	check_wait_for_pool(destroy_other);
}

TEST_BLOCKS(for_room_in_a_pool)
{
	check_wait_for_pool(overfill);
}

TEST_BLOCKS(for_room_for_a_batch)
{
	check_wait_for_pool(overfill_at_once);
}

static void put(void *queue)
{
	CHECK_OK(tide_queue_put(queue, queue, timeout));
}

static void take(void *queue)
{
	void *item;

	CHECK_OK(tide_queue_take(queue, &item, timeout));
	CHECK(item == queue);
}

static void check_wait_for_queue(tide_fn *wait, tide_fn *relieve)
{
	struct tide_queue *queue;

	memset(&quick, 0, sizeof(quick));
	CHECK_OK(tide_queue_create(&queue, 1));
	if (wait == put)
		put(queue);
	check_blocks(wait, queue);
	CHECK_OK(tide_submit(pool, relieve, queue));
	close_both();
	tide_queue_destroy(queue);
}

TEST_BLOCKS(for_room_in_a_queue)
{
	check_wait_for_queue(put, take);
}

TEST_BLOCKS(for_an_item_of_a_queue)
{
	check_wait_for_queue(take, put);
}

#define REQUESTS 20

static void call_and_wait(struct tide_pool *callee, tide_fn *fn, void *arg)
{
	struct tide_future *future;

	CHECK_OK(tide_submit_task(callee, &BARE(.fn = fn, .arg = arg), &future));
	CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
}

static void call_back(void *job)
{
	call_and_wait(pool, run, job);
}

static void call_other(void *job)
{
	call_and_wait(other, call_back, job);
}

TEST(two_pools_that_wait_for_each_other_grow)
{
	pool_open(2, 64, 1000);
	other = pool;
	config.paused = true;
	pool_open(2, 64, 1000);
	submit_many(call_other, &quick, REQUESTS);
	SET(PAUSED, paused, false);
	close_both();
	CHECK_EQ(runs(&quick), REQUESTS);
}
