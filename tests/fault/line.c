/* SPDX-License-Identifier: MIT */
#include "line.h"

struct tide_queue *line;

/* Each belongs to the thread at its end. */
static uintptr_t put, taken;

int line_open(size_t capacity)
{
	put = taken = 0;
	return tide_queue_create(&line, capacity);
}

void line_close(void)
{
	CHECK_EQ(tide_queue_length(line), put - taken);
	tide_queue_close(line);
	take_many(put - taken);
	CHECK_EQ(line_take(TIDE_FOREVER), -ESHUTDOWN);
	tide_queue_destroy(line);
}

int line_put(int64_t timeout)
{
	int error = tide_queue_put(line, (void *)put, timeout);

	put += !error;
	return error;
}

int line_take(int64_t timeout)
{
	void *item;
	int error = tide_queue_take(line, &item, timeout);

	if (!error)
		CHECK_EQ((uintptr_t)item, taken++);
	return error;
}

int put_one(void *unused)
{
	(void)unused;
	return line_put(TIDE_FOREVER);
}

int take_one(void *unused)
{
	(void)unused;
	return line_take(TIDE_FOREVER);
}

void put_many(size_t count)
{
	while (count--)
		CHECK_OK(put_one(NULL));
}

void take_many(size_t count)
{
	while (count--)
		CHECK_OK(take_one(NULL));
}
