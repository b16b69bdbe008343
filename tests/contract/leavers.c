/* SPDX-License-Identifier: MIT */
/* No more than max_threads workers are between their start and stop hooks. */
#include "fixture.h"

static struct job stops;
static atomic_uint connections, most_connections;

static int connect_worker(void *context, void **worker_data)
{
	unsigned int open = ++connections, most = most_connections;

	(void)context;
	(void)worker_data;
	while (open > most && !atomic_compare_exchange_weak(&most_connections, &most, open))
		;
	return 0;
}

static void disconnect_when_told(void *context, void *worker_data)
{
	(void)context;
	(void)worker_data;
	hold(&stops);
	connections--;
}

static void open_with_hooks(unsigned int max_threads)
{
	config.growth = TIDE_THREADS_FIRST;
	config.keep_alive = 0;
	config.on_thread_start = connect_worker;
	if (!config.on_thread_stop)
		config.on_thread_stop = disconnect_when_told;
	pool_open(0, max_threads, 10);
}

/* Two workers are stuck in their stop hooks, and two tasks wait for their successors. */
static void open_with_two_leavers(void)
{
	open_with_hooks(2);
	occupy(2);
	release(&held, 2);
	latch_wait(&stops.started, 2);
	submit_many(hold, &held, 2);
	await_quiet();
	CHECK_EQ(runs(&held), 2);
	CHECK_EQ(stats().threads, 2);
}

TEST(a_new_worker_starts_as_each_stop_hook_returns)
{
	open_with_two_leavers();
	for (unsigned int returned = 1; returned <= 2; returned++) {
		release(&stops, 1);
		await_quiet();
		CHECK_EQ(runs(&held), 2 + returned);
	}
	CHECK_EQ(most_connections, 2);
	release_all(&stops);
}

TEST(a_higher_maximum_lets_them_start_at_once)
{
	open_with_two_leavers();
	CHECK_OK(tide_pool_resize(pool, 0, 3, 10));
	await_quiet();
	CHECK_EQ(runs(&held), 3);
	release_all(&stops);
}

TEST(a_lower_maximum_retires_one_that_has_yet_to_start)
{
	open_with_two_leavers();
	CHECK_OK(tide_pool_resize(pool, 0, 1, 10));
	await_quiet();
	CHECK_EQ(stats().threads, 1);
	release(&stops, 1);
	await_quiet();
	CHECK_EQ(runs(&held), 2);
	release_all(&stops);
	latch_wait(&held.started, 3);
	CHECK_EQ(connections, 1);
}

TEST(abandoning_retires_them_with_no_hook)
{
	open_with_two_leavers();
	CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
	AWAIT(stats().threads == 0);
	release_all(&stops);
	pool_close();
	CHECK_EQ(runs(&stops), 2);
}

static void exit_thread(void *unused)
{
	pthread_exit(unused);
}

TEST(the_replacement_for_a_worker_that_exits_waits_too)
{
	open_with_hooks(1);
	CHECK_OK(tide_submit(pool, exit_thread, NULL));
	latch_wait(&stops.started, 1);
	CHECK_OK(submit_run(&quick));
	await_quiet();
	CHECK_EQ(runs(&quick), 0);
	release_all(&stops);
	latch_wait(&quick.finished, 1);
	CHECK_EQ(most_connections, 1);
}

static void submit_while_stopping(void *context, void *worker_data)
{
	(void)context;
	(void)worker_data;
	if (runs(&quick) < 20)
		CHECK_OK(submit_run(&quick));
	connections--;
}

TEST(the_stop_hook_of_the_only_worker_may_submit)
{
	config.on_thread_stop = submit_while_stopping;
	open_with_hooks(1);
	CHECK_OK(submit_run(&quick));
	latch_wait(&quick.finished, 20);
	CHECK_EQ(most_connections, 1);
}

static void disconnect_slowly(void *context, void *worker_data)
{
	(void)context;
	(void)worker_data;
	sleep_for(BRIEF / 2);
	connections--;
}

TEST(bursts_never_have_more)
{
	config.on_thread_stop = disconnect_slowly;
	open_with_hooks(2);
	for (unsigned int burst = 1; burst <= 40; burst++) {
		submit_many(run, &quick, 4);
		latch_wait(&quick.finished, 4 * burst);
		AWAIT(stats().threads == 0);
	}
	CHECK_LE(most_connections, 2);
}
