/* SPDX-License-Identifier: MIT */
#include "sync/waitlist.h"

/* Long beside a wake-up, and short beside a time slice. */
#define STAND_BACK_FOR 200000

/* From WAITER_CHOSEN on, the waiter is unlinked, and the list does not touch it again. */
enum {
	WAITER_ASLEEP,
	WAITER_TO_RECHECK,
	WAITER_CHOSEN,
	WAITER_GRANTED
};

struct sleeper {
	struct tide_list link; /* under the list's lock */
	uint64_t turn;	       /* likewise */
	void *context;	       /* of its wait; constant while it is linked */
	_Atomic uint32_t word; /* others write it under the lock; its owner only clears a recheck */
};

#define sleeper_of(pointer) tide_container_of(pointer, struct sleeper, link)

void tide_waitlist_init(struct tide_waitlist *list, enum tide_wake_order order,
			const _Atomic int64_t *spin)
{
	*list = (struct tide_waitlist){ .order = order,
					.spin = spin,
					.pause = (uint32_t)tide_time_to_pile_up(SIZE_MAX) };
	tide_list_init(&list->sleepers);
}

void tide_waitlist_set_pause(struct tide_waitlist *list, int64_t pause)
{
	if (pause != atomic_load(&list->pause))
		atomic_store(&list->pause, (uint32_t)pause);
}

/*
 * A signaller that has to wake a sleeper goes on using the list after it has counted itself out.
 * It does so just if it signs off while the state needs a signal. Subtracting the count of
 * sign-offs at the start of each such stretch, and adding it at the end, counts those signallers,
 * and each takes itself off again. So once no waiter remains, still_waking is those still at it.
 */
static void note_change(struct tide_waitlist *list, uint64_t from, uint64_t to)
{
	uint64_t signed_off = from - from % TIDE_ONE_SIGNED_OFF;
	bool needed = tide_state_needs_signal(from);

	if (needed != tide_state_needs_signal(to))
		atomic_fetch_add(&list->still_waking, needed ? signed_off : -signed_off);
}

static void add_to_state(struct tide_waitlist *list, uint64_t change)
{
	uint64_t from = atomic_fetch_add(&list->state, change);

	note_change(list, from, from + change);
}

static void stop_being(struct tide_waitlist *list, uint64_t role)
{
	add_to_state(list, -role);
	/* Pairs with the signallers that saw us on our way: our next look finds their things. */
	tide_waitlist_barrier();
}

static size_t on_their_way(uint64_t state)
{
	return (size_t)(state % TIDE_SEARCHING / TIDE_ONE_CHOSEN) + !!(state & TIDE_SEARCHING);
}

/* Take a sleeper off the list as WAITER_CHOSEN or WAITER_GRANTED. Returns the word to wake. */
static _Atomic uint32_t *unlink_as(struct tide_waitlist *list, struct tide_list *link,
				   uint32_t role)
{
	_Atomic uint32_t *word = &sleeper_of(link)->word;

	tide_assert_locked(&list->lock);
	tide_list_remove(link);
	add_to_state(list, (role == WAITER_CHOSEN ? TIDE_ONE_CHOSEN : 0) - TIDE_ONE_ASLEEP);
	atomic_store(word, role);
	return word;
}

/* The sleeper that is next to be woken, or NULL. */
static struct tide_list *next_sleeper(struct tide_waitlist *list, const struct tide_filter *filter)
{
	tide_assert_locked(&list->lock);
	if (tide_list_is_empty(&list->sleepers))
		return NULL;
	if (!filter)
		return list->order == TIDE_WAKE_NEWEST ? list->sleepers.prev : list->sleepers.next;
	for_each_link(link, &list->sleepers) {
		if (filter->test(sleeper_of(link)->context, filter->arg))
			return link;
	}
	return NULL;
}

/* After each unlock. */
static bool is_wake_owed(struct tide_waitlist *list)
{
	/* Pairs with the barrier in wake_or_delegate(). */
	tide_waitlist_barrier();
	return atomic_load(&list->wake_is_owed);
}

/*
 * Have a waiter on its way, without waiting for the lock. If that is taken, the wake-up is left to
 * its holder, who may have been preempted, but cannot hold up the caller.
 */
static void wake_or_delegate(struct tide_waitlist *list)
{
	do {
		_Atomic uint32_t *word = NULL;
		struct tide_list *link;

		if (!tide_trylock(&list->lock)) {
			atomic_store(&list->wake_is_owed, true);
			/* Pairs with is_wake_owed(): the holder sees the debt, or we get the lock. */
			tide_waitlist_barrier();
			tide_race("waitlist: wake-up owed, lock not tried again");
			if (!tide_trylock(&list->lock))
				return;
		}
		if (atomic_load(&list->wake_is_owed))
			atomic_store(&list->wake_is_owed, false);
		tide_race("waitlist: holds the lock to wake");
		if (!on_their_way(atomic_load(&list->state)) && (link = next_sleeper(list, NULL)))
			word = unlink_as(list, link, WAITER_CHOSEN);
		tide_unlock(&list->lock);
		if (word) {
			tide_race("waitlist: has chosen, not woken");
			tide_futex_wake(word, 1);
		}
	} while (is_wake_owed(list));
}

static void unlock_list(struct tide_waitlist *list)
{
	tide_unlock(&list->lock);
	if (tide_unlikely(is_wake_owed(list)))
		wake_or_delegate(list);
}

static bool search(struct tide_waitlist *list, tide_until_fn *until, void *context)
{
	struct tide_poller poller = { list->spin, &list->account, atomic_load(&list->pause) };
	uint64_t state = atomic_fetch_or(&list->state, TIDE_SEARCHING);
	bool found;

	if (state & TIDE_SEARCHING)
		return false;
	note_change(list, state, state | TIDE_SEARCHING);
	found = tide_poll(&poller, until, context);
	tide_race("waitlist: search is over");
	stop_being(list, TIDE_SEARCHING);
	return found;
}

bool tide_waitlist_stand_back(struct tide_waitlist *list)
{
	uint64_t state = atomic_load(&list->state);
	_Atomic uint32_t nobody = 0;

	do {
		if (state % TIDE_SEARCHING >= TIDE_ONE_CHOSEN)
			return false;
	} while (!atomic_compare_exchange_weak(&list->state, &state, state + TIDE_ONE_CHOSEN));
	note_change(list, state, state + TIDE_ONE_CHOSEN);
	tide_futex_wait(&nobody, 0, tide_deadline(STAND_BACK_FOR));
	stop_being(list, TIDE_ONE_CHOSEN);
	return true;
}

/* The link that a waiter with @turn goes before. One that comes back is among the oldest. */
static struct tide_list *first_behind(struct tide_waitlist *list, uint64_t turn)
{
	tide_assert_locked(&list->lock);
	for_each_link(link, &list->sleepers) {
		if (sleeper_of(link)->turn > turn)
			return link;
	}
	return &list->sleepers;
}

static void lie_down(struct tide_waitlist *list, struct sleeper *waiter, uint64_t *turn)
{
	bool comes_back = turn && *turn;

	tide_lock(&list->lock);
	waiter->turn = comes_back ? *turn : ++list->last_turn;
	if (turn)
		*turn = waiter->turn;
	tide_list_insert_before(comes_back ? first_behind(list, *turn) : &list->sleepers,
				&waiter->link);
	add_to_state(list, TIDE_ONE_ASLEEP);
	tide_race("waitlist: holds the lock to lie down");
	/* Its barrier pairs with each signaller's: it sees us asleep, or our next look finds its thing. */
	unlock_list(list);
}

static bool is_unlinked(struct sleeper *waiter)
{
	return atomic_load(&waiter->word) >= WAITER_CHOSEN;
}

/* True if the time is up. */
static bool doze(struct sleeper *waiter, tide_until_fn *until, void *context)
{
	int64_t slept_until = 0;

	while (!is_unlinked(waiter)) {
		uint32_t to_recheck = WAITER_TO_RECHECK;
		int64_t deadline;

		/* Before asking, so that a recheck that comes later keeps us from sleeping. */
		atomic_compare_exchange_strong(&waiter->word, &to_recheck, WAITER_ASLEEP);
		deadline = until(context);
		if (!deadline)
			return false;
		if (deadline == slept_until)
			return true;
		tide_race("waitlist: about to sleep");
		if (tide_futex_wait(&waiter->word, WAITER_ASLEEP, deadline))
			slept_until = deadline;
	}
	return false;
}

/* Returns the waiter's last word. */
static uint32_t get_up(struct tide_waitlist *list, struct sleeper *waiter)
{
	uint32_t word;

	if (!is_unlinked(waiter)) {
		tide_lock(&list->lock);
		if (!is_unlinked(waiter)) {
			tide_list_remove(&waiter->link);
			add_to_state(list, -TIDE_ONE_ASLEEP);
		}
		unlock_list(list);
	}
	word = atomic_load(&waiter->word);
	if (word == WAITER_CHOSEN)
		stop_being(list, TIDE_ONE_CHOSEN);
	return word;
}

enum tide_wait_end tide_waitlist_sleep(struct tide_waitlist *list, tide_until_fn *until,
				       void *context, uint64_t *turn)
{
	/* Not on the stack: a chooser's wake can follow our return, and memcheck checks its word. */
	static _Thread_local struct sleeper waiter;
	bool time_is_up;

	tide_assert_no_lock();
	atomic_store_explicit(&waiter.word, WAITER_ASLEEP, memory_order_relaxed);
	waiter.context = context;
	tide_race("waitlist: about to lie down");
	lie_down(list, &waiter, turn);
	time_is_up = doze(&waiter, until, context);
	tide_race("waitlist: about to get up");
	if (get_up(list, &waiter) == WAITER_GRANTED)
		return TIDE_GRANTED;
	return time_is_up ? TIDE_TIME_IS_UP : TIDE_LOOK_AGAIN;
}

enum tide_wait_end tide_waitlist_wait(struct tide_waitlist *list, tide_until_fn *until,
				      void *context, uint64_t *turn)
{
	tide_assert_no_lock();
	if (list->spin && tide_may_poll(list->spin) && search(list, until, context))
		return TIDE_LOOK_AGAIN;
	return tide_waitlist_sleep(list, until, context, turn);
}

struct condition {
	struct tide_waitlist *list;
	bool (*is_over)(void *context);
	void *context;
	int64_t deadline;
	const uint32_t *alerts_seen;
	bool was_over; /* it may not last, so the first sight of it counts */
};

static int64_t until_condition(void *context)
{
	struct condition *condition = context;

	if (!condition->was_over)
		condition->was_over = condition->is_over(condition->context);
	if (condition->was_over ||
	    (condition->alerts_seen &&
	     *condition->alerts_seen != tide_waitlist_alerts(condition->list)))
		return 0;
	return condition->deadline;
}

int tide_waitlist_await(struct tide_waitlist *list, bool (*is_over)(void *context), void *context,
			int64_t deadline, uint32_t *alerts_seen)
{
	struct condition condition = { list, is_over, context, deadline, alerts_seen, false };
	bool time_is_up = !deadline;

	if (until_condition(&condition))
		time_is_up = tide_waitlist_sleep(list, until_condition, &condition, NULL) ==
			     TIDE_TIME_IS_UP;
	if (condition.was_over)
		return 0;
	if (time_is_up || !alerts_seen)
		return -ETIMEDOUT;
	*alerts_seen = tide_waitlist_alerts(list);
	return -EAGAIN;
}

void tide_waitlist_alert(struct tide_waitlist *list)
{
	/* Also the signaller's barrier; pairs with the waiter's in tide_waitlist_sleep(). */
	atomic_fetch_add(&list->alerts, 1);
	tide_waitlist_recheck(list, SIZE_MAX);
}

/* The word to wake, or NULL if no sleeper qualifies or @count are on their way. */
static _Atomic uint32_t *choose(struct tide_waitlist *list, size_t count,
				const struct tide_filter *filter)
{
	_Atomic uint32_t *word = NULL;
	struct tide_list *link;

	tide_lock(&list->lock);
	if (on_their_way(atomic_load(&list->state)) < count && (link = next_sleeper(list, filter)))
		word = unlink_as(list, link, WAITER_CHOSEN);
	unlock_list(list);
	return word;
}

void tide_waitlist_wake_if(struct tide_waitlist *list, size_t count,
			   const struct tide_filter *filter)
{
	/* Bounded by the sleepers of now, or those that lie down again could keep us here. */
	size_t asleep = tide_waitlist_sleepers(list);
	_Atomic uint32_t *word;

	for (size_t left = tide_least(count, asleep); left && (word = choose(list, count, filter));
	     left--) {
		tide_race("waitlist: has chosen, not woken");
		tide_futex_wake(word, 1);
	}
}

bool tide_waitlist_grant(struct tide_waitlist *list, const struct tide_filter *obtain)
{
	_Atomic uint32_t *word = NULL;
	struct tide_list *link;

	tide_lock(&list->lock);
	link = next_sleeper(list, obtain);
	if (link)
		word = unlink_as(list, link, WAITER_GRANTED);
	unlock_list(list);
	if (word)
		tide_futex_wake(word, 1);
	return word != NULL;
}

void tide_waitlist_recheck(struct tide_waitlist *list, size_t count)
{
	if (!tide_waitlist_has_sleepers(list))
		return;

	tide_lock(&list->lock);
	for (struct tide_list *link = list->sleepers.next; count && link != &list->sleepers;
	     link = link->next, count--) {
		struct sleeper *waiter = sleeper_of(link);

		if (atomic_exchange(&waiter->word, WAITER_TO_RECHECK) == WAITER_ASLEEP)
			tide_futex_wake(&waiter->word, 1);
	}
	unlock_list(list);
}

void tide_waitlist_wake_and_go(struct tide_waitlist *list, size_t count, bool signals)
{
	tide_race("waitlist: signed off, not woken");
	if (signals)
		wake_or_delegate(list);
	atomic_fetch_sub(&list->still_waking, count * TIDE_ONE_SIGNED_OFF);
}

/* The counts wrap at 2^19, which misleads only if just so many places are in mid-submit. */
void tide_waitlist_await_sign_offs(struct tide_waitlist *list, uint64_t count)
{
	unsigned int tries = 0;

	while (atomic_load(&list->state) != count * TIDE_ONE_SIGNED_OFF ||
	       atomic_load(&list->still_waking))
		tide_back_off(&tries);
}
