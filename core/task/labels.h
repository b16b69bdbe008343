/* SPDX-License-Identifier: MIT */
/*
 * What a pool's tasks have done, by label, while the timing setting is on.
 *
 * Each text gets a row when it is first counted, and keeps it. Once there is no room, further texts
 * share one last row. A worker adds to a copy of the rows that is its own, and a reader sums them.
 * Nothing is allocated until a label is counted.
 */
#ifndef TIDE_LABELS_H
#define TIDE_LABELS_H

#include <stdatomic.h>
#include <tidepool/timing.h>

enum tide_label_figure {
	TIDE_LABEL_COMPLETED,
	TIDE_LABEL_DROPPED,
	TIDE_LABEL_REFUSED,
	TIDE_LABEL_WAIT,
	TIDE_LABEL_RUN,
	TIDE_LABEL_LONGEST_RUN, /* the greatest amount, where the others are sums */
	TIDE_LABEL_FIGURES
};

/* Zeroed memory has no label. */
struct tide_labels {
	struct tide_label_table *_Atomic table; /* set once */
};

/* A worker's part. It starts zeroed, and only that worker writes it. */
struct tide_own_labels {
	struct tide_label_rows *_Atomic rows; /* others read it under the workers' lock */
	const char *last;		      /* the label that it counted last */
	size_t last_row;
};

void tide_labels_destroy(struct tide_labels *labels);

/* @own is the calling worker's, or NULL on any other thread. With no memory, nothing is counted. */
void tide_labels_count(struct tide_labels *labels, struct tide_own_labels *own, const char *label,
		       enum tide_label_figure figure, uint64_t amount);

/* The same for a task that a worker has completed. */
void tide_labels_count_run(struct tide_labels *labels, struct tide_own_labels *own,
			   const char *label, int64_t time);

/* For a worker that leaves: the pool keeps what it has counted. This needs the workers' lock. */
void tide_labels_retire(struct tide_labels *labels, struct tide_own_labels *own);

/* Give each row without the workers' parts, which the second call adds. Returns how many. */
size_t tide_labels_read(struct tide_labels *labels, struct tide_label_info rows[TIDE_LABELS_SHOWN]);
void tide_labels_read_own(struct tide_own_labels *own, struct tide_label_info *rows, size_t count);

#endif
