/* SPDX-License-Identifier: MIT */
/* Which pools' tasks and hooks the calling thread is inside. They nest, as either may submit. */
#ifndef TIDE_FRAME_H
#define TIDE_FRAME_H

#include <stdatomic.h>
#include <tidepool.h>

#include "backend.h"

struct tide_stopwatch;

/* Only its own thread touches a frame, but for reading the count. */
struct tide_frame {
	struct tide_frame *outer;
	struct tide_pool *pool;
	void *worker_data;		  /* a worker's */
	struct tide_item running;	  /* fn is NULL outside a task */
	struct tide_future *record;	  /* of the task that is running or ending, if it has one */
	struct tide_stopwatch *stopwatch; /* a worker's */
	bool is_worker;			  /* so its tasks hold places */
	bool dropping;
	_Atomic uint64_t completed; /* by a worker */
};

void tide_frame_push(struct tide_frame *frame, struct tide_pool *pool);
void tide_frame_pop(struct tide_frame *frame);

bool tide_inside_pool(const struct tide_pool *pool);
bool tide_inside_record(const struct tide_future *record);
bool tide_inside_group(const struct tide_group *group);
bool tide_inside_drop(void);
bool tide_inside_drop_of(const struct tide_pool *pool);

#endif
