/* SPDX-License-Identifier: MIT */
/* Putters, takers and resizes on one blocking queue, which may be closed in their midst. */
#include <string.h>

#include "torture.h"

#define SIDE_MAX 5
#define ITEMS 500

enum {
	FULL,
	EMPTY,
	TIMED_OUT,
	CLOSED_EARLY,
	PATHS
};

static struct path paths[PATHS + 1] = {
	[FULL] = { .name = "puts found no room" },
	[EMPTY] = { .name = "takes found no item" },
	[TIMED_OUT] = { .name = "waits ran out" },
	[CLOSED_EARLY] = { .name = "putters met the close" },
};

/* Not atomic: the queue alone orders a putter's write before the taker's read. */
static struct item {
	unsigned int putter, number; /* from 1 */
	bool put, taken;
} items[SIDE_MAX][ITEMS];

/* Set before the actors start. */
static struct tide_queue *queue;
static size_t capacity_max;
static bool patient; /* every wait is for ever, so that a lost wake-up hangs */

static atomic_int untaken;

static int64_t choose_timeout(void)
{
	return patient ? TIDE_FOREVER : roll_timeout(false);
}

static bool should_retry(int error, int64_t timeout, struct path *refusal)
{
	if (!error || error == -ESHUTDOWN)
		return false;
	CHECK(timeout != TIDE_FOREVER);
	CHECK_EQ(error, timeout > 0 ? -ETIMEDOUT : -EAGAIN);
	hit(timeout > 0 ? &paths[TIMED_OUT] : refusal);
	return true;
}

static void meddle(void)
{
	dawdle();
	if (one_in(20))
		CHECK_OK(tide_queue_resize(queue, 1 + roll(capacity_max)));
	if (one_in(20)) {
		CHECK_LE(tide_queue_length(queue), capacity_max);
		CHECK_LE(tide_queue_capacity(queue), capacity_max);
	}
	if (!patient && one_in(10 * ITEMS))
		tide_queue_close(queue);
}

static void put_all(unsigned int putter)
{
	for (unsigned int i = 0; i < ITEMS; i++) {
		struct item *item = &items[putter][i];
		int64_t timeout;
		int error;

		item->putter = putter;
		item->number = i + 1;
		do {
			timeout = choose_timeout();
			error = tide_queue_put(queue, item, timeout);
		} while (should_retry(error, timeout, &paths[FULL]));
		if (error) {
			hit(&paths[CLOSED_EARLY]);
			return;
		}
		item->put = true;
		atomic_fetch_add_explicit(&untaken, 1, memory_order_relaxed);
		meddle();
	}
}

static void take_all(unsigned int taker)
{
	unsigned int last_numbers[SIDE_MAX] = { 0 };

	(void)taker;
	for (;;) {
		int64_t timeout = choose_timeout();
		struct item *item;
		void *taken;
		int error = tide_queue_take(queue, &taken, timeout);

		if (should_retry(error, timeout, &paths[EMPTY]))
			continue;
		if (error)
			return;
		item = taken;
		CHECK(!item->taken);
		CHECK_GE(item->number, last_numbers[item->putter] + 1);
		last_numbers[item->putter] = item->number;
		item->taken = true;
		atomic_fetch_sub_explicit(&untaken, 1, memory_order_relaxed);
		meddle();
	}
}

static void queue_dump(void)
{
	test_note("%s queue: length %zu, capacity %zu, %d put and not taken", tide_backend(),
		  tide_queue_length(queue), tide_queue_capacity(queue), untaken);
}

static void play_round(void)
{
	unsigned int putter_count = 1 + roll(SIDE_MAX), taker_count = 1 + roll(SIDE_MAX);
	struct actor putters[SIDE_MAX], takers[SIDE_MAX];

	memset(items, 0, sizeof(items));
	capacity_max = (size_t)1 << roll(11);
	patient = one_in(3);
	CHECK_OK(tide_queue_create(&queue, capacity_max));
	test_set_fixture(NULL, queue_dump);
	actors_start(takers, taker_count, take_all);
	actors_start(putters, putter_count, put_all);
	actors_join(putters, putter_count);
	if (patient)
		AWAIT(untaken == 0);
	tide_queue_close(queue);
	actors_join(takers, taker_count);

	CHECK_EQ(tide_queue_length(queue), 0);
	test_set_fixture(NULL, NULL);
	tide_queue_destroy(queue);
	for (unsigned int putter = 0; putter < putter_count; putter++)
		for (unsigned int i = 0; i < ITEMS; i++)
			CHECK_EQ(items[putter][i].taken, items[putter][i].put);
}

TEST(every_item_is_taken_once_and_in_order)
{
	torture(&(struct ordeal){ .round = play_round, .paths = paths });
}
