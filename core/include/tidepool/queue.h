/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_QUEUE_H
#define TIDEPOOL_QUEUE_H

#include <tidepool/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The chosen backend on its own: a blocking FIFO of pointers whose capacity can change. */
struct tide_queue;

/**
 * tide_queue_create() - make a blocking queue
 * @queue: receives the queue, or NULL on failure
 * @capacity: exactly how many items it holds; at least 1, or TIDE_UNBOUNDED
 *
 * Any number of threads may put and take. Capacity costs no memory until it is filled.
 *
 * Return: 0 on success.
 * * -EINVAL - tide_last_error() says why
 * * -ENOMEM - no memory
 */
TIDE_API int tide_queue_create(struct tide_queue **queue, size_t capacity);

/**
 * tide_queue_put() - add an item
 * @queue: the queue
 * @item: any pointer, NULL too. It stays the caller's if the call fails.
 * @timeout: how long to wait for room, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * If one put returns before another starts, its item is taken first. What the caller did before
 * is visible to the taker. A put that is waiting may be overtaken, but not for ever: about once a
 * millisecond, the one that has waited longest is handed a freed place.
 *
 * Return: 0 on success.
 * * -EAGAIN - there is no room, and the call was not to wait
 * * -ETIMEDOUT - no room came in time
 * * -ESHUTDOWN - the queue is closed
 * * -ENOMEM - no memory
 * * -EINVAL - @queue is NULL
 * * -ECHILD - the queue was made before a fork(), and this is the child
 */
TIDE_API TIDE_MUST_CHECK int tide_queue_put(struct tide_queue *queue, void *item, int64_t timeout);

/**
 * tide_queue_take() - remove the oldest item
 * @queue: the queue
 * @item: receives the item, on success only
 * @timeout: how long to wait for one, or TIDE_FOREVER or TIDE_NOWAIT
 *
 * Return: 0 on success.
 * * -EAGAIN - there is no item, and the call was not to wait
 * * -ETIMEDOUT - no item came in time
 * * -ESHUTDOWN - the queue is closed and empty
 * * -EINVAL - @queue or @item is NULL
 * * -ECHILD - the queue was made before a fork(), and this is the child
 */
TIDE_API int tide_queue_take(struct tide_queue *queue, void **item, int64_t timeout);

/**
 * tide_queue_resize() - change a queue's capacity
 * @queue: the queue
 * @capacity: at least 1, or TIDE_UNBOUNDED
 *
 * Growing releases every blocked put that fits. Shrinking keeps every item, and admits no more
 * until the length is under the capacity.
 *
 * Return: 0 on success.
 * * -EINVAL - nothing has changed, and tide_last_error() says why
 * * -ECHILD - the queue was made before a fork(), and this is the child
 */
TIDE_API int tide_queue_resize(struct tide_queue *queue, size_t capacity);

/**
 * tide_queue_length() - count a queue's items
 * @queue: the queue
 *
 * Return: the length, which is exact at rest and may exceed a lowered capacity; 0 for NULL.
 */
TIDE_API size_t tide_queue_length(struct tide_queue *queue);

/**
 * tide_queue_capacity() - read a queue's capacity
 * @queue: the queue
 *
 * Return: the capacity as it was last given; 0 for NULL.
 */
TIDE_API size_t tide_queue_capacity(struct tide_queue *queue);

/**
 * tide_queue_close() - stop accepting items, and wake everyone
 * @queue: the queue, or NULL to do nothing
 *
 * Puts fail from now on. Takes get the items that remain, and then fail. It may be repeated, and
 * does nothing in the child of a fork().
 */
TIDE_API void tide_queue_close(struct tide_queue *queue);

/**
 * tide_queue_destroy() - close and free a queue
 * @queue: the queue, or NULL to do nothing
 *
 * Items that remain are forgotten. This may overlap calls that are already blocked in the queue,
 * which it wakes and waits out. As with a pipe, it may also overlap a call whose effect the caller
 * has seen, such as the put of an item that it has taken. Every other call must have returned. It
 * does nothing in the child of a fork().
 */
TIDE_API void tide_queue_destroy(struct tide_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
