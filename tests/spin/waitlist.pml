/* SPDX-License-Identifier: MIT */
/*
 * A wait list, for the models that have one.
 *
 * Each access to shared memory is a step, except that a locked section with only one access that
 * others can see is a single step. A futex sleep lasts until its word changes: a wake follows each
 * change, and a late one is no different from a slow waiter. So is a wake-up that is left to the
 * lock's holder.
 *
 * mirrors core/sync/waitlist.c: stop_being first_behind add_sleeper sleep_on_word
 * mirrors core/sync/waitlist.c: remove_sleeper tide_waitlist_begin_search tide_waitlist_end_search
 * mirrors core/sync/waitlist.c: tide_waitlist_wait tide_waitlist_sleep unlink_as next_sleeper
 * mirrors core/sync/waitlist.c: tide_waitlist_wake tide_waitlist_grant tide_waitlist_recheck
 * mirrors core/sync/waitlist.h: tide_waitlist_on_their_way tide_waitlist_has_sleepers
 * mirrors core/sync/waitlist.h: tide_waitlist_needs_signal
 *
 * The model that includes this defines WAITERS, NEXT_TO_WAKE, barrier(), and
 * until(over, not_yet, listed), which goes to one of two labels. A waiter's number is "me". If the
 * model defines GRANTS, waiters keep their turns, and each has a bit "granted" that a wait may set.
 */

#define ASLEEP 0
#define TO_RECHECK 1
#define WOKEN 2
#define GRANTED 3

/* list->state */
byte asleep, woken;
bit searching;

byte spare; /* signals leave so many asleep */
bit list_locked;
byte sleepers[WAITERS];
byte word[WAITERS];
#if GRANTS
byte turn[WAITERS], last_turn;
#endif

#define on_their_way (woken + searching)
#define is_unlinked (word[me] >= WOKEN)
#define needs_signal (asleep > spare && !on_their_way)

/* The local variables of a process that wakes or asks for a recheck. */
#define WAKER byte count, turns, target

inline unlink(waiter)
{
	j = 0;
	for (i : 0 .. asleep - 1) {
		if
		:: sleepers[i] != waiter -> sleepers[j] = sleepers[i]; j++
		:: else
		fi
	}
	sleepers[j] = 0;
	asleep--
}

inline stop_being(role)
{
	role--;
#ifndef NO_BARRIER_AFTER_WAITING
	barrier()
#endif
}

inline add_sleeper()
{
	j = asleep;
#if GRANTS
	if
	:: !turn[me] -> last_turn++; turn[me] = last_turn
	:: else
	fi;
#ifndef COMES_BACK_AS_NEWEST
	do
	:: j && turn[sleepers[j - 1]] > turn[me] -> sleepers[j] = sleepers[j - 1]; j--
	:: else -> break
	od;
#endif
#endif
	sleepers[j] = me;
	asleep++;
#ifndef NO_BARRIER_BEFORE_SLEEPING
	barrier()
#endif
}

inline clear_recheck()
{
	word[me] = (word[me] == TO_RECHECK -> ASLEEP : word[me])
}

inline waitlist_wait()
{
	if
	:: d_step { !searching -> searching = 1 }
		/* Looks that find nothing change nothing, so one stands for all. */
		until(found, not_found, 0);
found:		atomic { stop_being(searching); goto waited }
not_found:	atomic { stop_being(searching) }
		d_step { !list_locked -> add_sleeper() }
	/* Another is searching, or this one may not. */
	:: d_step { !list_locked -> add_sleeper() }
	fi;

ask:	if
	:: atomic { is_unlinked -> goto remove }
#ifdef RECHECK_CLEARED_AFTER_ASKING
	:: !is_unlinked
#else
	:: atomic { !is_unlinked -> clear_recheck() }
#endif
	fi;
	until(remove, sleep, 1);
sleep:
#ifdef RECHECK_CLEARED_AFTER_ASKING
	clear_recheck();
#endif
	if
#ifdef TIMEOUT_FORGETS_GRANT
	:: atomic { time_is_up = 1; goto remove }
#endif
	:: goto remove /* the deadline has passed */
	:: goto ask    /* the sleep ends for no reason */
	:: skip
	fi;
end_asleep:
	atomic { word[me] != ASLEEP -> goto ask }

remove:	if
	:: atomic { word[me] == WOKEN -> word[me] = ASLEEP; stop_being(woken) }
#ifdef TIMEOUT_FORGETS_GRANT
	:: d_step { word[me] == GRANTED -> word[me] = ASLEEP; granted = !time_is_up }
#elif GRANTS
	:: d_step { word[me] == GRANTED -> word[me] = ASLEEP; granted = 1 }
#endif
	:: d_step { !is_unlinked && !list_locked -> unlink(me); word[me] = ASLEEP }
	fi;
waited:	skip
}

#define can_wake (asleep > spare && on_their_way < count)

/* Takes its argument in "count". */
inline waitlist_wake()
{
	turns = least(count, asleep);
	do
	:: d_step { turns && !list_locked && can_wake -> list_locked = 1; turns-- }
		d_step { target = sleepers[NEXT_TO_WAKE]; unlink(target); woken++ }
		d_step { word[target] = WOKEN; list_locked = 0; target = 0 }
	:: atomic { !turns || (!list_locked && !can_wake) -> turns = 0; count = 0; break }
	od
}

#ifdef GRANTED_IS_ON_ITS_WAY
#define GRANTED_COUNTS 1
#else
#define GRANTED_COUNTS 0
#endif

/* The end of tide_waitlist_grant(), for a caller that has the lock and has obtained the thing. */
inline grant_to_oldest()
{
	d_step { target = sleepers[0]; unlink(target); woken = woken + GRANTED_COUNTS }
	d_step { word[target] = GRANTED; list_locked = 0; target = 0 }
}

/* Takes its argument in "count". */
inline waitlist_recheck()
{
	if
	:: asleep ->
		d_step { !list_locked -> list_locked = 1; count = least(count, asleep) }
		do
		:: d_step { turns < count -> word[sleepers[turns]] = TO_RECHECK; turns++ }
		:: atomic { turns == count -> list_locked = 0; turns = 0; count = 0; break }
		od
	:: atomic { !asleep -> count = 0 }
	fi
}
