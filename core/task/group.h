/* SPDX-License-Identifier: MIT */
/* A group, as pools and waits use it. */
#ifndef TIDE_GROUP_H
#define TIDE_GROUP_H

#include <tidepool/group.h>

#include "task/owner.h"

/* A task keeps its group alive from the one call to the other. Returns 0 or -ENOMEM. */
int tide_group_add_task(struct tide_group *group, struct tide_owner *owner);
void tide_group_remove_task(struct tide_group *group);

/* False if it is empty. Otherwise *@round names the stretch of time until it next is. */
bool tide_group_is_busy(struct tide_group *group, uint64_t *round);

/*
 * Sleep until @round is over. Returns 0, -ETIMEDOUT, or with @unless_short -EAGAIN as soon as one
 * of the group's pools is short of workers.
 */
int tide_group_sleep(struct tide_group *group, uint64_t round, int64_t deadline, bool unless_short);

/* Call @retry, with no lock held, for each such pool. True if any call fails. */
bool tide_group_retry_starts(struct tide_group *group, int (*retry)(struct tide_pool *pool));

#endif
