/* SPDX-License-Identifier: MIT */
/* A worker's measurements of the tasks that it takes, while the timing setting is on. */
#ifndef TIDE_STOPWATCH_H
#define TIDE_STOPWATCH_H

#include "backend.h"
#include "base/futex.h"
#include "base/histogram.h"
#include "task/labels.h"

/* Written by its worker, and read by any thread that holds the workers' lock. */
struct tide_stopwatch {
	_Atomic int64_t
		since; /* 0 between tasks; if two readings agree, the next three go with it */
	tide_fn *_Atomic fn;
	void *_Atomic arg;
	const char *_Atomic label;
	struct tide_tally wait, run;
	struct tide_own_labels labels;
};

static inline void tide_stopwatch_start(struct tide_stopwatch *watch, struct tide_item call,
					const char *label, int64_t now)
{
	/* Each pairs with a load in tide_stopwatch_read(), which relies on their order. */
	atomic_store_explicit(&watch->fn, call.fn, memory_order_release);
	atomic_store_explicit(&watch->arg, call.arg, memory_order_release);
	atomic_store_explicit(&watch->label, label, memory_order_release);
	atomic_store_explicit(&watch->since, now, memory_order_release);
}

static inline bool tide_stopwatch_is_running(struct tide_stopwatch *watch)
{
	return atomic_load_explicit(&watch->since, memory_order_relaxed) != 0;
}

/* Does nothing if it was not started. */
static inline void tide_stopwatch_stop(struct tide_stopwatch *watch, struct tide_labels *labels)
{
	int64_t since = atomic_load_explicit(&watch->since, memory_order_relaxed), now, time;
	const char *label;

	if (!since)
		return;
	atomic_store_explicit(&watch->since, 0, memory_order_relaxed);
	now = tide_now();
	time = now > since ? now - since : 0;
	tide_tally_add(&watch->run, time);
	label = atomic_load_explicit(&watch->label, memory_order_relaxed);
	if (label)
		tide_labels_count_run(labels, &watch->labels, label, time);
}

/* The measurement of a task that waits, put aside while another runs inside the wait. */
struct tide_lap {
	int64_t since;
	struct tide_item call;
	const char *label;
};

struct tide_lap tide_stopwatch_suspend(struct tide_stopwatch *watch);
void tide_stopwatch_resume(struct tide_stopwatch *watch, const struct tide_lap *lap);

/* Describe the running task. If there is none, *@info is left alone. */
void tide_stopwatch_read(struct tide_stopwatch *watch, struct tide_worker_info *info);

#endif
