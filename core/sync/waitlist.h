/* SPDX-License-Identifier: MIT */
/*
 * Threads that wait for something that any one of them can use: a task, an item, or room.
 *
 * A system call for each such thing would cost a hundred times the thing itself. So a signal wakes
 * a sleeper only if no waiter is already on its way, by searching (polling) or by having been woken.
 * In return, whoever comes out of a wait must pass the signal on if any is left, before it does
 * anything that may take long.
 *
 * No wake-up is lost, because each side writes and then reads across a full barrier:
 *
 *	signaller			waiter
 *	provides the thing		changes the list's state
 *	barrier				barrier
 *	reads the list's state		looks for the thing
 *
 * Threads that all wait for one condition use a list too, through tide_waitlist_await().
 */
#ifndef TIDE_WAITLIST_H
#define TIDE_WAITLIST_H

#include "base/list.h"
#include "base/lock.h"
#include "base/sizes.h"
#include "sync/poll.h"

/*
 * The state, from its low bits up: the sleepers, those woken and not yet running, whether one is
 * searching, and the signallers that have left for good. Linux has fewer than 2^22 threads.
 */
#define TIDE_ONE_ASLEEP UINT64_C(1)
#define TIDE_ONE_WOKEN (UINT64_C(1) << 22)
#define TIDE_SEARCHING (UINT64_C(1) << 44)
#define TIDE_ONE_LEFT (UINT64_C(1) << 45)

enum tide_wake_order {
	TIDE_WAKE_OLDEST,
	TIDE_WAKE_NEWEST
};

struct tide_waitlist {
	_Atomic uint64_t state; /* its count of sleepers changes under the lock */
	struct tide_lock lock;
	enum tide_wake_order order; /* constant */
	struct tide_list sleepers;  /* under the lock; oldest first */
	uint64_t last_turn;	    /* under the lock */
	_Atomic unsigned int
		spare;		 /* no lock: signals leave so many asleep. Who lowers it signals. */
	_Atomic uint32_t alerts; /* no lock: counts the calls of tide_waitlist_alert() */
	_Atomic bool wake_is_owed; /* no lock: by the lock's holder; see tide_waitlist_wake_one() */
	const _Atomic int64_t *spin;	  /* constant: how long to search, or NULL for not at all */
	_Atomic uint32_t pause;		  /* no lock: between a searcher's looks */
	struct tide_poll_account account; /* the searcher's */
};

enum tide_wait_end {
	TIDE_LOOK_AGAIN, /* the waiter was woken, or its condition holds */
	TIDE_TIME_IS_UP,
	TIDE_GRANTED /* by tide_waitlist_grant() */
};

void tide_waitlist_init(struct tide_waitlist *list, enum tide_wake_order order,
			const _Atomic int64_t *spin);

/* Between a searcher's looks, each of which takes cache lines from the thread that it waits for. */
void tide_waitlist_set_pause(struct tide_waitlist *list, int64_t pause);

/* How long to leave a busy producer undisturbed, if no more than @most things can pile up. */
static inline int64_t tide_time_to_pile_up(size_t most)
{
	return 10 * (int64_t)tide_least(most, 200);
}

/* Become the one waiter that searches. False if another is. */
bool tide_waitlist_begin_search(struct tide_waitlist *list);
void tide_waitlist_end_search(struct tide_waitlist *list);

/*
 * Sleep for @span while counting as woken, so that signals wake nobody. That is for when other threads
 * are using the things up. False at once if another counts as woken; otherwise as after a wait.
 */
bool tide_waitlist_stay_on_way(struct tide_waitlist *list, int64_t span);

/*
 * Sleep until woken, or until the time that @until gives. A waiter that may lose the thing to
 * another thread and come back passes a @turn, 0 at first, by which it keeps its rank.
 */
enum tide_wait_end tide_waitlist_sleep(struct tide_waitlist *list, tide_until_fn *until,
				       void *context, uint64_t *turn);

/* The same, after a search. */
enum tide_wait_end tide_waitlist_wait(struct tide_waitlist *list, tide_until_fn *until,
				      void *context, uint64_t *turn);

/*
 * Sleep until @is_over, on a list whose sleepers all wait for a condition. Returns 0 or -ETIMEDOUT.
 * Unless @alerts_seen is NULL, it returns -EAGAIN after an alert that is not counted there, and
 * counts it.
 */
int tide_waitlist_await(struct tide_waitlist *list, bool (*is_over)(void *context), void *context,
			int64_t deadline, uint32_t *alerts_seen);

/* Have the @count oldest sleepers test their conditions again. They stay on the list. */
void tide_waitlist_recheck(struct tide_waitlist *list, size_t count);

/* Cut the sleepers' waits short, since they have something to do besides waiting. */
void tide_waitlist_alert(struct tide_waitlist *list);

/* Which sleepers can use what there is. @test gets the context of each one's wait, and @arg. */
struct tide_filter {
	bool (*test)(void *context, void *arg);
	void *arg;
};

/* Wake sleepers until @count waiters are on their way. With a @filter, the oldest that pass. */
void tide_waitlist_wake(struct tide_waitlist *list, size_t count, const struct tide_filter *filter);

/* The same for one, without waiting for the lock: if that is taken, its holder does it. */
void tide_waitlist_wake_one(struct tide_waitlist *list);

/*
 * Wake the oldest sleeper for which @obtain, under the list's lock, has obtained what it waits for.
 * It has no signal to pass on, so it does not count as on its way. False if there is none.
 */
bool tide_waitlist_grant(struct tide_waitlist *list, const struct tide_filter *obtain);

/* Once no thread waits on the list: wait until signallers that count for @count have left. */
void tide_waitlist_await_leavers(struct tide_waitlist *list, uint64_t count);

void tide_waitlist_leave_slow(struct tide_waitlist *list, size_t count, bool signals);

static inline uint32_t tide_waitlist_alerts(struct tide_waitlist *list)
{
	return atomic_load(&list->alerts);
}

static inline size_t tide_waitlist_sleepers(struct tide_waitlist *list)
{
	return (size_t)(atomic_load(&list->state) % TIDE_ONE_WOKEN);
}

static inline bool tide_waitlist_has_sleepers(struct tide_waitlist *list)
{
	return tide_waitlist_sleepers(list) != 0;
}

static inline size_t tide_state_on_their_way(uint64_t state)
{
	return (size_t)(state % TIDE_SEARCHING / TIDE_ONE_WOKEN) + !!(state & TIDE_SEARCHING);
}

static inline size_t tide_waitlist_on_their_way(struct tide_waitlist *list)
{
	return tide_state_on_their_way(atomic_load(&list->state));
}

/* Some sleep, and none is on its way. With nobody at all, the subtraction wraps. */
static inline bool tide_state_is_all_asleep(uint64_t state)
{
	return state % TIDE_ONE_LEFT - 1 < TIDE_ONE_WOKEN - 1;
}

/* The caller supplies the signaller's barrier. */
static inline bool tide_waitlist_needs_signal(struct tide_waitlist *list)
{
	uint64_t state = atomic_load(&list->state);

	return tide_state_is_all_asleep(state) &&
	       state % TIDE_ONE_WOKEN > atomic_load(&list->spare);
}

/* Whether a signal would have some waiter come, or one is on its way. */
static inline bool tide_waitlist_has_waiters(struct tide_waitlist *list)
{
	uint64_t state = atomic_load(&list->state) % TIDE_ONE_LEFT;

	return state && state > atomic_load(&list->spare);
}

/* The barrier of the table above, for a side whose write or read is not sequentially consistent. */
static inline void tide_waitlist_barrier(void)
{
#ifdef TIDE_TSAN
	/* gcc refuses a fence here. The sanitizer does a real exchange, which orders as much. */
	_Atomic int unshared = 0;

	atomic_exchange(&unshared, 1);
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* The whole of a signaller's side, after it has provided the thing. */
static inline void tide_waitlist_signal(struct tide_waitlist *list)
{
	/* Pairs with the waiter's in tide_waitlist_sleep(), or the thing could lie unnoticed. */
	tide_waitlist_barrier();
	if (tide_unlikely(tide_waitlist_needs_signal(list)))
		tide_waitlist_wake_one(list);
}

/*
 * Signal, as the caller's last access to the pool or queue. Whoever gets the thing may destroy that
 * at once, so destroy has to wait for signallers. A reference would cost each two more atomic
 * operations. This costs none, as the operation that counts the caller out is also its barrier.
 * The caller counts for the @count places that it took, and @signals only if it has provided.
 */
static inline void tide_waitlist_signal_and_leave(struct tide_waitlist *list, size_t count,
						  bool signals)
{
	uint64_t state;

	/* Or the load and the write could each wait for the cache line. */
	tide_prefetch_for_write(&list->state);
	state = atomic_load(&list->state);
	/* Pairs with the waiter's change of the state, which either fails this or sees the thing. */
	if (tide_unlikely(tide_state_is_all_asleep(state) ||
			  !atomic_compare_exchange_strong(&list->state, &state,
							  state + count * TIDE_ONE_LEFT)))
		tide_waitlist_leave_slow(list, count, signals);
}

#endif
