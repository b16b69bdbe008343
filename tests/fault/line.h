/* SPDX-License-Identifier: MIT */
/* A blocking queue under test, through which numbers pass in order. One thread at each end. */
#ifndef TEST_LINE_H
#define TEST_LINE_H

#include "fixture.h"

extern struct tide_queue *line;

/* Returns what tide_queue_create() does. */
int line_open(size_t capacity);

/* Check that the numbers that remain come out, and no more. Destroy the queue. */
void line_close(void);

/* These return what the queue's calls do. A take checks that it gets the next number. */
int line_put(int64_t timeout);
int line_take(int64_t timeout);

/* For call_start(): with no timeout. */
int put_one(void *unused);
int take_one(void *unused);

void put_many(size_t count);
void take_many(size_t count);

#endif
