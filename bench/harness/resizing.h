/* SPDX-License-Identifier: MIT */
/* Measures of a change of size. */
#ifndef BENCH_RESIZING_H
#define BENCH_RESIZING_H

#include "harness/batch.h"

/* Times calls that go back and forth between two sizes, and reports up_ns and down_ns. */
void resizing_time_calls(resize_fn *resize, void *target, size_t low, size_t high, int64_t pause);

/*
 * Reports unblock_ns: from raising the capacity until a blocked sender is through. The @target
 * must be full at @capacity, with nobody taking from it.
 */
void resizing_time_unblock(resize_fn *resize, send_fn *send, void *target, size_t capacity);

/* Reports throughput at the size @steady, and during a thousand changes a second. */
void resizing_time_churn(resize_fn *resize, struct producers *producers, size_t steady, size_t low,
			 size_t high);

#endif
