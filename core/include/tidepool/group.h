/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_GROUP_H
#define TIDEPOOL_GROUP_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * tide_group_create() - make a group, to wait for one batch of tasks
 * @group: receives the group, or NULL on failure
 *
 * A task joins the group that its struct tide_task names when it is accepted, and leaves when it
 * has ended. One group can hold tasks of several pools, and can be used again and again. It must
 * not be used in the child of a fork().
 *
 * Return: 0 on success.
 * * -ENOMEM - no memory
 * * -EINVAL - @group is NULL
 */
TIDE_API int tide_group_create(struct tide_group **group);

/**
 * tide_group_wait() - wait until all of a group's tasks have ended
 * @group: the group
 * @timeout: how long to wait, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * That includes tasks that its tasks add, and all their callbacks. What they did is visible
 * afterwards. Any number of threads may wait.
 *
 * Return: 0 if the group was empty at some time during the call.
 * * -ETIMEDOUT - it did not empty in time
 * * -EDEADLK - one of its tasks, or the callback of one, would have waited for itself
 * * -EINVAL - @group is NULL
 */
TIDE_API int tide_group_wait(struct tide_group *group, int64_t timeout);

/**
 * tide_group_release() - give up a group
 * @group: the group, or NULL to do nothing
 *
 * Waits for the group must have returned. Tasks may still be in it, and may add others; it is
 * freed when the last has ended.
 */
TIDE_API void tide_group_release(struct tide_group *group);

#ifdef __cplusplus
}
#endif

#endif
