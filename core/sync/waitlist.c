/* SPDX-License-Identifier: MIT */
#include "sync/waitlist.h"

/* From SLEEPER_WOKEN on, the sleeper is unlinked, and the list does not touch it again. */
enum {
	SLEEPER_ASLEEP,
	SLEEPER_TO_RECHECK,
	SLEEPER_WOKEN,
	SLEEPER_GRANTED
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

static void stop_being(struct tide_waitlist *list, uint64_t role)
{
	atomic_fetch_sub(&list->state, role);
	/* Pairs with the signallers that saw us on our way: our next look finds their things. */
	tide_waitlist_barrier();
}

/* Take a sleeper off the list as SLEEPER_WOKEN or SLEEPER_GRANTED. Returns the word to wake. */
static _Atomic uint32_t *unlink_as(struct tide_waitlist *list, struct tide_list *link,
				   uint32_t role)
{
	_Atomic uint32_t *word = &sleeper_of(link)->word;

	tide_assert_locked(&list->lock);
	tide_list_remove(link);
	atomic_fetch_add(&list->state,
			 (role == SLEEPER_WOKEN ? TIDE_ONE_WOKEN : 0) - TIDE_ONE_ASLEEP);
	atomic_store(word, role);
	return word;
}

/* The sleeper that is next to be woken, or NULL. */
static struct tide_list *next_sleeper(struct tide_waitlist *list, const struct tide_filter *filter)
{
	tide_assert_locked(&list->lock);
	if (tide_waitlist_sleepers(list) <= atomic_load(&list->spare))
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
	/* Pairs with the barrier in tide_waitlist_wake_one(). */
	tide_waitlist_barrier();
	return atomic_load(&list->wake_is_owed);
}

/* The lock's holder may have been preempted, and must not hold up a submit. */
void tide_waitlist_wake_one(struct tide_waitlist *list)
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
		if (!tide_waitlist_on_their_way(list) && (link = next_sleeper(list, NULL)))
			word = unlink_as(list, link, SLEEPER_WOKEN);
		tide_unlock(&list->lock);
		if (word) {
			tide_race("waitlist: sleeper taken, not woken");
			tide_futex_wake(word, 1);
		}
	} while (is_wake_owed(list));
}

static void unlock_list(struct tide_waitlist *list)
{
	tide_unlock(&list->lock);
	if (tide_unlikely(is_wake_owed(list)))
		tide_waitlist_wake_one(list);
}

bool tide_waitlist_begin_search(struct tide_waitlist *list)
{
	return !(atomic_fetch_or(&list->state, TIDE_SEARCHING) & TIDE_SEARCHING);
}

void tide_waitlist_end_search(struct tide_waitlist *list)
{
	tide_race("waitlist: search is over");
	stop_being(list, TIDE_SEARCHING);
}

bool tide_waitlist_stay_on_way(struct tide_waitlist *list, int64_t span)
{
	uint64_t state = atomic_load(&list->state);
	_Atomic uint32_t nobody = 0;

	do {
		if (state % TIDE_SEARCHING >= TIDE_ONE_WOKEN)
			return false;
	} while (!atomic_compare_exchange_weak(&list->state, &state, state + TIDE_ONE_WOKEN));
	tide_futex_wait(&nobody, 0, tide_deadline(span));
	stop_being(list, TIDE_ONE_WOKEN);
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

static void add_sleeper(struct tide_waitlist *list, struct sleeper *sleeper, uint64_t *turn)
{
	bool comes_back = turn && *turn;

	tide_lock(&list->lock);
	sleeper->turn = comes_back ? *turn : ++list->last_turn;
	if (turn)
		*turn = sleeper->turn;
	tide_list_insert_before(comes_back ? first_behind(list, *turn) : &list->sleepers,
				&sleeper->link);
	atomic_fetch_add(&list->state, TIDE_ONE_ASLEEP);
	tide_race("waitlist: holds the lock to be listed");
	/* Its barrier pairs with each signaller's: it sees us asleep, or our next look finds its thing. */
	unlock_list(list);
}

static bool is_unlinked(struct sleeper *sleeper)
{
	return atomic_load(&sleeper->word) >= SLEEPER_WOKEN;
}

/* True if the time is up. */
static bool sleep_on_word(struct sleeper *sleeper, tide_until_fn *until, void *context)
{
	int64_t slept_until = 0;

	while (!is_unlinked(sleeper)) {
		uint32_t to_recheck = SLEEPER_TO_RECHECK;
		int64_t deadline;

		/* Before asking, so that a recheck that comes later keeps us from sleeping. */
		atomic_compare_exchange_strong(&sleeper->word, &to_recheck, SLEEPER_ASLEEP);
		deadline = until(context);
		if (!deadline)
			return false;
		if (deadline == slept_until)
			return true;
		tide_race("waitlist: about to sleep");
		if (tide_futex_wait(&sleeper->word, SLEEPER_ASLEEP, deadline))
			slept_until = deadline;
	}
	return false;
}

/* Returns the waiter's last word. */
static uint32_t remove_sleeper(struct tide_waitlist *list, struct sleeper *sleeper)
{
	uint32_t word;

	if (!is_unlinked(sleeper)) {
		tide_lock(&list->lock);
		if (!is_unlinked(sleeper)) {
			tide_list_remove(&sleeper->link);
			atomic_fetch_add(&list->state, -TIDE_ONE_ASLEEP);
		}
		unlock_list(list);
	}
	word = atomic_load(&sleeper->word);
	if (word == SLEEPER_WOKEN)
		stop_being(list, TIDE_ONE_WOKEN);
	return word;
}

enum tide_wait_end tide_waitlist_sleep(struct tide_waitlist *list, tide_until_fn *until,
				       void *context, uint64_t *turn)
{
	/* Not on the stack: a futex wake can follow our return, and memcheck checks its word. */
	static _Thread_local struct sleeper sleeper;
	bool time_is_up;

	tide_assert_no_lock();
	atomic_store_explicit(&sleeper.word, SLEEPER_ASLEEP, memory_order_relaxed);
	sleeper.context = context;
	tide_race("waitlist: about to be listed");
	add_sleeper(list, &sleeper, turn);
	time_is_up = sleep_on_word(&sleeper, until, context);
	tide_race("waitlist: about to be unlisted");
	if (remove_sleeper(list, &sleeper) == SLEEPER_GRANTED)
		return TIDE_GRANTED;
	return time_is_up ? TIDE_TIME_IS_UP : TIDE_LOOK_AGAIN;
}

enum tide_wait_end tide_waitlist_wait(struct tide_waitlist *list, tide_until_fn *until,
				      void *context, uint64_t *turn)
{
	struct tide_poller poller = { list->spin, &list->account, atomic_load(&list->pause) };
	bool found = false;

	tide_assert_no_lock();
	if (tide_may_poll(list->spin) && tide_waitlist_begin_search(list)) {
		found = tide_poll(&poller, until, context);
		tide_waitlist_end_search(list);
	}
	return found ? TIDE_LOOK_AGAIN : tide_waitlist_sleep(list, until, context, turn);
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
static _Atomic uint32_t *take_sleeper(struct tide_waitlist *list, size_t count,
				      const struct tide_filter *filter)
{
	_Atomic uint32_t *word = NULL;
	struct tide_list *link;

	tide_lock(&list->lock);
	if (tide_waitlist_on_their_way(list) < count && (link = next_sleeper(list, filter)))
		word = unlink_as(list, link, SLEEPER_WOKEN);
	unlock_list(list);
	return word;
}

void tide_waitlist_wake(struct tide_waitlist *list, size_t count, const struct tide_filter *filter)
{
	/* Bounded by the sleepers of now, or those that sleep again could keep us here. */
	size_t asleep = tide_waitlist_sleepers(list);
	_Atomic uint32_t *word;

	for (size_t left = tide_least(count, asleep);
	     left && (word = take_sleeper(list, count, filter)); left--) {
		tide_race("waitlist: sleeper taken, not woken");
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
		word = unlink_as(list, link, SLEEPER_GRANTED);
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
		struct sleeper *sleeper = sleeper_of(link);

		if (atomic_exchange(&sleeper->word, SLEEPER_TO_RECHECK) == SLEEPER_ASLEEP)
			tide_futex_wake(&sleeper->word, 1);
	}
	unlock_list(list);
}

void tide_waitlist_leave_slow(struct tide_waitlist *list, size_t count, bool signals)
{
	if (signals)
		tide_waitlist_signal(list);
	tide_race("waitlist: has signalled, not left");
	atomic_fetch_add(&list->state, count * TIDE_ONE_LEFT);
}

/* The count wraps at 2^19, which misleads only if just so many places are in mid-submit. */
void tide_waitlist_await_leavers(struct tide_waitlist *list, uint64_t count)
{
	unsigned int tries = 0;

	while (atomic_load(&list->state) != count * TIDE_ONE_LEFT)
		tide_back_off(&tries);
}
