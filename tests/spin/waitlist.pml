/* SPDX-License-Identifier: MIT */
/*
 * A wait list, for the models that have one.
 *
 * Each access to shared memory is a step, except that a locked section with only one access that
 * others can see is a single step. A futex sleep lasts until its word changes: a wake follows each
 * change, and a late one is no different from a slow waiter.
 *
 * mirrors core/sync/waitlist.c: stop_being search lie_down get_up tide_waitlist_wait
 * mirrors core/sync/waitlist.c: on_their_way choose tide_waitlist_wake tide_waitlist_poke
 * mirrors core/sync/waitlist.h: tide_waitlist_has_sleepers tide_waitlist_needs_signal
 *
 * The model that includes this defines WAITERS, NEXT_TO_WAKE, barrier(), and until(over, not_yet),
 * which goes to one of two labels. A waiter's number is "me".
 */

#define ASLEEP 0
#define POKED 1
#define CHOSEN 2

/* list->state */
byte asleep, chosen;
bit searching;

bit list_locked;
byte sleepers[WAITERS];
byte word[WAITERS];

#define on_their_way (chosen + searching)
#define needs_signal (asleep && !on_their_way)

/* The local variables of a process that wakes or pokes. */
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

inline lie_down()
{
	sleepers[asleep] = me;
	asleep++;
#ifndef NO_BARRIER_BEFORE_SLEEPING
	barrier()
#endif
}

inline clear_poke()
{
	word[me] = (word[me] == POKED -> ASLEEP : word[me])
}

inline waitlist_wait()
{
	if
	:: d_step { !searching -> searching = 1 }
		/* Looks that find nothing change nothing, so one stands for all. */
		until(found, not_found);
found:		atomic { stop_being(searching); goto waited }
not_found:	atomic { stop_being(searching) }
		atomic { !list_locked -> lie_down() }
	/* Another is searching, or the list is not TIDE_SEARCH_FIRST. */
	:: atomic { !list_locked -> lie_down() }
	fi;

ask:	if
	:: atomic { word[me] == CHOSEN -> goto get_up }
#ifdef POKE_CLEARED_AFTER_ASKING
	:: word[me] != CHOSEN
#else
	:: atomic { word[me] != CHOSEN -> clear_poke() }
#endif
	fi;
	until(get_up, sleep);
sleep:
#ifdef POKE_CLEARED_AFTER_ASKING
	clear_poke();
#endif
	if
	:: goto get_up /* the deadline has passed */
	:: goto ask    /* the sleep ends for no reason */
	:: skip
	fi;
end_asleep:
	atomic { word[me] != ASLEEP -> goto ask }

get_up:	if
	:: atomic { word[me] == CHOSEN -> word[me] = ASLEEP; stop_being(chosen) }
	:: d_step { word[me] != CHOSEN && !list_locked -> unlink(me); word[me] = ASLEEP }
	fi;
waited:	skip
}

#define can_choose (asleep && on_their_way < count)

/* Takes its argument in "count". */
inline waitlist_wake()
{
	turns = least(count, asleep);
	do
	:: d_step { turns && !list_locked && can_choose -> list_locked = 1; turns-- }
		d_step { target = sleepers[NEXT_TO_WAKE]; unlink(target); chosen++ }
		d_step { word[target] = CHOSEN; list_locked = 0; target = 0 }
	:: atomic { !turns || (!list_locked && !can_choose) -> turns = 0; count = 0; break }
	od
}

/* Likewise. */
inline waitlist_poke()
{
	if
	:: asleep ->
		d_step { !list_locked -> list_locked = 1; count = least(count, asleep) }
		do
		:: d_step { turns < count -> word[sleepers[turns]] = POKED; turns++ }
		:: atomic { turns == count -> list_locked = 0; turns = 0; count = 0; break }
		od
	:: atomic { !asleep -> count = 0 }
	fi
}
