/* SPDX-License-Identifier: MIT */
#include "workers/pieces.h"

#include "workers/blocked.h"

/* However long it may poll, a worker counts as blocked after this. */
#define BLOCKED_AFTER TIDE_MS(1)

struct join {
	struct tide_seat *seat;
	struct tide_offer *offer;
	struct tide_theft theft; /* its offer is set if there is one to run */
	int64_t deadline;	 /* of a poll */
};

void tide_announce_slow(struct tide_workers *workers, struct tide_seat *seat)
{
	if (atomic_load(&seat->team->asleep))
		tide_seat_wake_ancestors(seat);
	if (tide_team_has_room(seat->team))
		tide_workers_wake(workers, TIDE_NEW_WORK);
}

void tide_run_theft(struct tide_seat *seat, const struct tide_theft *theft,
		    bool (*must_leave)(void *arg), void *arg)
{
	const struct tide_theft *outer = seat->theft;
	struct tide_offer *offer = theft->offer;
	struct tide_float_modes own_modes;

	tide_sanitizer_acquire(offer);
	tide_float_modes_get(&own_modes);
	tide_float_modes_change(&own_modes, &offer->float_modes);
	seat->theft = theft;
	if (offer->fn) {
		offer->fn(offer->arg);
	} else {
		struct tide_loop_cursor cursor = tide_loop_enter(tide_loop_of(offer), seat->number);

		while (tide_loop_run_piece(&cursor) && !(must_leave && must_leave(arg)))
			;
		tide_loop_leave(&cursor);
	}
	seat->theft = outer;
	tide_float_modes_adopt(&own_modes);
	tide_sanitizer_release(&offer->state);
}

static int64_t until_joined_or_stolen(void *context)
{
	struct join *join = context;

	if (!tide_offer_has_takers(join->offer))
		return 0;
	if (tide_steal(join->seat, join->offer, &join->theft))
		return 0;
	return join->deadline;
}

static bool poll_takers(struct tide_workers *workers, struct join *join, int64_t deadline)
{
	struct tide_poller poller = { &workers->setup.owner->spin, &join->seat->joining, 0 };

	join->deadline = deadline;
	return tide_poll(&poller, until_joined_or_stolen, join);
}

static void sleep_for_takers(struct join *join)
{
	struct tide_seat *seat = join->seat;

	join->deadline = TIDE_FOREVER;
	atomic_fetch_add(&seat->team->asleep, 1);
	for (;;) {
		uint32_t rung = atomic_load(&seat->bell);

		/* Pairs with tide_seat_offer() and tide_theft_end(): they ring, or we see them. */
		atomic_fetch_or(&join->offer->state, TIDE_OWNER_ASLEEP);
		if (!until_joined_or_stolen(join))
			break;
		tide_race("join: about to sleep");
		tide_futex_wait(&seat->bell, rung, TIDE_FOREVER);
	}
	atomic_fetch_and(&join->offer->state, ~TIDE_OWNER_ASLEEP);
	atomic_fetch_sub(&seat->team->asleep, 1);
}

static void wait_to_join_or_steal(struct tide_workers *workers, struct join *join)
{
	bool polls_long = atomic_load(&workers->setup.owner->spin) > BLOCKED_AFTER;
	struct tide_worker *worker;

	if (poll_takers(workers, join, polls_long ? tide_deadline(BLOCKED_AFTER) : TIDE_FOREVER))
		return;
	worker = tide_block((struct tide_blockage){ .on = TIDE_ON_PIECES });
	if (!polls_long || !poll_takers(workers, join, TIDE_FOREVER))
		sleep_for_takers(join);
	tide_unblock(worker);
}

void tide_await_takers(struct tide_workers *workers, struct tide_seat *seat,
		       struct tide_offer *offer)
{
	while (tide_offer_has_takers(offer)) {
		struct join join = { .seat = seat, .offer = offer, .deadline = TIDE_FOREVER };

		if (until_joined_or_stolen(&join))
			wait_to_join_or_steal(workers, &join);
		if (join.theft.offer) {
			tide_run_theft(seat, &join.theft, NULL, NULL);
			tide_theft_end(&join.theft);
		}
	}
	tide_sanitizer_acquire(&offer->state);
}
