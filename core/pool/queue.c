/* SPDX-License-Identifier: MIT */
/*
 * The blocking queue: a gate and a store, whose consumers are the callers.
 *
 * Whoever sees the effect of a call may destroy the queue before that call has returned. So a put
 * counts itself out with its signal, a take leaves the gate as its last access, and everything else holds a reference.
 */
#include <tidepool/queue.h>

#include "base/affinity.h"
#include "base/error.h"
#include "base/fork.h"
#include "sync/gate.h"
#include "sync/refs.h"
#include "sync/store.h"
#include "workers/blocked.h"

struct tide_queue {
	struct tide_gate gate;

	TIDE_OWN_LINE struct tide_store *store; /* constant */
	struct tide_fork_guard guard;		/* constant */
	_Atomic int64_t spin;			/* constant */

	TIDE_OWN_LINE struct tide_waitlist takers;

	TIDE_OWN_LINE struct tide_refs calls;
	struct tide_lock resize_lock; /* keeps changes of the limit apart */
};

struct blocked_taker {
	struct tide_queue *queue;
	int64_t deadline;
};

static int queue_check(struct tide_queue *queue)
{
	if (tide_unlikely(!queue)) {
		tide_refuse("queue is NULL");
		return -EINVAL;
	}
	return tide_unlikely(tide_forked(&queue->guard)) ? -ECHILD : 0;
}

static int check_capacity(size_t capacity)
{
	return capacity ? 0 : tide_refuse("capacity is 0, and must be at least 1");
}

static int queue_init(struct tide_queue *queue, size_t capacity)
{
	struct tide_affinity affinity;

	tide_affinity_get(&affinity);
	atomic_init(&queue->spin, tide_spin_on(tide_affinity_count(&affinity), 0));
	queue->store = tide_store_create();
	if (!queue->store)
		return -ENOMEM;
	if (tide_fork_guard_init(&queue->guard)) {
		tide_store_destroy(queue->store);
		return -ENOMEM;
	}
	tide_store_resize(queue->store, capacity);
	tide_gate_init(&queue->gate, capacity, &queue->spin);
	/* The newest sleeper has a warm cache. */
	tide_waitlist_init(&queue->takers, TIDE_WAKE_NEWEST, &queue->spin);
	return 0;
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
	err = queue_init(made, capacity);
	if (err)
		free(made);
	else
		*queue = made;
	return err;
}

static int put_placed(struct tide_queue *queue, void *item)
{
	int err = tide_store_put(queue->store, (struct tide_item){ NULL, item });

	if (tide_unlikely(err))
		tide_gate_leave(&queue->gate, TIDE_EXIT_DONE);
	tide_waitlist_signal_and_leave(&queue->takers, 1, true);
	return err;
}

static TIDE_COLD int put_blocking(struct tide_queue *queue, void *item, int64_t timeout)
{
	struct tide_gate_waiter waiter = { .gate = &queue->gate,
					   .need = TIDE_ONE_PLACE,
					   .deadline = tide_deadline(timeout) };
	struct tide_worker *blocked;
	int err;

	tide_ref_get(&queue->calls);
	blocked = tide_block((struct tide_blockage){ .on = TIDE_ON_QUEUE_ROOM, .object = queue });
	err = tide_gate_wait(&waiter);
	tide_unblock(blocked);
	if (!err)
		err = put_placed(queue, item);
	tide_ref_put(&queue->calls);
	return err;
}

int tide_queue_put(struct tide_queue *queue, void *item, int64_t timeout)
{
	int err = queue_check(queue);

	if (tide_unlikely(err))
		return err;
	tide_sanitizer_release(queue->store);
	err = tide_gate_enter(&queue->gate);
	if (tide_likely(!err))
		return put_placed(queue, item);
	return err == -EAGAIN && timeout > 0 ? put_blocking(queue, item, timeout) : err;
}

static TIDE_COLD void free_place_for_putter(struct tide_queue *queue)
{
	tide_ref_get(&queue->calls);
	tide_gate_leave(&queue->gate, TIDE_EXIT_DONE);
	tide_ref_put(&queue->calls);
}

static inline int take_now(struct tide_queue *queue, void **item)
{
	unsigned int tries = 0;
	struct tide_item taken;

	while (!tide_store_take(queue->store, &taken)) {
		if (!tide_gate_is_closed(&queue->gate))
			return -EAGAIN;
		if (tide_gate_is_vacant(&queue->gate)) {
			tide_sanitizer_acquire(queue->store);
			return -ESHUTDOWN;
		}
		/* A put that got in before the close, or another take, is about to finish. */
		tide_back_off(&tries);
	}
	*item = taken.arg;
	tide_sanitizer_acquire(queue->store);
	if (tide_unlikely(!tide_gate_leave_if_unnoticed(&queue->gate)))
		free_place_for_putter(queue);
	return 0;
}

static int64_t until_item(void *context)
{
	struct blocked_taker *taker = context;

	if (!tide_store_is_empty(taker->queue->store) || tide_gate_is_closed(&taker->queue->gate))
		return 0;
	return taker->deadline;
}

static TIDE_COLD int take_blocking(struct tide_queue *queue, void **item, int64_t timeout)
{
	struct blocked_taker taker = { queue, tide_deadline(timeout) };
	struct tide_worker *blocked;
	enum tide_wait_end end;
	int err;

	tide_ref_get(&queue->calls);
	blocked = tide_block((struct tide_blockage){ .on = TIDE_ON_QUEUE_ITEM, .object = queue });
	do {
		end = tide_waitlist_wait(&queue->takers, until_item, &taker, NULL);
		err = take_now(queue, item);
	} while (err == -EAGAIN && end != TIDE_TIME_IS_UP && !tide_has_passed(taker.deadline));
	/* Pass the signal on; see waitlist.h. */
	if (tide_waitlist_needs_signal(&queue->takers) && !tide_store_is_empty(queue->store))
		tide_waitlist_wake_one(&queue->takers);
	tide_unblock(blocked);
	tide_ref_put(&queue->calls);
	return err == -EAGAIN ? -ETIMEDOUT : err;
}

int tide_queue_take(struct tide_queue *queue, void **item, int64_t timeout)
{
	int err = queue_check(queue);

	if (tide_unlikely(err))
		return err;
	if (tide_unlikely(!item))
		return tide_refuse("item is NULL");
	err = take_now(queue, item);
	return err == -EAGAIN && timeout > 0 ? take_blocking(queue, item, timeout) : err;
}

int tide_queue_resize(struct tide_queue *queue, size_t capacity)
{
	int err = queue_check(queue);

	if (!err)
		err = check_capacity(capacity);
	if (err)
		return err;
	tide_ref_get(&queue->calls);
	tide_lock(&queue->resize_lock);
	if (capacity != tide_gate_limit(&queue->gate)) {
		tide_gate_set_limit(&queue->gate, capacity, capacity);
		tide_store_resize(queue->store, capacity);
	}
	tide_unlock(&queue->resize_lock);
	tide_ref_put(&queue->calls);
	return 0;
}

size_t tide_queue_length(struct tide_queue *queue)
{
	return queue ? tide_gate_held(&queue->gate) : 0;
}

size_t tide_queue_capacity(struct tide_queue *queue)
{
	return queue ? tide_gate_limit(&queue->gate) : 0;
}

static bool is_usable(struct tide_queue *queue)
{
	return queue && !tide_forked(&queue->guard);
}

void tide_queue_close(struct tide_queue *queue)
{
	if (!is_usable(queue))
		return;
	tide_ref_get(&queue->calls);
	tide_sanitizer_release(queue->store);
	tide_gate_close(&queue->gate, true);
	tide_waitlist_recheck(&queue->takers, SIZE_MAX);
	tide_ref_put(&queue->calls);
}

/* Each item is either still in the store, or has been popped by a take that is yet to leave. */
static void wait_out_takes(struct tide_queue *queue)
{
	uint64_t taken = tide_gate_entries(&queue->gate);
	unsigned int tries = 0;
	struct tide_item item;

	if (tide_gate_is_vacant(&queue->gate))
		return;
	while (tide_store_take(queue->store, &item))
		taken--;
	while (tide_gate_exits(&queue->gate) != taken)
		tide_back_off(&tries);
}

void tide_queue_destroy(struct tide_queue *queue)
{
	if (!is_usable(queue))
		return;
	tide_queue_close(queue);
	tide_refs_wait_out(&queue->calls);
	tide_waitlist_await_leavers(&queue->takers, tide_gate_entries(&queue->gate));
	wait_out_takes(queue);
	/* Again, since one of those takes may have taken a reference to leave. */
	tide_refs_wait_out(&queue->calls);
	tide_fork_guard_destroy(&queue->guard);
	tide_store_destroy(queue->store);
	free(queue);
}
