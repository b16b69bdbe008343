/* SPDX-License-Identifier: MIT */
/*
 * Blocked submitters: none sleeps on when a task ends, the limit rises or the gate is closed. A
 * place that is handed over goes to the oldest sleeper, which keeps it even if its time is up.
 *
 * An entry is one step here, which is what gate.pml shows of it. There is no clock, so a hand-over
 * may be due or not at any look. Each submitter wants one ordinary place, so any room fits all.
 *
 * mirrors core/sync/gate.c: tide_gate_wait until_room room_for_waiter tide_gate_pass_on
 * mirrors core/sync/gate.c: wake_who_fits
 * mirrors core/sync/gate.c: tide_gate_hand_over change_holder tide_gate_set_limit tide_gate_close
 * mirrors core/sync/gate.h: tide_gate_leave tide_gate_owes_a_place tide_gate_leave_if_unnoticed
 * mirrors core/pool/queue.c: take_now free_place_for_putter
 *
 * Each of the LEAVERS frees up to EXITS places. These are off unless given: RAISE, by which the
 * limit rises; CLOSE; GRANTS, for hand-overs; and QUEUE, for leavers that try to go unnoticed.
 *
 * holds with SUBMITTERS=2 LEAVERS=1 EXITS=2 GRANTS=1
 * NO_BARRIER_AFTER_LEAVING breaks room_wakes_a_submitter
 * NO_PASS_ON_AFTER_WAITING breaks room_wakes_a_submitter
 * TIMEOUT_FORGETS_GRANT breaks no_place_is_lost
 * COMES_BACK_AS_NEWEST breaks the_oldest_is_served
 * GRANTED_IS_ON_ITS_WAY breaks room_wakes_a_submitter
 *
 * holds with SUBMITTERS=2 LEAVERS=1 EXITS=1 RAISE=1
 * RESIZE_WAKES_FIRST breaks room_wakes_a_submitter
 *
 * holds with SUBMITTERS=2 LEAVERS=1 EXITS=1 CLOSE=1
 * CLOSE_TELLS_NOBODY breaks closing_wakes_all
 *
 * holds with SUBMITTERS=2 LEAVERS=1 EXITS=2 QUEUE=1
 * LOOK_LEAVES_NO_MARK breaks room_wakes_a_submitter
 * MARK_AFTER_LOOK breaks room_wakes_a_submitter
 * LEAVES_WITHOUT_COMPARING breaks room_wakes_a_submitter
 *
 * holds at length with SUBMITTERS=2 LEAVERS=1 EXITS=2 GRANTS=1 CLOSE=1
 * holds at length with SUBMITTERS=2 LEAVERS=1 EXITS=2 GRANTS=1 QUEUE=1 RAISE=1
 * holds at length with SUBMITTERS=2 LEAVERS=2 EXITS=1 GRANTS=1 QUEUE=1
 * holds at length with SUBMITTERS=3 LEAVERS=1 EXITS=1 GRANTS=1
 */
#include "common.pml"

PROMISE room_wakes_a_submitter, closing_wakes_all, no_place_is_lost, the_oldest_is_served;

/* It starts full. */
byte entered = LEAVERS * EXITS, left, limit = LEAVERS * EXITS;
bit closed;    /* part of entered */
bit looked_at; /* part of left */

byte admitted; /* the judge's: submitters that know they have a place */

#define WAITERS SUBMITTERS
#define NEXT_TO_WAKE 0

/* The waiters' accesses are all sequentially consistent. */
#define barrier() skip

/* Only tide_gate_leave_if_unnoticed() heeds the mark. */
#if !QUEUE || defined(LOOK_LEAVES_NO_MARK)
#define count_held() held = left; held = entered - held
#elif defined(MARK_AFTER_LOOK)
#define count_held() held = left; held = entered - held; looked_at = 1
#else
#define count_held() looked_at = 1; held = left; held = entered - held
#endif

/* room_for_waiter() is count_held() and then one more step, which reads "room". */
#define room excess(limit, held)

#define until(over, not_yet, listed)					\
	count_held();						\
	if							\
	:: atomic { room -> held = 0; goto over }		\
	:: d_step { !room -> held = 0 }				\
	fi;							\
	if							\
	:: atomic { closed -> goto over }			\
	:: atomic { !closed -> goto not_yet }			\
	fi

#include "waitlist.pml"

inline pass_on()
{
	if
	:: needs_signal ->
		count_held();
		d_step { count = least(room, 1); held = 0 }
		waitlist_wake()
	:: else
	fi
}

#define has_room (entered - left < limit)

/* Each has found the gate full. */
active [SUBMITTERS] proctype submitter()
{
	byte me = _pid, held;
	bit granted, time_is_up;
	WAKER;

	do
	:: waitlist_wait();
		if
		:: atomic { granted -> granted = 0; admitted++; break }
		:: atomic { !granted && !closed && has_room -> entered++; admitted++; break }
		:: atomic { !granted && closed -> break }
		:: !granted && !closed && !has_room
		:: atomic { !granted && !closed && !has_room -> break } /* it has timed out */
		fi
	od;
#ifndef NO_PASS_ON_AFTER_WAITING
	pass_on()
#endif
}

#ifdef NO_BARRIER_AFTER_LEAVING
byte buffered; /* exits that no other thread can see yet */
#define count_exit() buffered++
#else
#define count_exit() left++
#endif

#define can_hand_over (asleep && !closed && entered - left <= limit)

inline leave()
{
	if
#if GRANTS
	:: d_step {
			!list_locked && can_hand_over ->
			list_locked = 1;
			entered++;
			for (i : 0 .. asleep - 1) {
				check(the_oldest_is_served, turn[sleepers[0]] <= turn[sleepers[i]])
			}
			skip
		}
		left++;
		grant_to_oldest()
#endif
	:: count_exit()
	fi;
	pass_on()
}

#ifdef LEAVES_WITHOUT_COMPARING
#define is_unchanged true
#else
#define is_unchanged (left == my_left && !looked_at)
#endif

/* Goes to next_exit if it has left. */
inline leave_if_unnoticed()
{
	do
	:: looked_at ->
		looked_at = 0;
		break
	:: d_step { !looked_at -> my_left = left }
		if
#if GRANTS
		:: atomic { asleep -> my_left = 0; break } /* it owes a place */
#endif
		:: atomic { needs_signal -> my_left = 0; break }
		:: !needs_signal
		fi;
		if
		:: atomic { is_unchanged -> left++; my_left = 0; goto next_exit }
		:: d_step { !is_unchanged -> my_left = 0 }
		fi
	od
}

active [LEAVERS] proctype leaver()
{
	byte exits = EXITS, held, my_left;
	WAKER;

next_exit:
	do
	:: d_step { exits -> exits-- }
#if QUEUE
		leave_if_unnoticed();
#endif
		leave()
	:: atomic { exits = 0; break } /* the other places stay held */
	od
}

#ifdef NO_BARRIER_AFTER_LEAVING
active proctype store_buffer()
{
end:	do
	:: d_step { buffered -> buffered--; left++ }
	od
}
#endif

#if RAISE
active proctype resizer()
{
	byte held;
	WAKER;

#ifndef RESIZE_WAKES_FIRST
	limit = limit + RAISE;
#endif
	if
	:: asleep ->
		count_held();
		d_step { count = room; held = 0 }
		waitlist_wake()
	:: else
	fi;
#ifdef RESIZE_WAKES_FIRST
	limit = limit + RAISE
#endif
}
#endif

#if CLOSE
active proctype closer()
{
	WAKER;

#ifdef CLOSE_TELLS_NOBODY
	d_step { closed = 1; count = 0 }
#else
	d_step { closed = 1; count = SUBMITTERS }
#endif
	waitlist_recheck()
}
#endif

/* Judges each state in which no thread can move. */
active proctype at_rest()
{
	timeout ->
	check(closing_wakes_all, !(asleep && closed));
	check(room_wakes_a_submitter, !(asleep && has_room));
	check(no_place_is_lost, entered == LEAVERS * EXITS + admitted)
}
