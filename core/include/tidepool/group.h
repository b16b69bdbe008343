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
 * afterwards. Any number of threads may wait. A task may too, as tide_future_wait() describes.
 *
 * Return: 0 if the group was empty at some time during the call.
 * * -ETIMEDOUT - it did not empty in time
 * * -EDEADLK - one of its tasks, or the callback of one, would have waited for itself; or the
 *	caller is a task, and a member cannot start before that ends because of their key
 * * -EINVAL - @group is NULL
 */
TIDE_API int tide_group_wait(struct tide_group *group, int64_t timeout);

/**
 * tide_group_enter() - keep a group from being empty
 * @group: the group
 *
 * Until the matching tide_group_leave(), which any thread may call, waits for the group and tasks
 * that come after it are held up. This covers a series of submits, or work outside any pool.
 *
 * Return: 0 on success.
 * * -EINVAL - @group is NULL
 */
TIDE_API int tide_group_enter(struct tide_group *group);

/**
 * tide_group_leave() - undo a tide_group_enter()
 * @group: the group
 *
 * Return: 0 on success.
 * * -EINVAL - @group is NULL, or every enter has had its leave
 */
TIDE_API int tide_group_leave(struct tide_group *group);

/**
 * tide_group_cancel() - cancel every task of a group
 * @group: the group
 *
 * This is tide_future_cancel() for each task that is in the group during the whole call. What
 * these go on to add to it ends as cancelled too, but others may use it again.
 * Its cost does not depend on what else the pools have queued.
 *
 * Return: 0 on success.
 * * -EINVAL - @group is NULL
 */
TIDE_API int tide_group_cancel(struct tide_group *group);

/**
 * tide_group_dropped() - count the tasks of a group that did not run
 * @group: the group
 *
 * Return: how many of its tasks have ever ended as other than TIDE_COMPLETED; 0 for NULL.
 */
TIDE_API uint64_t tide_group_dropped(struct tide_group *group);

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
