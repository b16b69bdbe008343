/* SPDX-License-Identifier: MIT */
#include "sync/gate.h"

#include "base/sizes.h"

/*
 * A place that is handed over lies unused until its sleeper runs, so it is rationed. Rations that
 * go unused add up to a few, so that threads which have been blocked for long go one after another.
 */
#define HAND_OVER_INTERVAL (TIDE_NS_PER_SEC / 1000)
#define HAND_OVERS_IN_A_ROW 8

struct hand_over {
	struct tide_gate *gate;
	enum tide_exit kind;
	int64_t now;
	bool refused[2]; /* by whether the need is high: no later waiter would fare better */
};

/* How many more places there are, without the reserve and with it. */
struct room {
	size_t places[2];
};

void tide_gate_init(struct tide_gate *gate, size_t limit, const _Atomic int64_t *spin)
{
	atomic_init(&gate->entered, TIDE_GATE_ORIGIN);
	atomic_init(&gate->left_seen, TIDE_GATE_ORIGIN);
	for (int kind = 0; kind < TIDE_EXITS; kind++)
		atomic_init(&gate->left[kind], TIDE_GATE_ORIGIN);
	atomic_init(&gate->limits[0], limit);
	atomic_init(&gate->limits[1], limit);
	atomic_init(&gate->hand_over_is_due, true);
	atomic_init(&gate->next_hand_over, INT64_MIN);
	tide_waitlist_init(&gate->blocked, TIDE_WAKE_OLDEST, spin);
	tide_waitlist_set_pause(&gate->blocked, tide_time_to_pile_up(limit));
}

/* The exits of every kind, as a count to compare with entered. */
static uint64_t all_left(struct tide_gate *gate)
{
	return TIDE_GATE_ORIGIN + tide_gate_exits(gate) * TIDE_GATE_STEP;
}

/* @left was read after @entered, and may have overtaken it. */
static size_t held_between(uint64_t entered, uint64_t left)
{
	return (int64_t)(entered - left) < 0 ? 0 : (size_t)tide_gate_span(entered, left);
}

static uint64_t look_at_exits(struct tide_gate *gate)
{
	uint64_t left = all_left(gate);

	tide_race("gate: read the exits, not shared them");
	/* Pairs with the acquires of those who enter, which then find entered no older than this. */
	atomic_store_explicit(&gate->left_seen, left, memory_order_release);
	return left;
}

size_t tide_gate_held(struct tide_gate *gate)
{
	uint64_t entered = atomic_load(&gate->entered);

	if (entered & TIDE_GATE_HANDING_OVER)
		entered -= TIDE_GATE_STEP;
	return held_between(entered, all_left(gate));
}

/* How many places must be free. */
static size_t room_for(const struct tide_need *need)
{
	size_t held = need->held ? atomic_load(need->held) : 0;

	return tide_most(need->places,
			 (held + TIDE_HELD_FOR_ONE_FREE - 1) / TIDE_HELD_FOR_ONE_FREE);
}

/*
 * The limit is read between the two counts, so either answer is true of that instant. Room needs
 * exits that were read before it, and a refusal needs exits that were read after it.
 *
 * With TIDE_GATE_HANDING_OVER for @flag, the caller's own place counts as room.
 */
static int enter_with(struct tide_gate *gate, struct tide_need need, uint64_t flag)
{
	/* Pairs with the release in look_at_exits(). */
	uint64_t left = atomic_load_explicit(&gate->left_seen, memory_order_acquire);

	for (;;) {
		uint64_t entered = atomic_load(&gate->entered);
		size_t limit = tide_size_add(tide_gate_limit_for(gate, &need), flag != 0);
		size_t too_many = tide_excess(limit, room_for(&need) - 1);

		tide_race("gate: about to decide");
		if (entered & (need.insider ? TIDE_GATE_SEALED : TIDE_GATE_CLOSED))
			return -ESHUTDOWN;
		if (tide_gate_span(entered, left) >= too_many) {
			left = look_at_exits(gate);
			if (held_between(entered, left) >= too_many)
				return -EAGAIN;
		} else if (atomic_compare_exchange_strong(&gate->entered, &entered,
							  entered + need.places * TIDE_GATE_STEP +
								  flag)) {
			return 0;
		} else {
			tide_race("gate: lost the compare-and-swap");
		}
	}
}

int tide_gate_enter_slow(struct tide_gate *gate, struct tide_need need)
{
	return enter_with(gate, need, 0);
}

static void use_up_a_hand_over(struct tide_gate *gate, int64_t now)
{
	int64_t earliest = now - (HAND_OVERS_IN_A_ROW - 1) * HAND_OVER_INTERVAL;
	int64_t next = atomic_load(&gate->next_hand_over);

	tide_assert_locked(&gate->blocked.lock);
	next = (next > earliest ? next : earliest) + HAND_OVER_INTERVAL;
	atomic_store(&gate->next_hand_over, next);
	if (next > now)
		atomic_store(&gate->hand_over_is_due, false);
}

static void see_if_hand_over_is_due(struct tide_gate *gate)
{
	if (!atomic_load(&gate->hand_over_is_due) &&
	    tide_now() >= atomic_load(&gate->next_hand_over))
		atomic_store(&gate->hand_over_is_due, true);
}

/* The entry comes before the exit, so the place is at no instant free for another to take. */
static bool change_holder(void *context, void *arg)
{
	struct tide_gate_waiter *waiter = context;
	struct tide_need need = { 1, waiter->need.high, waiter->need.insider, waiter->need.held };
	bool is_last = waiter->need.places == 1;
	struct hand_over *hand_over = arg;
	struct tide_gate *gate = hand_over->gate;

	if ((!is_last && tide_gate_entries(gate) < waiter->collects_from) ||
	    hand_over->refused[need.high])
		return false;
	if (!atomic_load(&gate->hand_over_is_due) ||
	    enter_with(gate, need, TIDE_GATE_HANDING_OVER)) {
		hand_over->refused[need.high] = !need.held;
		return false;
	}
	if (waiter->collects_from)
		atomic_fetch_add(&gate->unused, 1);
	tide_race("gate: handed over, not left");
	atomic_fetch_add(&gate->left[hand_over->kind], TIDE_GATE_STEP);
	atomic_fetch_and(&gate->entered, ~TIDE_GATE_HANDING_OVER);
	if (is_last)
		use_up_a_hand_over(gate, hand_over->now);
	return true;
}

bool tide_gate_hand_over(struct tide_gate *gate, enum tide_exit kind)
{
	struct hand_over hand_over = { .gate = gate, .kind = kind, .now = tide_now() };

	return tide_waitlist_grant(&gate->blocked,
				   &(struct tide_filter){ change_holder, &hand_over });
}

/* How many more fit, for a caller that will leave a producer asleep if none does. */
static struct room room_for_waiter(struct tide_gate *gate)
{
	_Atomic uint64_t *count = &gate->left[TIDE_EXIT_DONE];
	uint64_t left;
	size_t held;

	/* Pairs with tide_gate_leave_if_unnoticed(), whose exit must not follow unseen. */
	if (!(atomic_load(count) & TIDE_GATE_LOOKED_AT))
		atomic_fetch_or(count, TIDE_GATE_LOOKED_AT);
	/*
	 * Exits first, so that we see no room that never was: a sleeper woken for that would miss
	 * its hand-over. An exit that we miss does its own waking.
	 */
	left = all_left(gate);
	tide_race("gate: read one count for a waiter, not the other");
	held = (size_t)tide_gate_span(atomic_load(&gate->entered), left);
	return (struct room){ { tide_excess(atomic_load(&gate->limits[0]), held),
				tide_excess(atomic_load(&gate->limits[1]), held) } };
}

static bool fits(void *context, void *room)
{
	const struct tide_need *need = &((struct tide_gate_waiter *)context)->need;

	return room_for(need) <= ((struct room *)room)->places[need->high];
}

/* Have up to @most waiters on their way, as far as there is room for them. */
static void wake_who_fits(struct tide_gate *gate, size_t most)
{
	struct room room = room_for_waiter(gate);
	size_t places = room.places[0];

	if (atomic_load(&gate->unusual))
		places = tide_most(places, room.places[1]);
	if (places)
		tide_waitlist_wake(&gate->blocked, tide_least(most, places),
				   &(struct tide_filter){ fits, &room });
}

void tide_gate_pass_on(struct tide_gate *gate)
{
	if (!tide_waitlist_needs_signal(&gate->blocked))
		return;
	see_if_hand_over_is_due(gate);
	wake_who_fits(gate, 1);
}

static bool is_alerted(const struct tide_gate_waiter *waiter)
{
	return waiter->alerts_seen != tide_waitlist_alerts(&waiter->gate->blocked);
}

static bool can_never_fit(const struct tide_gate_waiter *waiter)
{
	size_t places = waiter->need.places + waiter->collected;

	return places > 1 && places > tide_gate_limit_for(waiter->gate, &waiter->need);
}

static int64_t until_room(void *context)
{
	struct tide_gate_waiter *waiter = context;
	struct tide_gate *gate = waiter->gate;
	struct room room = room_for_waiter(gate);

	if (tide_gate_is_closed(gate) || fits(waiter, &room) || is_alerted(waiter) ||
	    can_never_fit(waiter))
		return 0;
	/* Exits have left the waking to us, and room that is no use to us may be to another. */
	if (atomic_load(&gate->unusual))
		tide_gate_pass_on(gate);
	return waiter->deadline;
}

int tide_gate_wait(struct tide_gate_waiter *waiter)
{
	struct tide_gate *gate = waiter->gate;
	bool unusual = waiter->collected || !tide_need_is_usual(&waiter->need);
	enum tide_wait_end end;
	int err;

	if (unusual)
		atomic_fetch_add(&gate->unusual, 1);
	do {
		see_if_hand_over_is_due(gate);
		end = tide_waitlist_wait(&gate->blocked, until_room, waiter, &waiter->turn);
		if (end == TIDE_GRANTED) {
			waiter->need.places--;
			waiter->collected++;
		}
		err = waiter->need.places ? tide_gate_enter_for(gate, &waiter->need) : 0;
		if (err == -EAGAIN && can_never_fit(waiter))
			err = -E2BIG;
		if (err == -EAGAIN && (end == TIDE_TIME_IS_UP || tide_has_passed(waiter->deadline)))
			err = -ETIMEDOUT;
	} while (err == -EAGAIN && end != TIDE_GRANTED && !is_alerted(waiter));
	if (err == -EAGAIN)
		waiter->alerts_seen = tide_waitlist_alerts(&gate->blocked);
	if (unusual)
		atomic_fetch_sub(&gate->unusual, 1);
	tide_gate_pass_on(gate);
	return err;
}

void tide_gate_alert(struct tide_gate *gate)
{
	tide_waitlist_alert(&gate->blocked);
}

void tide_gate_set_limit(struct tide_gate *gate, size_t limit, size_t high_limit)
{
	/* Each is also the signaller's barrier; pairs with the waiter's in tide_waitlist_wait(). */
	size_t old_high_limit = atomic_exchange(&gate->limits[1], high_limit);
	size_t old_limit = atomic_exchange(&gate->limits[0], limit);

	tide_waitlist_set_pause(&gate->blocked, tide_time_to_pile_up(limit));
	/* A waiting batch may now be larger than the limit. */
	if ((high_limit < old_high_limit || limit < old_limit) && atomic_load(&gate->unusual))
		tide_waitlist_recheck(&gate->blocked, SIZE_MAX);
	if ((high_limit > old_high_limit || limit > old_limit) &&
	    tide_waitlist_has_sleepers(&gate->blocked))
		wake_who_fits(gate, SIZE_MAX);
}

void tide_gate_close(struct tide_gate *gate, bool to_insiders)
{
	atomic_fetch_or(&gate->entered, TIDE_GATE_CLOSED | (to_insiders ? TIDE_GATE_SEALED : 0));
	tide_race("gate: closed, nobody told");
	tide_waitlist_recheck(&gate->blocked, SIZE_MAX);
}
