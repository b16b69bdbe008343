/* SPDX-License-Identifier: MIT */
/*
 * A count of the tasks that have yet to start, by reason and label, for tide_pool_dump(). It takes
 * fixed memory, looks at a bounded number of tasks under each lock, and gives up on a lock that is stuck.
 */
#ifndef TIDE_BACKLOG_H
#define TIDE_BACKLOG_H

#include "base/patience.h"
#include "sched/parking.h"

#define TIDE_BACKLOG_ROWS 48
#define TIDE_BACKLOG_EXAMPLES 3

enum tide_backlog_reason {
	TIDE_READY_SUBMIT,
	TIDE_READY_SPAWN,
	TIDE_READY_WORK,
	TIDE_HELD_BY_DELAY,
	TIDE_HELD_BY_GROUP,
	TIDE_HELD_BY_KEY,
	TIDE_HELD_BY_TIMER, /* a work item */
	TIDE_BACKLOG_REASONS
};

struct tide_backlog_example {
	struct tide_item call;
	uint64_t tenant;
	union {
		int64_t due;
		const void *group;
		uint64_t key;
	} held_by; /* as the reason says */
	int priority;
};

struct tide_backlog_row {
	enum tide_backlog_reason reason;
	const char *label;
	size_t count;
	struct tide_backlog_example first[TIDE_BACKLOG_EXAMPLES];
};

/* Its thread's. */
struct tide_backlog {
	struct tide_backlog_row rows[TIDE_BACKLOG_ROWS];
	size_t row_count;
	size_t without_row; /* tasks of further labels */
	size_t looks_left;  /* under the lock that is held */
	bool is_cut_short;  /* some queue was too long to count */
	bool missed_a_lock;
	bool missed_a_store; /* the backend cannot be looked into */
};

void tide_backlog_count(struct tide_backlog *backlog, struct tide_parking *parking,
			struct tide_patience *patience);

#endif
