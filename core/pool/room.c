/* SPDX-License-Identifier: MIT */
/*
 * A batch whose turn has come collects places as they are freed. If no more come, perhaps because
 * running tasks wait for others that now cannot get in, it gives them back. It then lets twice as
 * many overtake it before it tries again, with twice the patience.
 */
#include "pool/room.h"

#include "pool/admit.h"
#include "workers/retry.h"

#define FIRST_OVERTAKES 16
#define FIRST_PATIENCE TIDE_MS(4)

struct room_wait {
	struct tide_wait wait;
	struct tide_gate_waiter waiter;
	uint64_t overtakes;
	int64_t patience; /* for each next place */
};

static void give_places_back(struct room_wait *room)
{
	struct tide_gate_waiter *waiter = &room->waiter;

	if (waiter->collected)
		tide_admit_give_back(room->wait.owner->pool, waiter->collected);
	waiter->need.places += waiter->collected;
	waiter->collected = 0;
}

static int sleep_at_gate(struct tide_wait *wait, int64_t deadline)
{
	struct room_wait *room = tide_container_of(wait, struct room_wait, wait);
	struct tide_gate_waiter *waiter = &room->waiter;
	int err;

	tide_wait_block(wait);
	waiter->deadline = waiter->collected ? tide_earlier(tide_deadline(room->patience), deadline)
					     : deadline;
	err = tide_gate_wait(waiter);
	if (err != -ETIMEDOUT || waiter->deadline == deadline)
		return err;
	give_places_back(room);
	room->overtakes *= 2;
	room->patience *= 2;
	waiter->collects_from = tide_gate_entries(waiter->gate) + room->overtakes;
	return -EAGAIN;
}

int tide_wait_for_room(struct tide_pool *pool, const struct tide_need *need, int64_t timeout)
{
	struct room_wait room = {
		.wait = { .sleep = sleep_at_gate,
			  .owner = pool->owner,
			  .why = { .on = TIDE_ON_ROOM, .object = pool } },
		.waiter = { .gate = &pool->gate, .need = *need },
		.overtakes = FIRST_OVERTAKES,
		.patience = FIRST_PATIENCE,
	};
	int err;

	if (need->places > 1)
		room.waiter.collects_from = tide_gate_entries(&pool->gate) + room.overtakes;
	err = tide_wait(&room.wait, timeout);
	if (err)
		give_places_back(&room);
	else if (need->places > 1)
		atomic_fetch_sub(&pool->gate.unused, room.waiter.collected);
	return err;
}
