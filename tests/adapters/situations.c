/* SPDX-License-Identifier: MIT */
/* Wherever it is called from, a library gives on a pool what it gives on its own threads. */
#include <stdlib.h>

#include "fixture.h"
#include "library.h"

static uint64_t expected;

uint64_t hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = size;

	for (size_t i = 0; i < size; i++)
		hash = hash * 1099511628211U + ((const unsigned char *)bytes)[i];
	return hash;
}

static void compare(void *on)
{
	if (library_waits_itself)
		tide_blocking_begin();
	CHECK_EQ(library_compute(on), expected);
	tide_blocking_end();
}

static void prepare(unsigned int core_threads, unsigned int max_threads)
{
	expected = library_compute(NULL);
	CHECK(expected);
	pool_open(core_threads, max_threads, 2);
}

TEST(from_outside)
{
	prepare(4, 4);
	compare(pool);
	CHECK_GE(stats().threads_started, 1);
}

TEST(from_inside_a_task)
{
	prepare(4, 4);
	run_in_pool(compare, pool);
}

TEST(on_one_thread)
{
	prepare(1, 1);
	compare(pool);
	pool_wait_idle();
	if (!library_waits_itself)
		run_in_pool(compare, pool);
}

TEST(from_inside_the_only_worker_of_the_default_pool)
{
	expected = library_compute(NULL);
	CHECK_OK(setenv("TIDEPOOL_THREADS", "1", 1));
	CHECK_OK(tide_submit(tide_default_pool(), compare, tide_default_pool()));
	CHECK_OK(tide_pool_wait_idle(tide_default_pool(), TIDE_FOREVER));
}

TEST(in_a_full_pool)
{
	struct tide_task delayed = task_for(&quick);

	delayed.delay = TIDE_SEC(3600);
	prepare(2, 2);
	occupy(library_waits_itself ? 1 : 2);
	while (!tide_submit_task(pool, &delayed, NULL))
		;
	CHECK_EQ(stats().rejected, 1);
	compare(pool);
}

static atomic_bool is_over;

static int keep_resizing(void *unused)
{
	(void)unused;
	for (unsigned int turn = 0; !is_over; turn++) {
		CHECK_OK(tide_pool_resize(pool, 1 + turn % 8, 1 + turn % 8, 2));
		sleep_for(TIDE_MS(1) / 4);
	}
	return 0;
}

TEST(while_the_pool_is_resized)
{
	struct call resizer;

	prepare(2, 2);
	call_start(&resizer, keep_resizing, NULL);
	for (int round = 0; round < 3; round++)
		compare(pool);
	is_over = true;
	CHECK_OK(call_join(&resizer));
}
