/* SPDX-License-Identifier: MIT */
/* The blocking queue on its own. */
#include "fixture.h"

static struct tide_queue *queue;

static void queue_destroy(void)
{
	tide_queue_destroy(queue);
}

static int put_now(uintptr_t number)
{
	return tide_queue_put(queue, (void *)number, TIDE_NOWAIT);
}

/* It holds the numbers from 0 to @length - 1. */
static void queue_open(size_t capacity, size_t length)
{
	CHECK_OK(tide_queue_create(&queue, capacity));
	test_set_fixture(queue_destroy, NULL);
	for (uintptr_t number = 0; number < length; number++)
		CHECK_OK(put_now(number));
}

/* Returns the number taken, or the error. */
static int take_within(int64_t timeout)
{
	void *item = &queue;
	int error = tide_queue_take(queue, &item, timeout);

	return error ? error : (int)(uintptr_t)item;
}

static int take(void *unused)
{
	(void)unused;
	return take_within(TIDE_FOREVER);
}

static int put(void *item)
{
	return tide_queue_put(queue, item, TIDE_FOREVER);
}

TEST(it_holds_exactly_its_capacity_in_order_null_too)
{
	static const size_t capacities[] = { 1, 2, 3, 6, 1023, 1024, 70001 };

	for (size_t i = 0; i < ARRAY_SIZE(capacities); i++) {
		tide_queue_destroy(queue);
		queue_open(capacities[i], capacities[i]);
		CHECK_EQ(put_now(0), -EAGAIN);
		CHECK_EQ(tide_queue_length(queue), capacities[i]);
		CHECK_EQ(tide_queue_capacity(queue), capacities[i]);
		for (size_t number = 0; number < capacities[i]; number++)
			CHECK_EQ(take_within(0), number);
		CHECK_EQ(take_within(TIDE_NOWAIT), -EAGAIN);
		CHECK_EQ(tide_queue_length(queue), 0);
	}
}

TEST(a_take_makes_room_for_a_put_that_does_not_wait)
{
	queue_open(2, 2);
	for (int number = 0; number < 5; number++) {
		CHECK_EQ(take_within(TIDE_NOWAIT), number);
		CHECK_OK(put_now(number + 2));
		CHECK_EQ(put_now(0), -EAGAIN);
	}
}

TEST(waits_time_out_and_never_early)
{
	queue_open(1, 0);
	CHECK_TIMES_OUT(take_within(BRIEF), BRIEF);
	CHECK_OK(put_now(UINTPTR_MAX));
	CHECK_TIMES_OUT(tide_queue_put(queue, NULL, BRIEF), BRIEF);
	CHECK_EQ(tide_queue_length(queue), 1);
}

TEST(each_put_releases_one_taker)
{
	struct call takers[4];

	queue_open(4, 0);
	calls_start(takers, 4, take, NULL);
	await_quiet();
	CHECK_OK(put_now(7));
	await_quiet();
	CHECK_EQ(calls_returned(takers, 4), 1);
	for (int i = 0; i < 3; i++)
		CHECK_OK(put_now(7));
	calls_join(takers, 4, 7);
}

TEST(a_take_or_growth_releases_every_putter_that_fits)
{
	struct call putters[6];

	queue_open(1, 1);
	calls_start(putters, 6, put, NULL);
	await_quiet();
	CHECK_EQ(take(NULL), 0);
	await_quiet();
	CHECK_EQ(calls_returned(putters, 6), 1);
	CHECK_OK(tide_queue_resize(queue, 4));
	await_quiet();
	CHECK_EQ(calls_returned(putters, 6), 4);
	CHECK_OK(tide_queue_resize(queue, TIDE_UNBOUNDED));
	calls_join(putters, 6, 0);
	CHECK_EQ(tide_queue_length(queue), 6);
	CHECK_EQ(tide_queue_capacity(queue), TIDE_UNBOUNDED);
}

TEST(shrinking_keeps_every_item_and_blocks_puts_until_under)
{
	struct call putter;

	queue_open(10, 10);
	CHECK_OK(tide_queue_resize(queue, 3));
	call_start_blocked(&putter, put, (void *)10);
	for (int number = 0; number < 8; number++) {
		await_quiet();
		CHECK_EQ(tide_queue_length(queue), 10 - number);
		CHECK_EQ(take(NULL), number);
	}
	CHECK_OK(call_join(&putter));
	for (int number = 8; number <= 10; number++)
		CHECK_EQ(take(NULL), number);
}

TEST(close_fails_puts_at_once_and_takes_after_the_last_item)
{
	struct call putters[3];

	queue_open(2, 2);
	calls_start(putters, 3, put, NULL);
	await_quiet();
	tide_queue_close(queue);
	tide_queue_close(queue);
	calls_join(putters, 3, -ESHUTDOWN);
	CHECK_EQ(take(NULL), 0);
	CHECK_EQ(put_now(0), -ESHUTDOWN);
	CHECK_EQ(take(NULL), 1);
	CHECK_EQ(take(NULL), -ESHUTDOWN);
	CHECK_EQ(take_within(TIDE_NOWAIT), -ESHUTDOWN);
}

TEST(close_wakes_every_taker)
{
	struct call takers[4];

	queue_open(1, 0);
	calls_start(takers, 4, take, NULL);
	await_quiet();
	tide_queue_close(queue);
	calls_join(takers, 4, -ESHUTDOWN);
}

static void check_destroy_waits_out(int (*blocked_call)(void *), size_t length)
{
	struct call calls[4];

	queue_open(1, length);
	calls_start(calls, 4, blocked_call, NULL);
	await_quiet();
	queue_destroy();
	calls_join(calls, 4, -ESHUTDOWN);
	queue = NULL;
}

TEST(destroy_wakes_and_waits_out_blocked_calls)
{
	check_destroy_waits_out(take, 0);
	check_destroy_waits_out(put, 1);
}

TEST(bad_arguments_are_refused)
{
	void *item;

	CHECK_EQ(tide_queue_create(NULL, 1), -EINVAL);
	CHECK_EQ(tide_queue_create(&queue, 0), -EINVAL);
	queue_open(5, 1);
	CHECK_EQ(tide_queue_resize(queue, 0), -EINVAL);
	CHECK_EQ(tide_queue_resize(NULL, 1), -EINVAL);
	CHECK_EQ(tide_queue_put(NULL, NULL, 0), -EINVAL);
	CHECK_EQ(tide_queue_take(NULL, &item, 0), -EINVAL);
	CHECK_EQ(tide_queue_take(queue, NULL, 0), -EINVAL);
	CHECK_EQ(tide_queue_length(NULL) + tide_queue_capacity(NULL), 0);
	tide_queue_close(NULL);
	CHECK_EQ(tide_queue_capacity(queue), 5);
	CHECK_EQ(tide_queue_length(queue), 1);
}

TEST(lack_of_memory_loses_nothing)
{
	size_t length = 0;
	int error;

	fault_arm(&memory_fault, 0);
	CHECK_EQ(tide_queue_create(&queue, 1), -ENOMEM);
	fault_disarm(&memory_fault);
	queue_open(10000000, 0);
	fault_arm(&memory_fault, 2);
	while (!(error = put_now(length)))
		length++;
	CHECK_EQ(error, -ENOMEM);
	CHECK_EQ(tide_queue_length(queue), length);
	for (size_t number = 0; number < length; number++)
		CHECK_EQ(take(NULL), number);
}

static void check_calls_are_refused(void)
{
	CHECK_EQ(put_now(0), -ECHILD);
	CHECK_EQ(take(NULL), -ECHILD);
	CHECK_EQ(tide_queue_resize(queue, 1), -ECHILD);
}

TEST(a_forked_child_is_refused)
{
	queue_open(2, 1);
	await_quiet();
	run_in_child(check_calls_are_refused);
	CHECK_EQ(take(NULL), 0);
}
