/* SPDX-License-Identifier: MIT */
/* A submit in full, and how it becomes an item. */
#ifndef TIDE_REQUEST_H
#define TIDE_REQUEST_H

#include "pool/pool.h"
#include "task/job.h"

struct tide_request {
	struct tide_task task;	     /* as the caller gave it */
	struct tide_future **future; /* may be NULL */
	int64_t queue_timeout;	     /* the task's or the pool's */
};

/* Make the item, join the group and hand out the future. Returns 0 or -ENOMEM. */
int tide_request_accept(struct tide_pool *pool, const struct tide_request *request,
			enum tide_phase phase, struct tide_item *item);

/* Undo that, for an item that nobody else has seen. */
void tide_request_withdraw(struct tide_pool *pool, const struct tide_request *request,
			   struct tide_item item);

#endif
