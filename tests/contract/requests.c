/* SPDX-License-Identifier: MIT */
/* Requests that wait for subtasks end, whatever the pool's other workers are doing. */
#include "parallel.h"
#include "shorthand.h"

#define REQUESTS 100
#define KEY 7

static struct job served;

static void serve(void *subtask)
{
	submit_and_join(subtask);
	run(&served);
}

/* The pause puts every request ahead of every subtask. */
static void check_requests_end(tide_fn *request, struct tide_task subtask)
{
	SET(PAUSED, paused, true);
	submit_many(request, &subtask, REQUESTS);
	SET(PAUSED, paused, false);
	latch_wait(&served.finished, REQUESTS);
	CHECK_EQ(runs(&quick), REQUESTS);
}

static void open_with_long_task(tide_fn *fn)
{
	pool_open(8, 8, 1000);
	CHECK_OK(tide_submit(pool, fn, &held));
	latch_wait(&held.started, 1);
}

TEST_WAITS_AND_FLUSH(beside_a_long_task)
{
	open_with_long_task(hold);
	check_requests_end(serve, task_for(&quick));
}

TEST_WAITS(beside_a_long_task_with_delayed_subtasks)
{
	open_with_long_task(hold);
	check_requests_end(serve, TASK(&quick, .delay = TIDE_MS(1)));
}

TEST_WAITS(beside_a_long_task_with_subtasks_of_one_key)
{
	open_with_long_task(hold);
	check_requests_end(serve, TASK(&quick, .key = KEY));
}

static void hold_in_region(void *job)
{
	tide_blocking_begin();
	hold(job);
	tide_blocking_end();
}

TEST_WAITS_AND_FLUSH(beside_a_long_task_in_a_blocking_region)
{
	open_with_long_task(hold_in_region);
	check_requests_end(serve, task_for(&quick));
}

TEST_WAITS(beside_a_long_piece)
{
	struct halves halves = { nothing, NULL, hold, &held };
	struct call outsider;

	pool_open(8, 8, 1000);
	call_start(&outsider, call_split, &halves);
	latch_wait(&held.started, 1);
	check_requests_end(serve, task_for(&quick));
	release_all(&held);
	call_join(&outsider);
}

TEST(recursions_end_beside_a_long_task)
{
	open_with_long_task(hold);
	for (way = 0; way < WAYS; way++)
		CHECK_EQ(take_outcome(future_of(
				 BARE(.fn = check_fibonacci, .arg = &(unsigned int){ 10 }))),
			 TIDE_COMPLETED);
	CHECK_EQ(subtasks_made_up_for, 0);
}

static void serve_under_lock(void *subtask)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	CHECK_OK(pthread_mutex_lock(&mutex));
	serve(subtask);
	CHECK_OK(pthread_mutex_unlock(&mutex));
}

TEST_WAITS_AND_FLUSH(that_all_take_one_lock_on_two_workers)
{
	pool_open(2, 2, 1000);
	check_requests_end(serve_under_lock, task_for(&quick));
}

TEST_WAITS_AND_FLUSH(that_all_take_one_lock_on_eight_workers)
{
	pool_open(8, 8, 1000);
	check_requests_end(serve_under_lock, task_for(&quick));
}

#define WAITERS 4
#define CHILDREN 7

static struct job arrived, children;

static void serve_with_children(void *unused)
{
	struct tide_group *group = new_group();
	struct tide_future *futures[CHILDREN];

	(void)unused;
	hold(&arrived);
	for (int i = 0; i < CHILDREN; i++)
		futures[i] = future_of(HELD(&children, .group = group));
	if (way == BY_GROUPS)
		CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	for (int i = 0; i < CHILDREN; i++)
		CHECK_EQ(take_outcome(futures[i]), TIDE_COMPLETED);
	tide_group_release(group);
	run(&served);
}

/* If they slept, half the pool would have to carry the whole load, and might never catch up. */
TEST_WAITS(no_waiter_sleeps_while_its_children_are_queued_behind_a_burst)
{
	pool_open(2 * WAITERS, 2 * WAITERS, 1000);
	occupy(WAITERS);
	submit_many(serve_with_children, NULL, WAITERS);
	latch_wait(&arrived.started, WAITERS);
	submit_many(hold, &held, 60);
	release_all(&arrived);
	await_quiet();
	CHECK_EQ(runs(&children), WAITERS);
	CHECK_EQ(stats().blocked_workers, 0);
	CHECK_EQ(runs(&held), WAITERS);
	release_all(&children);
	latch_wait(&served.finished, WAITERS);
	CHECK_EQ(runs(&children), WAITERS * CHILDREN);
}
