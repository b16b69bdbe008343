/* SPDX-License-Identifier: MIT */
/* What tide_pool_dump() says. The program exports its functions, so that dladdr() knows them. */
#include <fcntl.h>
#include <stdio.h>

#include "text.h"

static void spawn_task(struct tide_task task)
{
	CHECK_OK(tide_spawn(pool, &task, NULL));
}

TEST(it_has_the_settings_and_each_workers_task_with_timing_off)
{
	static struct job plain;

	config.name = "a\n\"b\"";
	config.queue_timeout = TIDE_SEC(3600) + TIDE_MS(5);
	pool_open(3, 3, 7);
	CHECK_OK(tide_pool_prestart(pool));
	SUBMIT(HELD(&held, .label = "reindex"));
	CHECK_OK(tide_submit(pool, hold, &plain));
	await_quiet();
	take_dump();
	CHECK_DUMP_HAS("pool \"a\\x0a\\x22b\\x22\" at %p: running\n", (void *)pool);
	CHECK_DUMP_HAS("core_threads 3, max_threads 3");
	CHECK_DUMP_HAS("queue_capacity 7,");
	CHECK_DUMP_HAS("queue_timeout 3600.005000 s");
	CHECK_DUMP_HAS("tid %d: runs \"reindex\" hold\n", held.ran_on);
	CHECK_DUMP_HAS("tid %d: runs hold\n", plain.ran_on);
	CHECK_DUMP_HAS(": idle\n");
	release_all(&plain);
	finish_all();
	await_quiet();
	CHECK(!strstr(take_dump(), "runs"));
}

static struct tide_future *awaited;

static void spawn_and_wait(void *job)
{
	CHECK_OK(tide_spawn(pool, &HELD(job, .label = "inner"), &awaited));
	CHECK_EQ(take_outcome(awaited), TIDE_COMPLETED);
	hold(&held);
}

TEST(a_task_inside_a_wait_is_shown_and_then_its_waiter_again)
{
	static struct job inner;

	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = spawn_and_wait, .arg = &inner, .label = "outer"));
	latch_wait(&inner.started, 1);
	take_dump();
	CHECK_DUMP_HAS("runs \"inner\" hold\n");
	release_all(&inner);
	latch_wait(&held.started, 1);
	take_dump();
	/* A static function has no name, but addr2line takes this. */
	CHECK_DUMP_HAS("runs \"outer\" 0x");
	CHECK_DUMP_HAS("+0x");
}

static void wait_for_future(void *future)
{
	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
}

static void wait_for_group(void *group)
{
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

static void flush_item(void *work)
{
	CHECK_OK(tide_work_flush(work, TIDE_FOREVER));
}

static void take_in_a_region(void *queue)
{
	void *item;

	tide_blocking_begin();
	CHECK_EQ(tide_queue_take(queue, &item, TIDE_FOREVER), -ESHUTDOWN);
	hold(&held);
}

TEST(it_says_what_each_worker_waits_for)
{
	struct tide_group *group = entered_group();
	struct tide_future *future;
	struct tide_queue *queue;
	struct tide_work *work;

	pool_open(6, 6, 0);
	CHECK_OK(tide_queue_create(&queue, 1));
	future = future_of(HELD(&held, .label = "slow"));
	work = work_from(BARE(.fn = hold, .arg = &held, .label = "item"));
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 2);
	CHECK_OK(tide_submit(pool, wait_for_future, future));
	CHECK_OK(tide_submit(pool, wait_for_group, group));
	CHECK_OK(tide_submit(pool, flush_item, work));
	CHECK_OK(tide_submit(pool, take_in_a_region, queue));
	AWAIT(stats().blocked_workers == 4);
	await_quiet();
	take_dump();
	CHECK_DUMP_HAS("runs \"item\" hold\n");
	CHECK_DUMP_HAS("waits for the future %p of \"slow\" hold\n", (void *)future);
	CHECK_DUMP_HAS("waits for the group %p\n", (void *)group);
	CHECK_DUMP_HAS("waits for the work item %p of \"item\" hold\n", (void *)work);
	CHECK_DUMP_HAS("waits for an item of the queue %p\n", (void *)queue);
	tide_queue_close(queue);
	latch_wait(&held.started, 3);
	take_dump();
	CHECK_DUMP_HAS("is inside tide_blocking_begin()\n");

	CHECK_OK(tide_group_leave(group));
	finish_all();
	CHECK(!strstr(take_dump(), "waits"));
	tide_future_release(future);
	tide_group_release(group);
	tide_work_release(work);
	tide_queue_destroy(queue);
}

static void spawn_and_hold(void *unused)
{
	(void)unused;
	spawn_task(TASK(&quick, .label = "child"));
	hold(&held);
}

TEST(it_lists_what_has_not_started_by_reason_and_label)
{
	static char twin[] = "mail";
	struct tide_group *group = entered_group();
	struct tide_work *pending, *timed;

	pool_open(1, 1, 64);
	SUBMIT(BARE(.fn = spawn_and_hold, .key = 5));
	latch_wait(&held.started, 1);
	submit_many(run, &quick, 5);
	withdraw(future_of(TASK(&quick, .label = "gone")));
	SUBMIT(TASK(&quick, .label = "mail"));
	SUBMIT(TASK(&quick, .label = twin, .priority = LOW));
	SUBMIT(TASK(&quick, .label = "mail", .tenant = 42));
	spawn_task(TASK(&quick, .label = "child"));
	spawn_task(TASK(&quick, .label = "child", .tenant = 43));
	SUBMIT(TASK(&quick, .label = "later", .delay = AGES));
	SUBMIT(TASK(&quick, .label = "merge", .after = group));
	SUBMIT(TASK(&quick, .label = "reply", .key = 5));
	pending = work_from(BARE(.fn = run, .arg = &quick, .label = "save"));
	timed = work_from(BARE(.fn = run, .arg = &quick, .label = "beat"));
	CHECK_OK(tide_work_queue(pending));
	CHECK_OK(tide_work_schedule(timed, AGES, 0));

	CHECK(!strstr(take_dump(), "gone"));
	CHECK_DUMP_HAS("5 submitted and ready: no label\n    run, arg %p\n", (void *)&quick);
	CHECK_DUMP_HAS("3 submitted and ready: \"mail\"\n");
	CHECK_DUMP_HAS(", low priority\n");
	CHECK_DUMP_HAS(", tenant 42\n");
	CHECK_DUMP_HAS("3 spawned and ready: \"child\"\n");
	CHECK_DUMP_HAS("1 pending as a work item: \"save\"\n");
	CHECK_DUMP_HAS("1 scheduled as a work item: \"beat\"\n");
	CHECK_DUMP_HAS("1 parked by a delay: \"later\"\n    run, arg %p, due in 3", (void *)&quick);
	CHECK_DUMP_HAS("is empty: \"merge\"\n    run, arg %p, group %p\n", (void *)&quick,
		       (void *)group);
	CHECK_DUMP_HAS("1 parked behind a key: \"reply\"\n    run, arg %p, key 5\n",
		       (void *)&quick);
	leave_and_release(group);
	tide_work_release(pending);
	tide_work_release(timed);
}

static size_t next_number;

static void check_number(void *number)
{
	CHECK_EQ((uintptr_t)number, next_number++);
}

TEST(it_is_bounded_and_leaves_a_long_queue_as_it_was)
{
	static char labels[100][200];
	const size_t count = 20000;

	open_with_busy_worker(TIDE_UNBOUNDED);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		snprintf(labels[i], sizeof(labels[i]), "%-190zu", i);
		SUBMIT(TASK(&quick, .label = labels[i], .priority = LOW));
	}
	for (size_t i = 0; i < count; i++)
		CHECK_OK(tide_submit(pool, check_number, (void *)i));
	CHECK_LE(strlen(take_dump()), 16 * KIB);
	CHECK_DUMP_HAS("4096 submitted and ready: no label\n");
	CHECK_DUMP_HAS("53 with other labels\n");
	CHECK_DUMP_HAS("there are more");
	finish_all();
	CHECK_EQ(next_number, count);
}

TEST(it_lists_more_workers_than_it_copies_at_once)
{
	unsigned int listed = 0;

	config.stack_size = 64 * KIB;
	pool_open(40, 40, 0);
	occupy(40);
	for (const char *next = take_dump(); (next = strstr(next, "runs hold\n")); next++)
		listed++;
	CHECK_EQ(listed, 40);
}

TEST(a_failed_write_is_returned)
{
	int read_only = open("/dev/null", O_RDONLY);

	pool_open(1, 1, 0);
	CHECK_EQ(tide_pool_dump(pool, read_only), -EBADF);
	CHECK_INVALID(tide_pool_dump(NULL, read_only), "pool");
	close(read_only);
}

TEST(a_lack_of_threads_is_shown_until_a_change_needs_no_more)
{
	pool_open(2, 2, 10);
	fault_arm(&thread_fault, 1);
	submit_many(hold, &held, 2);
	/* Until it runs its task, the worker may be trying for a second thread itself. */
	latch_wait(&held.started, 1);
	CHECK_OK(tide_pool_resize(pool, 2, 2, 11));
	take_dump();
	CHECK_DUMP_HAS(": running, cannot create a thread\n");
	CHECK_OK(tide_pool_resize(pool, 1, 1, 11));
	take_dump();
	CHECK_DUMP_HAS(": running\n");
}
