/* SPDX-License-Identifier: MIT */
/* Reading the workers' part of the statistics and timings. Each call takes the workers' lock. */
#ifndef TIDE_REPORT_H
#define TIDE_REPORT_H

#include "workers/workers.h"

/* Sets the state, the sizes, the gauges of threads and tasks, and the threads' counters. */
void tide_workers_read_stats(struct tide_workers *workers, struct tide_stats *stats);

/* Sets the histograms and longest_running. */
void tide_workers_read_timing(struct tide_workers *workers, struct tide_timing *timing);

/* Returns how many rows. */
size_t tide_workers_read_labels(struct tide_workers *workers,
				struct tide_label_info rows[TIDE_LABELS_SHOWN]);

/* Call @visit, under the lock, for each worker in the order of their numbers. */
void tide_workers_describe(struct tide_workers *workers,
			   void (*visit)(const struct tide_worker_info *info, void *context),
			   void *context);

#endif
