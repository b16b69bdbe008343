/* SPDX-License-Identifier: MIT */
/* Measuring waits and runs while the timing setting is on. */
#ifndef TIDE_STOPWATCH_H
#define TIDE_STOPWATCH_H

#include "base/histogram.h"
#include "task/job.h"

/* The timed tasks that are queued, oldest first. A store cannot be looked into. */
struct tide_waiting {
	struct tide_lock lock; /* protects the list; nothing nests inside it */
	struct tide_list records;
};

/* Written by its worker, and read under the pool's lock. */
struct tide_stopwatch {
	_Atomic int64_t since; /* 0 between tasks; if two readings agree, fn and arg go with it */
	tide_fn *_Atomic fn;
	void *_Atomic arg;
	struct tide_tally wait, run;
};

void tide_waiting_add(struct tide_waiting *waiting, struct tide_future *record);

/* For whoever has claimed the record. An untimed one is left alone. */
void tide_waiting_remove(struct tide_waiting *waiting, struct tide_future *record);

/* When the oldest was admitted, or 0. */
int64_t tide_waiting_oldest(struct tide_waiting *waiting);

void tide_stopwatch_start(struct tide_stopwatch *watch, struct tide_item call, int64_t now);

/* Does nothing if it was not started. */
void tide_stopwatch_stop(struct tide_stopwatch *watch);

/* When the running task started, or 0 with *call left alone. */
int64_t tide_stopwatch_read(struct tide_stopwatch *watch, struct tide_item *call);

#endif
