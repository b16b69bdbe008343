/* SPDX-License-Identifier: MIT */
/* Done callbacks that are called by a thread of the program's own. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include "shorthand.h"

static struct tide_inbox *inbox;

static void open_with_inbox(unsigned int threads, size_t capacity)
{
	inbox = new_inbox();
	pool_open(threads, threads, capacity);
}

static int dispatch(size_t max)
{
	return tide_inbox_dispatch(inbox, max);
}

static bool is_readable_within(int milliseconds)
{
	struct pollfd descriptor = { .fd = tide_inbox_fd(inbox), .events = POLLIN };

	return poll(&descriptor, 1, milliseconds) == 1 && descriptor.revents == POLLIN;
}

/* Dispatch what is left, which must be @count callbacks, and destroy the inbox. */
static void close_inbox(int count)
{
	CHECK_EQ(is_readable_within(0), count > 0);
	CHECK_EQ(dispatch(SIZE_MAX), count);
	CHECK(!is_readable_within(0));
	CHECK_OK(tide_inbox_destroy(inbox));
}

static void make_pending(unsigned int count)
{
	while (count--)
		SUBMIT(TASK(&quick, .inbox = inbox));
	pool_wait_idle();
}

TEST(done_is_called_only_inside_a_dispatch)
{
	open_with_inbox(1, 0);
	CHECK(!is_readable_within(0));
	CHECK_EQ(dispatch(1), 0);
	make_pending(1);
	CHECK(runs(&quick) == 1 && reports(&quick) == 0);
	close_inbox(1);
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 1);
	CHECK_EQ(quick.reported_on, gettid());
}

static enum tide_outcome heard[OUTCOMES];
static int calls;

static void note_outcome(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	heard[calls++] = outcome;
}

TEST(every_outcome_arrives_once_in_the_order_of_the_ends)
{
	static const enum tide_outcome order[] = { TIDE_DISCARDED, TIDE_CANCELLED, TIDE_EXPIRED,
						   TIDE_COMPLETED, TIDE_ABANDONED };
	struct tide_future *completed, *cancelled;
	struct tide_task task, expiring;

	config.overflow = TIDE_DISCARD;
	open_with_inbox(1, 4);
	occupy(1);
	expiring = task = BARE(.fn = run, .arg = &quick, .done = note_outcome, .inbox = inbox);
	expiring.queue_timeout = 1;
	SUBMIT(BARE(.fn = run, .arg = &quick, .done = note_outcome, .inbox = inbox, .delay = AGES));
	SUBMIT(expiring);
	completed = future_of(task);
	cancelled = future_of(task);
	SUBMIT(task);
	withdraw(cancelled);
	sleep_for(BRIEF);
	release_all(&held);
	CHECK_EQ(take_outcome(completed), TIDE_COMPLETED);
	pool_close();
	CHECK_EQ(calls + reports(&quick), 0);
	close_inbox(OUTCOMES);
	CHECK(memcmp(heard, order, sizeof(order)) == 0);
}

TEST(a_task_that_the_caller_runs_reports_through_it_too)
{
	config.overflow = TIDE_CALLER_RUNS;
	open_with_inbox(1, 0);
	occupy(1);
	SUBMIT(TASK(&quick, .inbox = inbox));
	CHECK(runs(&quick) == 1 && reports(&quick) == 0);
	close_inbox(1);
}

TEST(the_call_is_pending_before_the_future_group_or_pool_is_ready)
{
	struct tide_group *group = new_group();

	open_with_inbox(1, 0);
	for (int round = 0; round < ROUNDS(3000); round++) {
		struct tide_future *future =
			future_of(TASK(&quick, .inbox = inbox, .group = group));

		if (round % 3 == 0)
			CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
		else if (round % 3 == 1)
			CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
		else
			pool_wait_idle();
		CHECK(is_readable_within(0));
		CHECK_EQ(dispatch(2), 1);
		CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	}
	close_inbox(0);
	tide_group_release(group);
}

TEST(neither_a_key_nor_a_later_stage_waits_for_the_call)
{
	struct tide_group *group = new_group();

	open_with_inbox(1, 2);
	SUBMIT(HELD(&held, .inbox = inbox, .key = 1, .group = group));
	SUBMIT(TASK(&quick, .key = 1));
	SUBMIT(TASK(&quick, .after = group));
	finish_all();
	CHECK_EQ(runs(&quick), 2);
	close_inbox(1);
	tide_group_release(group);
}

TEST(a_dispatch_makes_at_most_max_calls_and_the_rest_stay_readable)
{
	open_with_inbox(1, 5);
	make_pending(5);
	for (unsigned int called = 2; called <= 4; called += 2) {
		CHECK(is_readable_within(0));
		CHECK_EQ(dispatch(2), 2);
		CHECK_EQ(reports(&quick), called);
	}
	CHECK(is_readable_within(0));
	CHECK_EQ(dispatch(1), 1);
	close_inbox(0);
}

static int watch_edges(void)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0);

	CHECK_OK(epoll_ctl(epoll, EPOLL_CTL_ADD, tide_inbox_fd(inbox), &event));
	return epoll;
}

static bool has_edge_within(int epoll, int milliseconds)
{
	struct epoll_event event;

	return epoll_wait(epoll, &event, 1, milliseconds) == 1;
}

TEST(a_dispatch_that_leaves_some_makes_a_new_edge)
{
	int epoll;

	open_with_inbox(1, 3);
	epoll = watch_edges();
	make_pending(3);
	for (int i = 0; i < 3; i++) {
		CHECK(has_edge_within(epoll, 0));
		CHECK(!has_edge_within(epoll, 0));
		CHECK_EQ(dispatch(1), 1);
	}
	CHECK(!has_edge_within(epoll, 0));
	close(epoll);
	close_inbox(0);
}

static int submit_a_stream(void *unused)
{
	(void)unused;
	for (int i = 0; i < ROUNDS(10000); i++)
		SUBMIT(TASK(&quick, .inbox = inbox, .submit_timeout = TIDE_FOREVER));
	return 0;
}

static void run_event_loop(bool edge_triggered)
{
	struct call submitters[2];
	int epoll;

	open_with_inbox(3, 16);
	epoll = watch_edges();
	calls_start(submitters, 2, submit_a_stream, NULL);
	while (reports(&quick) < 2 * ROUNDS(10000))
		if (edge_triggered ? has_edge_within(epoll, -1) : is_readable_within(-1))
			CHECK_GE(dispatch(7), 0);
	calls_join(submitters, 2, 0);
	pool_wait_idle();
	close(epoll);
	close_inbox(0);
}

TEST(a_level_triggered_loop_misses_nothing)
{
	run_event_loop(false);
}

TEST(an_edge_triggered_loop_misses_nothing)
{
	run_event_loop(true);
}

static void make_another_pending(void *job, enum tide_outcome outcome)
{
	report(job, outcome);
	CHECK_EQ(dispatch(1), -EBUSY);
	CHECK_EQ(tide_inbox_destroy(inbox), -EBUSY);
	make_pending(1);
}

TEST(a_callback_may_wait_for_the_pool_and_what_it_causes_is_left_for_the_next)
{
	open_with_inbox(1, 0);
	SUBMIT(BARE(.fn = run, .arg = &held, .done = make_another_pending, .inbox = inbox));
	pool_wait_idle();
	CHECK_EQ(dispatch(SIZE_MAX), 1);
	CHECK_EQ(reports(&quick), 0);
	close_inbox(1);
}

static int dispatch_one(void *unused)
{
	(void)unused;
	return dispatch(1);
}

TEST(one_thread_dispatches_at_a_time_and_the_pool_does_not_wait_for_it)
{
	static struct job slow;
	struct call dispatcher;

	open_with_inbox(1, 1);
	SUBMIT(BARE(.fn = run, .arg = &slow, .done = hold_as_done, .inbox = inbox));
	pool_wait_idle();
	call_start_blocked(&dispatcher, dispatch_one, NULL);
	CHECK_EQ(tide_inbox_destroy(inbox), -EBUSY);
	make_pending(1);
	CHECK_EQ(dispatch(1), -EBUSY);
	pool_close();
	release_all(&slow);
	CHECK_EQ(call_join(&dispatcher), 1);
	close_inbox(1);
}

TEST(it_cannot_overflow_and_holds_no_place)
{
	open_with_inbox(1, 64);
	for (int i = 0; i < 8; i++)
		submit_a_stream(NULL);
	pool_wait_idle();
	CHECK_LOAD(0, 0, 0);
	close_inbox(8 * ROUNDS(10000));
}

TEST(an_end_needs_no_memory)
{
	open_with_inbox(1, 1000);
	occupy(1);
	for (int i = 0; i < 1000; i++)
		SUBMIT(TASK(&quick, .inbox = inbox));
	fault_arm(&memory_fault, 0);
	finish_all();
	close_inbox(1000);
}

TEST(it_serves_several_pools_and_outlives_them)
{
	struct holdings before = holdings();

	inbox = new_inbox();
	for (int i = 0; i < 3; i++) {
		pool_open(1, 1, 1);
		make_pending(2);
		pool_close();
	}
	close_inbox(6);
	CHECK_EQ(quick.reported[TIDE_COMPLETED], 6);
	check_nothing_leaked(before);
}

TEST(destroy_is_refused_while_a_task_or_a_call_is_outstanding)
{
	struct tide_future *parked;
	int fd;

	open_with_inbox(1, 0);
	fd = tide_inbox_fd(inbox);
	CHECK(fcntl(fd, F_GETFD) == FD_CLOEXEC);
	parked = future_of(TASK(&quick, .inbox = inbox, .delay = AGES));
	CHECK_EQ(tide_inbox_destroy(inbox), -EBUSY);
	withdraw(parked);
	CHECK_EQ(tide_inbox_destroy(inbox), -EBUSY);
	CHECK_EQ(dispatch(1), 1);
	SUBMIT(HELD(&held, .inbox = inbox));
	latch_wait(&held.started, 1);
	CHECK_EQ(tide_inbox_destroy(inbox), -EBUSY);
	finish_all();
	close_inbox(1);
	CHECK(fcntl(fd, F_GETFD) == -1 && errno == EBADF);
}

TEST(it_can_be_destroyed_as_soon_as_the_last_call_has_returned)
{
	pool_open(1, 1, 1);
	for (int round = 0; round < ROUNDS(2000); round++) {
		inbox = new_inbox();
		SUBMIT(TASK(&quick, .inbox = inbox));
		while (!dispatch(1))
			is_readable_within(-1);
		CHECK_OK(tide_inbox_destroy(inbox));
	}
}

static int take_over(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->inbox == inbox);
	return 0;
}

TEST(a_task_that_was_not_accepted_is_not_outstanding)
{
	config.on_overflow = take_over;
	open_with_inbox(1, 0);
	occupy(1);
	CHECK_EQ(try_submit(TASK(&quick, .inbox = inbox)), -EAGAIN);
	CHECK_EQ(tide_submit_all(pool, &TASK(&quick, .inbox = inbox), 1), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_CUSTOM);
	SUBMIT(TASK(&quick, .inbox = inbox));
	shut_down(TIDE_DRAIN);
	CHECK_EQ(try_submit(TASK(&quick, .inbox = inbox)), -ESHUTDOWN);
	close_inbox(0);
}

TEST(create_keeps_nothing_without_memory_or_a_descriptor)
{
	struct holdings before = holdings();
	struct rlimit limit;
	int error;

	inbox = (struct tide_inbox *)&config;
	fault_arm(&memory_fault, 0);
	CHECK_EQ(tide_inbox_create(&inbox), -ENOMEM);
	fault_disarm(&memory_fault);
	CHECK(inbox == NULL);
	CHECK_OK(getrlimit(RLIMIT_NOFILE, &limit));
	CHECK_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	error = tide_inbox_create(&inbox);
	CHECK_OK(setrlimit(RLIMIT_NOFILE, &limit));
	CHECK_EQ(error, -EMFILE);
	check_nothing_leaked(before);
}

TEST(bad_arguments_are_refused)
{
	open_with_inbox(1, 0);
	CHECK_INVALID(try_submit(BARE(.fn = run, .arg = &quick, .inbox = inbox)), "inbox");
	CHECK_INVALID(dispatch(0), "max");
	CHECK_EQ(tide_inbox_create(NULL), -EINVAL);
	CHECK_EQ(tide_inbox_fd(NULL), -EINVAL);
	CHECK_EQ(tide_inbox_dispatch(NULL, 1), -EINVAL);
	CHECK_OK(tide_inbox_destroy(NULL));
	close_inbox(0);
}

static void check_only_the_old_inbox_is_refused(void)
{
	pool_open(1, 1, 0);
	CHECK_EQ(tide_submit_task(pool, &TASK(&quick, .inbox = inbox), NULL), -ECHILD);
	pool_close();
	CHECK_EQ(tide_inbox_fd(inbox), -ECHILD);
	CHECK_EQ(dispatch(1), -ECHILD);
	CHECK_EQ(tide_inbox_destroy(inbox), -ECHILD);
	CHECK_OK(tide_inbox_destroy(new_inbox()));
}

TEST(a_forked_child_is_refused_and_takes_nothing_from_the_parent)
{
	open_with_inbox(1, 0);
	make_pending(1);
	await_quiet();
	run_in_child(check_only_the_old_inbox_is_refused);
	close_inbox(1);
}

TEST(a_forked_child_is_refused_even_if_there_never_was_a_pool)
{
	inbox = new_inbox();
	await_quiet();
	run_in_child(check_only_the_old_inbox_is_refused);
	close_inbox(0);
}
