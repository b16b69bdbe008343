// SPDX-License-Identifier: MIT
/* What follows from a task's end or its stop: notices, listeners, and a pool's release. */
#include <sched.h>

#include "faults.h"
#include "shorthand.h"

static struct job told, never;

static void ignore(void *arg)
{
	(void)arg;
}

static void spawn_and_release(void *job, struct tide_future *future, enum tide_outcome outcome)
{
	CHECK_EQ(outcome, TIDE_COMPLETED);
	CHECK_OK(tide_spawn_beside(future, &BARE(.fn = run, .arg = job), NULL));
	tide_future_release(future);
}

static struct tide_future *future_with_room(void)
{
	void *room = NULL;

	return future_of(BARE(.fn = ignore, .arg = &room, .arg_size = sizeof(room)));
}

TEST(a_notice_is_given_once_and_may_spawn_in_a_drain)
{
	static const struct tide_future_notice notice = { spawn_and_release, &told };
	struct tide_future *late;

	pool_open(1, 1, 2);
	CHECK_OK(tide_submit(pool, hold, &held));
	CHECK_OK(tide_future_notify(future_with_room(), &notice));
	late = future_with_room();
	CHECK_EQ(tide_future_notify(late, NULL), -EINVAL);
	CHECK_EQ(tide_last_error_code(), -EINVAL);
	tide_set_last_error("other words");
	CHECK_EQ(tide_last_error_code(), 0);
	tide_set_last_error_code(-EIO);
	CHECK_EQ(tide_last_error_code(), -EIO);
	shut_down(TIDE_DRAIN);
	finish_all();
	CHECK_EQ(tide_future_notify(late, &notice), -EALREADY);
	CHECK_EQ(runs(&told), 1);
	tide_future_release(late);
}

static struct tide_stop_listener outliving;

static void hold_with_listeners(void *job)
{
	struct tide_stop_listener removed, late;

	tide_stop_listen(&outliving, run, &told);
	tide_stop_listen(&removed, run, &never);
	tide_stop_unlisten(&removed);
	hold(job);
	tide_stop_listen(&late, run, &told);
	tide_stop_unlisten(&late);
}

TEST(each_listener_hears_of_a_stop_once)
{
	struct tide_future *future;

	pool_open(1, 1, 1);
	future = future_of(BARE(.fn = hold_with_listeners, .arg = &held));
	latch_wait(&held.started, 1);
	CHECK_EQ(tide_future_cancel(future), -EBUSY);
	shut_down(TIDE_ABANDON);
	CHECK_EQ(runs(&told), 1);
	finish_all();
	tide_stop_unlisten(&outliving);
	CHECK_EQ(runs(&told), 2);
	CHECK_EQ(runs(&never), 0);
	tide_future_release(future);
}

static void listen_and_release(void *own)
{
	tide_stop_listen(&outliving, run, &never);
	tide_pool_release(own);
}

TEST(a_future_and_a_listener_outlive_a_pool_that_its_task_releases)
{
	int64_t before = holdings().blocks;
	struct tide_future *future;
	struct tide_pool *own;

	CHECK_OK(tide_pool_create(&own, NULL));
	CHECK_OK(tide_submit_task(own, &BARE(.fn = listen_and_release, .arg = own), &future));
	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
	CHECK_EQ(tide_spawn_beside(future, &BARE(.fn = run, .arg = &never), NULL), -ESHUTDOWN);
	tide_future_release(future);
	tide_stop_unlisten(&outliving);
	while (holdings().blocks != before)
		sched_yield();
	CHECK_EQ(runs(&never), 0);
}
