/* SPDX-License-Identifier: MIT */
/* Threads that have long been blocked for a place go next, oldest first, however others push. */
#include "fixture.h"

#define BLOCKED 3

/* The same story is told of a pool and of a queue, each with one place that is held. */
static int (*offer)(struct job *job, int64_t timeout);
static struct job waiting[BLOCKED], pushy;
static struct tide_queue *queue;
static _Atomic uint64_t attempts;
static atomic_bool calm;

static int offer_to_pool(struct job *job, int64_t timeout)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = run;
	task.arg = job;
	task.submit_timeout = timeout;
	return tide_submit_task(pool, &task, NULL);
}

static int offer_to_queue(struct job *job, int64_t timeout)
{
	return tide_queue_put(queue, job, timeout);
}

static int offer_and_wait(void *job)
{
	return offer(job, TIDE_FOREVER);
}

static int keep_trying(void *timeout)
{
	while (!calm) {
		int error = offer(&pushy, *(int64_t *)timeout);

		CHECK(!error || error == -EAGAIN || error == -ETIMEDOUT);
		tally(&attempts, 1);
	}
	return 0;
}

static void check_order_despite(int64_t pushy_timeout, void (*free_places)(void))
{
	struct call blocked[BLOCKED], pusher;

	for (int i = 0; i < BLOCKED; i++)
		call_start_blocked(&blocked[i], offer_and_wait, &waiting[i]);
	call_start(&pusher, keep_trying, &pushy_timeout);
	AWAIT(attempts > 100);
	free_places();
	calls_join(blocked, BLOCKED, 0);
	latch_wait(&waiting[BLOCKED - 1].finished, 1);
	calm = true;
	CHECK_OK(call_join(&pusher));
	for (unsigned int i = 0; i < BLOCKED; i++)
		CHECK_EQ(waiting[i].turn, held.turn + 1 + i);
}

static void end_held_task(void)
{
	release(&held, 1);
}

static void check_pool(int64_t pushy_timeout)
{
	offer = offer_to_pool;
	pool_open_full(1, 0);
	check_order_despite(pushy_timeout, end_held_task);
}

static void run_what_is_put(void)
{
	for (int i = 0; i <= BLOCKED; i++) {
		void *job;

		CHECK_OK(tide_queue_take(queue, &job, TIDE_FOREVER));
		CHECK_LE(tide_queue_length(queue), 1);
		run(job);
	}
}

static void check_queue(int64_t pushy_timeout)
{
	offer = offer_to_queue;
	CHECK_OK(tide_queue_create(&queue, 1));
	CHECK_OK(offer(&held, TIDE_NOWAIT));
	check_order_despite(pushy_timeout, run_what_is_put);
	tide_queue_destroy(queue);
}

TEST(submitters_go_before_one_that_never_waits)
{
	check_pool(TIDE_NOWAIT);
}

TEST(submitters_go_before_one_that_waits_briefly)
{
	check_pool(1000);
}

TEST(putters_go_before_one_that_never_waits)
{
	check_queue(TIDE_NOWAIT);
}

TEST(putters_go_before_one_that_waits_briefly)
{
	check_queue(1000);
}

/* This thread takes each freed place back at once, so a sleeper gets none but by being handed it. */
TEST(more_putters_than_go_in_a_row_all_get_their_turn)
{
	struct call blocked[40];

	offer = offer_to_queue;
	CHECK_OK(tide_queue_create(&queue, 1));
	CHECK_OK(offer(&pushy, TIDE_NOWAIT));
	calls_start(blocked, ARRAY_SIZE(blocked), offer_and_wait, &quick);
	await_quiet();
	while (runs(&quick) < ARRAY_SIZE(blocked)) {
		void *job;
		int error;

		CHECK_OK(tide_queue_take(queue, &job, TIDE_FOREVER));
		error = offer(&pushy, TIDE_NOWAIT);
		CHECK(!error || error == -EAGAIN);
		run(job);
	}
	calls_join(blocked, ARRAY_SIZE(blocked), 0);
	tide_queue_destroy(queue);
}

TEST(no_place_is_handed_over_beyond_a_lowered_limit)
{
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	pool_open_full(1, 2);
	block_submitters(&submitter, 1, &held);
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	release(&held, 1);
	await_quiet();
	CHECK(!submitter.returned);
	release(&held, 1);
	CHECK_OK(call_join(&submitter));
	CHECK_EQ(stats().active + stats().queued, 2);
}
