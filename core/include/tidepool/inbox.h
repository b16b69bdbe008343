/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_INBOX_H
#define TIDEPOOL_INBOX_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * tide_inbox_create() - make an inbox, which brings done callbacks to a thread of your own
 * @inbox: receives the inbox, or NULL on failure
 *
 * The done callback of a task that names an inbox is called only inside tide_inbox_dispatch(). It
 * is pending before the task's future, group or pool is ready, and nothing waits for the call. An
 * inbox cannot overflow, serves any number of pools, and may outlive them.
 *
 * Return: 0 on success.
 * * -ENOMEM - no memory
 * * -EMFILE - the process has no descriptor left
 * * -ENFILE - the system has none
 * * -EINVAL - @inbox is NULL
 */
TIDE_API int tide_inbox_create(struct tide_inbox **inbox);

/**
 * tide_inbox_fd() - get the descriptor that tells when to dispatch
 * @inbox: the inbox
 *
 * It is readable while a callback is pending, and signalled again by a dispatch that leaves some,
 * so edge-triggered epoll works too. It is close-on-exec. Only poll it: never read or close it.
 *
 * Return: the descriptor.
 * * -EINVAL - @inbox is NULL
 * * -ECHILD - the inbox was made before a fork(), and this is the child
 */
TIDE_API int tide_inbox_fd(struct tide_inbox *inbox);

/**
 * tide_inbox_dispatch() - call pending done callbacks, in the order in which their tasks ended
 * @inbox: the inbox
 * @max: the most to call; at least 1
 *
 * The call never blocks. Callbacks that become pending during it are left for the next.
 *
 * Return: how many it called.
 * * -EBUSY - another dispatch of this inbox is in progress
 * * -EINVAL - @inbox is NULL, or @max is 0
 * * -ECHILD - the inbox was made before a fork(), and this is the child
 */
TIDE_API int tide_inbox_dispatch(struct tide_inbox *inbox, size_t max);

/**
 * tide_inbox_destroy() - close and free an inbox
 * @inbox: the inbox, or NULL to do nothing
 *
 * Return: 0 on success. After a failure the inbox is untouched.
 * * -EBUSY - a task that names it has yet to end, or its callback has yet to return
 * * -ECHILD - the inbox was made before a fork(), and this is the child
 */
TIDE_API int tide_inbox_destroy(struct tide_inbox *inbox);

#ifdef __cplusplus
}
#endif

#endif
