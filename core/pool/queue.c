/* SPDX-License-Identifier: MIT */
/* The blocking queue: a channel whose consumers are the callers. */
#include <tidepool/queue.h>

#include "base/error.h"
#include "sync/refs.h"

struct tide_queue {
	struct tide_channel channel;
	struct tide_lock resize_lock; /* keeps changes of the limit apart */
};

struct blocked_taker {
	struct tide_channel *channel;
	int64_t deadline;
};

static int queue_check(struct tide_queue *queue)
{
	if (tide_unlikely(!queue))
		return tide_refuse("queue is NULL");
	return tide_unlikely(tide_forked(&queue->channel.guard)) ? -ECHILD : 0;
}

static int check_capacity(size_t capacity)
{
	return capacity ? 0 : tide_refuse("capacity is 0, and must be at least 1");
}

int tide_queue_create(struct tide_queue **queue, size_t capacity)
{
	struct tide_queue *made;
	int err;

	if (!queue)
		return tide_refuse("queue is NULL");
	*queue = NULL;
	err = check_capacity(capacity);
	if (err)
		return err;
	made = tide_alloc_lines(sizeof(*made));
	if (!made)
		return -ENOMEM;
	err = tide_channel_init(&made->channel, capacity);
	if (err)
		free(made);
	else
		*queue = made;
	return err;
}

static int put_placed(struct tide_channel *channel, void *item)
{
	int err = tide_channel_push(channel, (struct tide_item){ NULL, item });

	if (tide_unlikely(err))
		tide_gate_leave(&channel->gate);
	return err;
}

static TIDE_COLD int put_blocking(struct tide_channel *channel, void *item, int64_t timeout)
{
	int err;

	tide_guest_arrive(channel);
	err = tide_gate_wait(&channel->gate, tide_deadline(timeout));
	if (!err)
		err = put_placed(channel, item);
	tide_guest_depart(channel);
	return err;
}

int tide_queue_put(struct tide_queue *queue, void *item, int64_t timeout)
{
	int err = queue_check(queue);

	if (tide_unlikely(err))
		return err;
	err = tide_gate_enter(&queue->channel.gate);
	if (tide_likely(!err))
		return put_placed(&queue->channel, item);
	return err == -EAGAIN && timeout > 0 ? put_blocking(&queue->channel, item, timeout) : err;
}

static inline int take_now(struct tide_channel *channel, void **item)
{
	unsigned int tries = 0;
	struct tide_item taken;

	while (!tide_channel_pop(channel, &taken)) {
		if (!tide_gate_is_closed(&channel->gate))
			return -EAGAIN;
		if (tide_gate_is_vacant(&channel->gate))
			return -ESHUTDOWN;
		/* A put that got in before the close, or another take, is about to finish. */
		tide_back_off(&tries);
	}
	*item = taken.arg;
	tide_gate_leave(&channel->gate);
	return 0;
}

static int64_t until_item(void *context)
{
	struct blocked_taker *taker = context;

	if (!tide_store_is_empty(taker->channel->store) ||
	    tide_gate_is_closed(&taker->channel->gate))
		return 0;
	return taker->deadline;
}

static TIDE_COLD int take_blocking(struct tide_channel *channel, void **item, int64_t timeout)
{
	struct blocked_taker taker = { channel, tide_deadline(timeout) };
	int err;

	tide_guest_arrive(channel);
	do {
		tide_waitlist_wait(&channel->consumers, until_item, &taker);
		err = take_now(channel, item);
	} while (err == -EAGAIN && !tide_has_passed(taker.deadline));
	tide_channel_relay(channel);
	tide_guest_depart(channel);
	return err == -EAGAIN ? -ETIMEDOUT : err;
}

int tide_queue_take(struct tide_queue *queue, void **item, int64_t timeout)
{
	int err = queue_check(queue);

	if (tide_unlikely(err))
		return err;
	if (tide_unlikely(!item))
		return tide_refuse("item is NULL");
	err = take_now(&queue->channel, item);
	return err == -EAGAIN && timeout > 0 ? take_blocking(&queue->channel, item, timeout) : err;
}

int tide_queue_resize(struct tide_queue *queue, size_t capacity)
{
	int err = queue_check(queue);

	if (!err)
		err = check_capacity(capacity);
	if (err)
		return err;
	tide_lock(&queue->resize_lock);
	tide_channel_set_limit(&queue->channel, capacity);
	tide_unlock(&queue->resize_lock);
	return 0;
}

size_t tide_queue_length(struct tide_queue *queue)
{
	return queue ? tide_gate_held(&queue->channel.gate) : 0;
}

size_t tide_queue_capacity(struct tide_queue *queue)
{
	return queue ? atomic_load(&queue->channel.gate.limit) : 0;
}

static bool is_usable(struct tide_queue *queue)
{
	return queue && !tide_forked(&queue->channel.guard);
}

void tide_queue_close(struct tide_queue *queue)
{
	if (!is_usable(queue))
		return;
	tide_gate_close(&queue->channel.gate);
	tide_waitlist_poke(&queue->channel.consumers, SIZE_MAX);
}

void tide_queue_destroy(struct tide_queue *queue)
{
	if (!is_usable(queue))
		return;
	tide_queue_close(queue);
	tide_guests_wait(&queue->channel);
	tide_channel_destroy(&queue->channel);
	free(queue);
}
